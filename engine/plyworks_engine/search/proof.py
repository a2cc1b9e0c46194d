"""The proof search: depth-first proof-number search (df-pn).

A node has two numbers, both for the mover's team: the work thought to be needed to show that it
wins, and that it loses. The attacker wins by reaching TARGET, and the other team by anything else.
No game here can repeat a position, so a result never depends on the path to it.
"""

from plyworks_engine.native.bits import int64, select
from plyworks_engine.native.jit import compiled, inline, recursive
from plyworks_engine.native.pointers import Pointer, advance, words_at
from plyworks_engine.search import hooks, transposition
from plyworks_engine.search.budget import must_halt
from plyworks_engine.search.hooks import MAX_MOVES, MOVE_MASK, ONGOING, SETTLED, State
from plyworks_engine.search.layout import (
    HUB,
    LINE_LENGTHS,
    LINES,
    NODES,
    PROOF_SALT,
    SEAT,
    TARGET,
    TEAMMATES_ACTIVE,
)
from plyworks_engine.search.parallel import abdada, entries

_PLACE_BITS = (MAX_MOVES - 1).bit_length()
_CHILDREN_TO_A_NODE = 2  # For the budget, so that a node costs about what it does in any search.
_EPSILON = 12  # The 1 + ε trick, in sixteenths: how far a child may fall behind the next.
# What a win number is multiplied by while a teammate works on its move, in sixteenths too.
_CROWDING_IF_WON, _CROWDING_IF_LOST = 24, 64
_LEAST_SHARED_NODES = 256


@inline
def is_attacking(state: State, memory: Pointer) -> bool:
    return (hooks.mover(state) == memory[SEAT]) == (memory[TARGET] > 0)


@inline
def _first_numbers(state: State, memory: Pointer) -> tuple[int, int]:
    attacking = is_attacking(state, memory)
    outcome = hooks.result(state, memory[SEAT])
    if outcome == ONGOING:
        win, loss = hooks.first_numbers(state, attacking)
        return int64(win), int64(loss)
    loss = select((outcome == memory[TARGET]) == attacking, SETTLED, 0)
    return SETTLED - loss, loss


@inline
def _expand(state: State, memory: Pointer, frame: Pointer, count: int) -> bool:
    """Numbers each move for this state's team. Returns whether the table knew of any.

    A frame is four arrays of `count` words: moves, win numbers, loss numbers and keys.
    """
    wins, losses, keys = advance(frame, count), advance(frame, 2 * count), advance(frame, 3 * count)
    attacking = is_attacking(state, memory)
    for place in range(count):
        move = frame[place] & MOVE_MASK
        child = hooks.play(state, move)
        keys[place] = hooks.key(child) ^ memory[PROOF_SALT]
        transposition.prefetch_bucket(memory, keys[place])
        wins[place], losses[place] = _first_numbers(child, memory)
        frame[place] = hooks.ranked(move, int64(is_attacking(child, memory) == attacking))
    known = 0
    for place in range(count):
        entry = transposition.probe(memory, keys[place])
        known |= entry
        win, loss = transposition.numbers(entry)
        win, loss = select(entry == 0, wins[place], win), select(entry == 0, losses[place], loss)
        same_team = frame[place] > MOVE_MASK
        wins[place], losses[place] = select(same_team, win, loss), select(same_team, loss, win)
    memory[NODES] += 1 + count // _CHILDREN_TO_A_NODE
    return known != 0


@inline
def _survey(wins: Pointer, losses: Pointer, count: int) -> tuple[int, int, int]:
    """The most promising move's place, the next one's win number, and the node's loss number."""
    best = second = SETTLED << _PLACE_BITS
    total = 0
    for place in range(count):
        candidate = wins[place] << _PLACE_BITS | place
        second = min(second, max(best, candidate))
        best = min(best, candidate)
        total += losses[place]
    loss = select(best < MAX_MOVES, SETTLED, min(total, SETTLED - 1))
    return best & (MAX_MOVES - 1), second >> _PLACE_BITS, loss


@compiled
def _catch_up(memory: Pointer, frame: Pointer, count: int) -> None:
    """Takes in what teammates have found out about the moves."""
    wins, losses, keys = advance(frame, count), advance(frame, 2 * count), advance(frame, 3 * count)
    for place in range(count):
        entry = transposition.probe(memory, keys[place])
        if entry and wins[place] != SETTLED and wins[place] != 0:
            win, loss = transposition.numbers(entry)
            same_team = frame[place] > MOVE_MASK
            wins[place], losses[place] = select(same_team, win, loss), select(same_team, loss, win)


@compiled
def _survey_apart(
    memory: Pointer, frame: Pointer, count: int, win_limit: int, looks_lost: bool
) -> tuple[int, int]:
    """As `_survey`, but a move that is a teammate's counts as less promising than it is.

    Where the mover looks lost, every move will need its proof, so spreading out wastes nothing.
    """
    wins, keys, hub = advance(frame, count), advance(frame, 3 * count), words_at(memory[HUB])
    crowding = select(looks_lost, _CROWDING_IF_LOST, _CROWDING_IF_WON)
    best = second = SETTLED << _PLACE_BITS
    for place in range(count):
        win = wins[place]
        if win < win_limit:
            is_foreign = looks_lost and abdada.belongs_to_another_host(hub, keys[place])
            if is_foreign or abdada.is_marked(memory, keys[place]):
                win = min((win * crowding >> 4) + 1, SETTLED - 1)
            second = min(second, max(best, win << _PLACE_BITS | place))
            best = min(best, win << _PLACE_BITS | place)
    return best & (MAX_MOVES - 1), second >> _PLACE_BITS


@recursive
def prove(
    state: State, memory: Pointer, frame: Pointer, given: int, win_limit: int, loss_limit: int
) -> tuple[int, int]:
    """Works on an unfinished state until one of its numbers reaches its limit, and returns both.

    If `given` is not 0, the frame already holds that many moves, and only those are searched.
    """
    started = memory[NODES]
    count = given if given else hooks.list_tries(state, frame, 0)
    wins, losses, keys = advance(frame, count), advance(frame, 2 * count), advance(frame, 3 * count)
    key = hooks.key(state) ^ memory[PROOF_SALT]
    entry = 0 if given else transposition.probe(memory, key)
    win, loss = transposition.numbers(entry)
    if entry and (win >= win_limit or loss >= loss_limit):
        return win, loss
    may_halt = not _expand(state, memory, frame, count) and not given
    level, cost = int64(0), int64(0)
    if memory[HUB]:
        kind = select(given != 0, abdada.UNWATCHED, abdada.PROOF)
        level = abdada.open_level(memory, kind, key, int64(0), int64(0), int64(0))
        cost = select(given != 0, SETTLED, transposition.cost_of(memory, key))
    while True:
        is_shared = (
            level != 0
            and memory[TEAMMATES_ACTIVE] > 0
            and cost + memory[NODES] - started >= _LEAST_SHARED_NODES
        )
        if is_shared:
            _catch_up(memory, frame, count)
        place, second, loss = _survey(wins, losses, count)
        win = wins[place]
        if win >= win_limit or loss >= loss_limit or (may_halt and must_halt(memory)):
            break
        if is_shared:
            place, second = _survey_apart(memory, frame, count, win_limit, win > loss)
            if not abdada.is_marked(memory, keys[place]):
                abdada.set_mark(memory, level, keys[place])
        child = hooks.play(state, frame[place] & MOVE_MASK)
        child_win_limit = min(win_limit, second + 1 + (second * _EPSILON >> 4))
        child_loss_limit = select(loss_limit < SETTLED, loss_limit - loss + losses[place], SETTLED)
        same_team = frame[place] > MOVE_MASK
        first, other = prove(
            child,
            memory,
            advance(keys, count),
            int64(0),
            select(same_team, child_win_limit, child_loss_limit),
            select(same_team, child_loss_limit, child_win_limit),
        )
        wins[place] = select(same_team, first, other)
        losses[place] = select(same_team, other, first)
        may_halt = True
        if is_shared:
            abdada.release(memory, level)
    if memory[HUB]:
        entry = abdada.close_level(memory, level)
        entry = entry if entry else transposition.probe(memory, key)
        if transposition.is_proof(entry) and not given:
            return transposition.numbers(entry)
    if not given or win == 0:
        kind = select(win == 0 or loss == 0, entries.FINDING, entries.GUESS)
        entries.share(memory, kind, key, transposition.numbered(win, loss), memory[NODES] - started)
    return win, loss


@compiled
def trace_proof(state: State, memory: Pointer, frame: Pointer, move: int) -> None:
    """Writes a line that begins with `move` and keeps the result, as far as the table knows it."""
    length = 0
    while move:
        memory[LINES + length] = move
        length += 1
        state = hooks.play(state, move)
        if hooks.result(state, memory[SEAT]) != ONGOING:
            break
        count = hooks.list_tries(state, frame, 0)
        nodes = memory[NODES]
        _expand(state, memory, frame, count)
        memory[NODES] = nodes
        place, _, loss = _survey(advance(frame, count), advance(frame, 2 * count), count)
        move = frame[place] & MOVE_MASK if loss == 0 or loss == SETTLED else 0
    memory[LINE_LENGTHS] = length
