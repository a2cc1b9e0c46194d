"""Move ordering: the game's ranks, plus the table's move, the killer move and the history."""

from plyworks_engine.native.bits import select
from plyworks_engine.native.jit import inline
from plyworks_engine.native.lanes import (
    LANES,
    greatest,
    lane_max,
    load_lanes,
    spread_bytes,
    store_lanes,
    where_zero,
)
from plyworks_engine.native.pointers import Pointer, advance, as_shorts
from plyworks_engine.search import hooks
from plyworks_engine.search.hooks import HISTORY_SLOTS, MOVE_BITS, MOVE_MASK, State
from plyworks_engine.search.layout import HISTORY

_HINT_RANK = 1 << 24
_KILLER_RANK = 256
_HISTORY_BITS = 12  # A counter stays within ±2**12.
_HISTORY_TO_RANK_SHIFT = 4
_LANE_NUMBERS = 0x0706050403020100


@inline
def history_of(memory: Pointer, team: bool) -> Pointer:
    return advance(as_shorts(advance(memory, HISTORY)), team * HISTORY_SLOTS)


@inline
def history_score(state: State, history: Pointer, move: int) -> int:
    """How well moves like this one have done, within ±2**13."""
    first, second = hooks.history_slots(state, move)
    return history[first] + history[second]


@inline
def add_history_ranks(
    state: State, history: Pointer, moves: Pointer, count: int, hint: int, killer: int
) -> None:
    """`hint` is the transposition table's move, and `killer` this ply's. Either may be 0."""
    for place in range(count):
        move = moves[place] & MOVE_MASK
        rank = history_score(state, history, move) >> _HISTORY_TO_RANK_SHIFT
        rank += select(move == hint, _HINT_RANK, 0) + select(move == killer, _KILLER_RANK, 0)
        moves[place] += rank << MOVE_BITS


@inline
def next_move(moves: Pointer, place: int, count: int) -> int:
    """Brings the best of the remaining entries to `place`. Most nodes never need a full sort."""
    best = moves[place]
    for later in range(place + 1, count):
        entry = moves[later]
        moves[later] = min(entry, best)
        best = max(entry, best)
    moves[place] = best
    return best & MOVE_MASK


@inline
def next_of_many(moves: Pointer, place: int, count: int) -> int:
    """`next_move` for long lists, eight entries at a time. Seven words must follow the list."""
    if count - place == 1:
        return moves[place] & MOVE_MASK
    first, displaced = place & -LANES, moves[place]
    numbers, tops = spread_bytes(_LANE_NUMBERS), spread_bytes(0) + displaced
    for start in range(first, count, LANES):
        is_outside = (numbers + (start - place) | (numbers ^ -1) + (count - start)) >> 63
        tops = lane_max(tops, where_zero(is_outside, load_lanes(moves, start), displaced))
    best = greatest(tops)
    for start in range(first, count, LANES):
        entries = load_lanes(moves, start)
        is_outside = (numbers + (start - place) | (numbers ^ -1) + (count - start)) >> 63
        entries = where_zero(entries ^ best | is_outside, displaced, entries)
        store_lanes(moves, start, where_zero(numbers ^ place - start, best, entries))
    return best & MOVE_MASK


@inline
def update_history(state: State, history: Pointer, moves: Pointer, place: int, depth: int) -> None:
    """Credits the move at `place` with a cut-off, at the cost of those tried before it."""
    weight = min(2 * depth * depth, 1 << (_HISTORY_BITS - 2))
    for tried in range(place + 1):
        nudge_history(state, history, moves[tried] & MOVE_MASK, tried == place, weight)


@inline
def nudge_history(state: State, history: Pointer, move: int, is_good: bool, weight: int) -> None:
    goal = select(is_good, 1 << _HISTORY_BITS, -(1 << _HISTORY_BITS))
    first, second = hooks.history_slots(state, move)
    history[first] += ((goal - history[first]) * weight) >> _HISTORY_BITS
    history[second] += ((goal - history[second]) * weight) >> _HISTORY_BITS
