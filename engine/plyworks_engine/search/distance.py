"""The exact search: can the attacker force its TARGET within so many plies?

Each function answers with a distance. Up to the depth asked it means "within this many plies",
and above it "not in fewer than this many". NEVER means not at all.
"""

from plyworks_engine.native.bits import select
from plyworks_engine.native.jit import compiled, inline, recursive
from plyworks_engine.native.pointers import Pointer, advance
from plyworks_engine.search import hooks, table
from plyworks_engine.search.budget import must_halt
from plyworks_engine.search.hooks import MOVE_BITS, MOVE_MASK, NEVER, ONGOING, UNSETTLED, State
from plyworks_engine.search.layout import (
    HALTED,
    LINE_LENGTHS,
    LINES,
    NODES,
    ROOT_BEST,
    ROOT_COSTS,
    ROOT_FINISHED,
    SALT,
    SEAT,
    TARGET,
)
from plyworks_engine.search.ordering import add_experience, history_of, next_move, reward
from plyworks_engine.search.proof import is_attacking

# A table entry is, from the low bits: the move, the least distance, and NEVER minus the greatest.
_DISTANCE_BITS = NEVER.bit_length()
_DISTANCE_MASK = (1 << _DISTANCE_BITS) - 1
_MOST_SHIFT = MOVE_BITS + _DISTANCE_BITS

_MOST_PREFETCHED = 16  # Children of one node.


@inline
def _bounds(entry: int) -> tuple[int, int]:
    return (entry >> MOVE_BITS) & _DISTANCE_MASK, NEVER - (entry >> _MOST_SHIFT)


@inline
def _entry(least: int, most: int, move: int) -> int:
    return (NEVER - most) << _MOST_SHIFT | least << MOVE_BITS | move


@inline
def _at_a_glance(state: State, memory: Pointer, depth: int) -> int:
    """The distance if it needs no search, else UNSETTLED."""
    memory[NODES] += 1
    outcome = hooks.result(state, memory[SEAT])
    if outcome != ONGOING:
        return select(outcome == memory[TARGET], 0, NEVER)
    if depth <= 0:
        return 1
    return hooks.settle(state, is_attacking(state, memory), depth)


@recursive
def _distance(state: State, memory: Pointer, moves: Pointer, depth: int) -> int:
    # 1. Answer from the position itself, or from the table.
    key = hooks.key(state) ^ memory[SALT]
    is_stored = depth >= hooks.shallowest_stored(state)
    if is_stored:
        table.expect(memory, key)
    value = _at_a_glance(state, memory, depth)
    if value != UNSETTLED:
        return value
    entry = table.recall(memory, key) if is_stored else 0
    least, most = _bounds(entry)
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
    add_experience(state, history, moves, count, hint, 0)
    if attacking and depth > hooks.shallowest_stored(state) and count <= _MOST_PREFETCHED:
        for place in range(count):
            child = hooks.play(state, moves[place] & MOVE_MASK)
            table.expect(memory, hooks.key(child) ^ memory[SALT])
    best = select(attacking, NEVER, 0)
    for place in range(count):
        if place > 0 and must_halt(memory):
            return best
        move = next_move(moves, place, count)
        value = min(_distance(hooks.play(state, move), memory, rest, depth - 1) + 1, NEVER)
        if memory[HALTED]:
            return best
        best = select(attacking, min(best, value), max(best, value))
        if (value <= depth) == attacking:
            hint = move
            reward(state, history, moves, place, depth)
            break

    # 3. Narrow the stored bounds.
    if is_stored:
        least, most = select(best > depth, best, least), select(best > depth, most, best)
        table.store(memory, key, _entry(least, most, hint), memory[NODES] - started)
    return best


@compiled
def decide(state: State, memory: Pointer, moves: Pointer, count: int, depth: int) -> int:
    """Searches the ranked moves of a root. If it halts, the value is that of those finished."""
    attacking = is_attacking(state, memory)
    best = select(attacking, NEVER + 1, -1)
    finished = 0
    while finished < count and not (finished > 0 and must_halt(memory)):
        started = memory[NODES]
        child = hooks.play(state, next_move(moves, finished, count))
        value = min(_distance(child, memory, advance(moves, count), depth - 1) + 1, NEVER)
        if memory[HALTED]:
            break
        if (value < best) if attacking else (value > best):
            best = value
            memory[ROOT_BEST] = finished
        memory[ROOT_COSTS + finished] = memory[NODES] - started
        finished += 1
        if (value <= depth) == attacking:
            break
    memory[ROOT_FINISHED] = finished
    return best


@inline
def trace_distance(state: State, memory: Pointer, moves: Pointer, move: int, plies: int) -> None:
    """Writes the best line, which begins with `move` and is known to be `plies` long."""
    memory[LINES], memory[LINE_LENGTHS] = move, 1
    for left in range(plies - 1, 0, -1):
        state = hooks.play(state, move)
        attacking = is_attacking(state, memory)
        count = hooks.list_tries(state, moves, left)
        hint = table.recall(memory, hooks.key(state) ^ memory[SALT]) & MOVE_MASK
        add_experience(state, history_of(memory, attacking), moves, count, hint, 0)
        # The attacker needs a move that wins in time, and the defender one that lasts until then.
        decide(state, memory, moves, count, left if attacking else left - 1)
        if memory[HALTED]:
            return
        move = moves[memory[ROOT_BEST]] & MOVE_MASK
        memory[LINES + plies - left] = move
        memory[LINE_LENGTHS] += 1
