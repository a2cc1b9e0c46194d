"""Best-reply search and max^n for SpecDescent, as rivals for the engine's paranoid search.

Both have its evaluation and its move order, try only the likeliest moves, and play captures out at
the horizon. Each evaluation counts as a node. They keep no table.
"""

from typing import Any

import numba
import numpy as np

from plyworks_engine.api.game import Position
from plyworks_engine.games.specdescent.kernel import KERNEL
from plyworks_engine.games.specdescent.kernel.state import DescentState
from plyworks_engine.kernel import (
    ONGOING,
    Pointer,
    advance,
    hooks,
    inline,
    int64,
    recursive,
    words_at,
)
from plyworks_engine.search import layout
from plyworks_engine.search.alphabeta import _quiesce
from plyworks_engine.search.evaluation import estimate
from plyworks_engine.search.layout import NODE_LIMIT, NODES, SEAT
from plyworks_engine.search.ordering import next_move
from plyworks_engine.values.scores import INFINITY
from plyworks_engine.weights.tuning import AS_SHIPPED

_WIDTH = 6  # Moves that a seat tries, below the root.
_DEEPEST = 20


@inline
def _to_move(it: DescentState, seat: int) -> DescentState:
    return DescentState(it[0], it[1], it[2], it[3], it[4], seat, it[6], it[7], it[8], it[9], it[10])


@recursive
def _best_reply(
    state: DescentState, memory: Pointer, moves: Pointer, depth: int, alpha: int, beta: int
) -> int:
    """Between the seat's moves, only the rival with the better reply moves. The other passes."""
    memory[NODES] += 1
    seat = memory[SEAT]
    outcome = hooks.result(state, seat)
    if outcome != ONGOING:
        return outcome or hooks.draw_score(state)
    is_own = state.seat == seat
    if depth == 0 or hooks.seats_left(state) == 2 or memory[NODES] > memory[NODE_LIMIT]:
        value = estimate(state, memory, moves)
        if is_own:
            return _quiesce(state, memory, moves, value, alpha, beta)
        return -_quiesce(state, memory, moves, -value, -beta, -alpha)
    for mover in range(1, 4):
        if (mover == seat) != is_own:
            continue
        turn = _to_move(state, mover)
        count = hooks.list_likely_tries(turn, moves, depth)
        for place in range(min(count, _WIDTH)):
            child = hooks.play(turn, next_move(moves, place, count))
            child = _to_move(child, child.seat if is_own else seat)
            value = _best_reply(child, memory, advance(moves, count), depth - 1, alpha, beta)
            alpha, beta = (max(alpha, value), beta) if is_own else (alpha, min(beta, value))
            if alpha >= beta:
                return value
    return alpha if is_own else beta


@inline
def _value(state: DescentState, memory: Pointer, room: Pointer, seat: int) -> int:
    memory[SEAT] = seat
    memory[NODES] += 1
    outcome = hooks.result(state, seat)
    if outcome == ONGOING:
        return estimate(state, memory, room)
    return outcome or hooks.draw_score(state)


@recursive
def _max_n(
    state: DescentState, memory: Pointer, moves: Pointer, depth: int
) -> tuple[int, int, int]:
    """Each seat takes what is best for itself."""
    mover, best = state.seat, (int64(-INFINITY), int64(-INFINITY), int64(-INFINITY))
    is_over = hooks.result(state, mover) != ONGOING
    count = 0 if is_over or depth <= 0 else hooks.list_likely_tries(state, moves, depth)
    if count == 0 or memory[NODES] > memory[NODE_LIMIT]:
        best = (
            _value(state, memory, moves, int64(1)),
            _value(state, memory, moves, int64(2)),
            _value(state, memory, moves, int64(3)),
        )
        if is_over:
            return best
        count = hooks.list_captures(state, moves)
    for place in range(min(count, _WIDTH)):
        child = hooks.play(state, next_move(moves, place, count))
        values = _max_n(child, memory, advance(moves, count), depth - 1)
        if values[mover - 1] > best[mover - 1]:
            best = values
    return best


@numba.njit  # type: ignore[untyped-decorator]
def _choose(state: DescentState, address: int, is_max_n: bool) -> int:
    """Deepens until the nodes are spent. After depth 1 it keeps to the moves that looked best."""
    memory = words_at(address)
    moves = advance(memory, layout.STACK)
    count = hooks.list_tries(state, moves, int64(_DEEPEST))
    rest, chosen = advance(moves, count), int64(0)
    for depth in range(_DEEPEST):
        best, leader = int64(-INFINITY), int64(0)
        for place in range(min(count, 2 * _WIDTH) if depth else count):
            move = next_move(moves, place, count)
            child, memory[SEAT] = hooks.play(state, move), state.seat
            if is_max_n:
                value = _max_n(child, memory, rest, depth)[state.seat - 1]
            else:
                value = _best_reply(child, memory, rest, depth, best, int64(INFINITY))
            if depth and memory[NODES] > memory[NODE_LIMIT]:
                return leader or chosen
            if value > best or not leader:
                best, leader = value, move
                moves[place] = hooks.ranked(move, (2 * depth + 1) * INFINITY * 2 + value)
            elif not depth and is_max_n:
                moves[place] = hooks.ranked(move, 2 * INFINITY + value)
        chosen = leader
    return chosen


class Searcher:
    def __init__(self, is_max_n: bool) -> None:
        self._is_max_n = is_max_n
        self._memory: Any = np.zeros(layout.WORDS, np.int64)

    def choose(self, position: Position, nodes: int) -> str:
        memory = self._memory
        memory[NODES], memory[NODE_LIMIT] = 0, nodes
        memory[layout.NETWORK] = AS_SHIPPED.setting(position).network
        move = _choose(KERNEL.encode(position), memory.ctypes.data, self._is_max_n)
        return KERNEL.write_move(position, move)
