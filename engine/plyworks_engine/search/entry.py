"""The one compiled function that Python calls, so that each search is compiled and stored once."""

from plyworks_engine.native.bits import int64, select
from plyworks_engine.native.jit import inline
from plyworks_engine.native.pointers import Pointer, advance, words_at
from plyworks_engine.search import hooks, table
from plyworks_engine.search.alphabeta import count_hopeful, search
from plyworks_engine.search.distance import decide, trace_distance
from plyworks_engine.search.hooks import MOVE_MASK, SETTLED, State
from plyworks_engine.search.layout import ROOT_COUNT, SALT, SEAT, STACK
from plyworks_engine.search.ordering import add_experience, history_of
from plyworks_engine.search.perft import perft
from plyworks_engine.search.proof import is_attacking, prove, trace_proof

LIST_MOVES, LIST_TRIES, PERFT, SCORE, DECIDE, TRACE_DISTANCE, PROVE, TRACE_PROOF = range(8)
LIST_HOPEFUL = 8


def run(state: State, address: int, step: int, depth: int, first: int, second: int) -> int:
    """`first` and `second` are a scored search's window, or else `first` is a line's first move."""
    memory = words_at(address)
    moves = advance(memory, STACK)
    if step == LIST_MOVES:
        return hooks.list_moves(state, moves)
    if step == LIST_TRIES:
        return _list_tries(state, memory, moves, depth)
    if step == LIST_HOPEFUL:
        return count_hopeful(state, memory, moves, depth, first, second)
    if step == PERFT:
        return perft(state, memory, moves, depth)
    if step == SCORE:
        sign = select(hooks.mover(state) == memory[SEAT], 1, -1)
        return search(state, memory, moves, sign, int64(0), depth, first, second)
    if step == DECIDE:
        return decide(state, memory, moves, memory[ROOT_COUNT], depth)
    if step == PROVE:
        return prove(state, memory, moves, memory[ROOT_COUNT], int64(SETTLED), int64(SETTLED))[0]
    if step == TRACE_DISTANCE:
        trace_distance(state, memory, moves, first, depth)
    else:
        trace_proof(state, memory, moves, first)
    return 0


@inline
def _list_tries(state: State, memory: Pointer, moves: Pointer, depth: int) -> int:
    """The scored and the exact search both keep their best move in an entry's low bits."""
    count = hooks.list_tries(state, moves, depth)
    hint = table.recall(memory, hooks.key(state) ^ memory[SALT]) & MOVE_MASK
    history = history_of(memory, is_attacking(state, memory))
    add_experience(state, history, moves, count, hint, 0)
    return count
