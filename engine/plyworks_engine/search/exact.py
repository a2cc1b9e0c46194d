"""The exact search: can the attacker force its TARGET within so many plies?

Each function answers with a distance. Up to the depth asked it means "within this many plies",
and above it "not in fewer than this many". NEVER means not at all.
"""

from plyworks_engine.native.bits import int64, select
from plyworks_engine.native.jit import compiled, inline, recursive
from plyworks_engine.native.pointers import Pointer, advance
from plyworks_engine.search import hooks, transposition
from plyworks_engine.search.budget import must_halt
from plyworks_engine.search.hooks import MOVE_MASK, NEVER, ONGOING, UNSETTLED, State
from plyworks_engine.search.layout import (
    HALTED,
    HUB,
    LINE_LENGTHS,
    LINES,
    NODES,
    ROOT_BEST,
    ROOT_COSTS,
    SALT,
    SEAT,
    TARGET,
)
from plyworks_engine.search.ordering import add_history_ranks, history_of, next_move, update_history
from plyworks_engine.search.parallel import abdada, entries
from plyworks_engine.search.proof import is_attacking

_MOST_PREFETCHED = 16  # Children of one node.


@inline
def _without_search(state: State, memory: Pointer, depth: int) -> int:
    """The distance if it needs no search, else UNSETTLED."""
    memory[NODES] += 1
    outcome = hooks.result(state, memory[SEAT])
    if outcome != ONGOING:
        return select(outcome == memory[TARGET], 0, NEVER)
    if depth <= 0:
        return 1
    return hooks.settle(state, is_attacking(state, memory), depth)


@inline
def _open_level(state: State, memory: Pointer, kind: int, key: int, depth: int) -> int:
    """Teammates learn of each other's moves from the table, so those must have a place there."""
    if depth <= hooks.shallowest_stored(state) + 1 or not memory[HUB]:
        return 0
    return abdada.open_level(memory, int64(kind), key, depth, int64(0), int64(0))


@inline
def _next_place(
    memory: Pointer, level: int, depth: int, moves: Pointer, dealt: int, count: int
) -> int:
    """The place of the move to search now, or -1 if that one has been deferred."""
    if dealt < count:
        next_move(moves, dealt, count)
    ticket = dealt if dealt < count else abdada.next_deferred(memory, level)
    place = abdada.place_and_cut(ticket)[0]
    if level and place > 0:
        return select(
            abdada.claim(memory, level, moves[place] & MOVE_MASK, depth, ticket), place, -1
        )
    return place


@recursive
def _distance(state: State, memory: Pointer, moves: Pointer, depth: int) -> int:
    # 1. Answer from the position itself, or from the table.
    key = hooks.key(state) ^ memory[SALT]
    is_stored = depth >= hooks.shallowest_stored(state)
    if is_stored:
        transposition.prefetch_bucket(memory, key)
    value = _without_search(state, memory, depth)
    if value != UNSETTLED:
        return value
    entry = transposition.probe(memory, key) if is_stored else 0
    least, most = transposition.bounds(entry)
    if least > depth:
        return least
    if most <= depth:
        return most

    # 2. Try moves until one gives the mover what it wants.
    attacking = is_attacking(state, memory)
    count = hooks.list_exact_tries(state, moves, attacking, depth)
    rest, started = advance(moves, count), memory[NODES]
    history = history_of(memory, attacking)
    hint = entry & MOVE_MASK
    add_history_ranks(state, history, moves, count, hint, 0)
    if attacking and depth > hooks.shallowest_stored(state) and count <= _MOST_PREFETCHED:
        for place in range(count):
            child = hooks.play(state, moves[place] & MOVE_MASK)
            transposition.prefetch_bucket(memory, hooks.key(child) ^ memory[SALT])
    level = _open_level(state, memory, abdada.EXACT, key, depth)
    best, dealt = select(attacking, NEVER, 0), int64(0)
    while (dealt < count or abdada.has_deferred(memory, level)) and not (
        dealt and must_halt(memory)
    ):
        place = _next_place(memory, level, depth, moves, dealt, count)
        dealt += 1
        if place < 0:
            continue
        move = moves[place] & MOVE_MASK
        value = min(_distance(hooks.play(state, move), memory, rest, depth - 1) + 1, NEVER)
        if level:
            abdada.release(memory, level)
        if memory[HALTED]:
            break
        best = select(attacking, min(best, value), max(best, value))
        if (value <= depth) == attacking:
            hint = move
            update_history(state, history, moves, place, depth)
            break
    settlement = abdada.close_level(memory, level)
    if settlement:
        least, most = transposition.bounds(settlement)
        return select(least > depth, least, most)

    # 3. Narrow the stored bounds.
    if is_stored and not memory[HALTED]:
        least, most = select(best > depth, best, least), select(best > depth, most, best)
        entry = transposition.bounded(least, most, hint)
        entries.share(memory, entries.FINDING, key, entry, memory[NODES] - started)
    return best


@compiled
def decide(state: State, memory: Pointer, moves: Pointer, count: int, depth: int) -> int:
    """Searches the ranked moves of a root. If it halts, the value is that of those finished."""
    attacking = is_attacking(state, memory)
    level = _open_level(state, memory, abdada.UNWATCHED, hooks.key(state) ^ memory[SALT], depth)
    best, dealt = select(attacking, NEVER + 1, -1), int64(0)
    memory[ROOT_BEST] = -1
    while (dealt < count or abdada.has_deferred(memory, level)) and not (
        dealt and must_halt(memory)
    ):
        place = _next_place(memory, level, depth, moves, dealt, count)
        dealt += 1
        if place < 0:
            continue
        started, child = memory[NODES], hooks.play(state, moves[place] & MOVE_MASK)
        value = min(_distance(child, memory, advance(moves, count), depth - 1) + 1, NEVER)
        cost = memory[NODES] - started
        if level:
            abdada.release(memory, level)
            cost = max(cost, transposition.cost_of(memory, hooks.key(child) ^ memory[SALT]))
        if memory[HALTED]:
            break
        if (value < best) if attacking else (value > best):
            best, memory[ROOT_BEST] = value, place
        memory[ROOT_COSTS + place] = cost
        if (value <= depth) == attacking:
            break
    abdada.close_level(memory, level)
    return best


@inline
def trace_distance(state: State, memory: Pointer, moves: Pointer, move: int, plies: int) -> None:
    """Writes the best line, which begins with `move` and is known to be `plies` long."""
    memory[LINES], memory[LINE_LENGTHS] = move, 1
    for left in range(plies - 1, 0, -1):
        state = hooks.play(state, move)
        attacking = is_attacking(state, memory)
        count = hooks.list_tries(state, moves, left)
        hint = transposition.probe(memory, hooks.key(state) ^ memory[SALT]) & MOVE_MASK
        add_history_ranks(state, history_of(memory, attacking), moves, count, hint, 0)
        # The attacker needs a move that wins in time, and the defender one that lasts until then.
        decide(state, memory, moves, count, left if attacking else left - 1)
        if memory[HALTED]:
            return
        move = moves[memory[ROOT_BEST]] & MOVE_MASK
        memory[LINES + plies - left] = move
        memory[LINE_LENGTHS] += 1
