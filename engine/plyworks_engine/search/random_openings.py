"""Draws a job's distinct openings from one start for two seats, many in one call.

They are exactly those that the workers draw with the referee: the same numbers from Python's
`Random` choose the same moves. The kernel must have the hooks that `draws_openings` promises.
"""

from plyworks_engine.native.bits import highest_bit, int64
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, advance, words_at
from plyworks_engine.search import game_hooks, hooks
from plyworks_engine.search.hooks import MAX_MOVES, ONGOING, State

# The terms. The first three are addresses.
USED = 0  # The keys so far, in a hash table with open addressing.
NUMBERS = 1  # For each opening, NUMBER_COUNT of its generator's 32-bit outputs.
ROWS = 2  # For each opening, ROW_WORDS.
COUNT, NUMBER_COUNT, ROW_WORDS, PLIES = range(3, 7)
LONGEST = 7  # A line of so many plies grows no further.
TRIES = 8  # For a quiet line, and then for an unused one.
STAGE = 9  # Every second one adds a move for each seat.
RUN_OUT = -1
_NEXT_NUMBER, _LAST_NUMBER = 10, 11
TERMS_WORDS = 12

KEY, LENGTH, MOVES = range(3)  # A row.

USED_SLOTS = 1 << 21
_SEATS = 2


@compiled
def draw_openings(start: State, room: Pointer, terms: Pointer) -> int:
    """Returns how many it has drawn, which is fewer if the next needs more numbers."""
    for number in range(terms[COUNT]):
        terms[_NEXT_NUMBER] = number * terms[NUMBER_COUNT]
        terms[_LAST_NUMBER] = terms[_NEXT_NUMBER] + terms[NUMBER_COUNT] - 1
        row = advance(words_at(terms[ROWS]), number * terms[ROW_WORDS])
        if not _draw_unused(start, room, terms, row):
            return number
        _note(words_at(terms[USED]), row[KEY])
    return terms[COUNT]


@inline
def note_openings(terms: Pointer) -> int:
    """Counts the rows' keys as used, when another worker has drawn them."""
    for number in range(terms[COUNT]):
        _note(words_at(terms[USED]), words_at(terms[ROWS])[number * terms[ROW_WORDS] + KEY])
    return terms[COUNT]


@inline
def _note(used: Pointer, key: int) -> None:
    used[_slot(used, key)] = key


@inline
def _slot(used: Pointer, key: int) -> int:
    """Where the key is, or else the empty slot that it would take."""
    slot = key & USED_SLOTS - 1
    while used[slot] != 0 and used[slot] != key:
        slot = slot + 1 & USED_SLOTS - 1
    return slot


@inline
def _draw_unused(start: State, room: Pointer, terms: Pointer, row: Pointer) -> bool:
    """Whether the numbers were enough. The odd stages avoid lines that go on from a used one."""
    stage, used = terms[STAGE], words_at(terms[USED])
    while True:
        turns, can_grow = (stage + 1) // 2, False
        plies = terms[PLIES] + turns * _SEATS
        for _ in range(terms[TRIES]):
            _draw_line(start, room, terms, plies, row)
            if terms[_NEXT_NUMBER] > terms[_LAST_NUMBER]:
                return False
            can_grow = can_grow or row[LENGTH] == plies < terms[LONGEST]
            if not _meets_used(start, used, row, turns * (stage & 1)) or stage == RUN_OUT:
                terms[STAGE] = stage
                return True
        stage = stage + 1 if can_grow or stage & 1 else int64(RUN_OUT)


@inline
def _meets_used(state: State, used: Pointer, row: Pointer, turns: int) -> bool:
    """Whether its end, or a position up to so many turns before, is used. It writes the key."""
    for ply in range(row[LENGTH] + 1):
        left = row[LENGTH] - ply
        if left % _SEATS == 0 and left <= turns * _SEATS:
            row[KEY] = game_hooks.canonical_key(state)
            if used[_slot(used, row[KEY])] != 0:
                return True
        if left:
            state = hooks.play(state, row[MOVES + ply])
    return False


@inline
def _draw_line(start: State, room: Pointer, terms: Pointer, plies: int, row: Pointer) -> None:
    """The first that is whole and quiet, or else the first of the longest."""
    line, row[LENGTH] = advance(room, MAX_MOVES), 0
    for _ in range(terms[TRIES]):
        state, length = start, int64(0)
        while length < plies:
            line[length] = room[_choose(terms, game_hooks.list_in_order(state, room))]
            following = hooks.play(state, line[length])
            if hooks.result(following, hooks.mover(following)) != ONGOING:
                break
            state, length = following, length + 1
        is_good = length == plies and game_hooks.is_quiet(state)
        if is_good or length > row[LENGTH]:
            row[LENGTH] = length
            for ply in range(length):
                row[MOVES + ply] = line[ply]
        if is_good:
            break


@inline
def _choose(terms: Pointer, count: int) -> int:
    """A place below the count, as `Random.choice` picks it. It is 0 once the numbers run out."""
    while terms[_NEXT_NUMBER] <= terms[_LAST_NUMBER]:
        place = words_at(terms[NUMBERS])[terms[_NEXT_NUMBER]] >> 31 - highest_bit(count)
        terms[_NEXT_NUMBER] += 1
        if place < count:
            return place
    return 0
