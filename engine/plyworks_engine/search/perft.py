"""Counting move sequences, to check a kernel's rules."""

from plyworks_engine.native.jit import recursive
from plyworks_engine.native.pointers import Pointer, advance
from plyworks_engine.search import hooks
from plyworks_engine.search.budget import must_halt
from plyworks_engine.search.hooks import ONGOING, State
from plyworks_engine.search.layout import NODES


@recursive
def perft(state: State, memory: Pointer, moves: Pointer, depth: int) -> int:
    """The number of sequences of exactly `depth` plies, where `depth` is at least 1."""
    if hooks.result(state, hooks.mover(state)) != ONGOING:
        return 0
    if depth == 1:
        return hooks.count_moves(state, moves)
    count = hooks.list_moves(state, moves)
    memory[NODES] += count
    if must_halt(memory):
        return 0
    total = 0
    for place in range(count):
        total += perft(hooks.play(state, moves[place]), memory, advance(moves, count), depth - 1)
    return total
