"""The compiled functions that Python calls. Each is a part, compiled when it is first needed.

They all take a state, the address of a workspace, a step, a depth and two more numbers.
"""

from collections.abc import Callable

from plyworks_engine.native.bits import int64, select
from plyworks_engine.native.jit import inline
from plyworks_engine.native.pointers import Pointer, advance, words_at
from plyworks_engine.search import hooks, parcels, table
from plyworks_engine.search.alphabeta import search
from plyworks_engine.search.distance import decide, trace_distance
from plyworks_engine.search.hooks import MOVE_MASK, SETTLED, State
from plyworks_engine.search.layout import HUB, ROOT_COUNT, SALT, SEAT, STACK, UNLIMITED
from plyworks_engine.search.ordering import add_experience, history_of
from plyworks_engine.search.perft import perft
from plyworks_engine.search.practice import LIST_EXAMPLES, PLAY_OUT, practice
from plyworks_engine.search.proof import is_attacking, prove, trace_proof

LIST_MOVES, LIST_TRIES, PERFT, SCORE, DECIDE, TRACE_DISTANCE, PROVE, TRACE_PROOF = range(8)
READ_NOTE, WRITE_NOTE, TAKE_IN, HARVEST = range(8, 12)


def exact(state: State, address: int, step: int, depth: int, move: int, _: int) -> int:
    memory, moves = _open(address)
    if step == DECIDE:
        return decide(state, memory, moves, memory[ROOT_COUNT], depth)
    trace_distance(state, memory, moves, move, depth)
    return 0


def scored(state: State, address: int, step: int, depth: int, alpha: int, beta: int) -> int:
    memory, moves = _open(address)
    sign = select(hooks.mover(state) == memory[SEAT], 1, -1)
    return search(state, memory, moves, sign, int64(0), depth, alpha, beta)


def proof(state: State, address: int, step: int, depth: int, move: int, _: int) -> int:
    memory, moves = _open(address)
    if step == PROVE:
        return prove(state, memory, moves, memory[ROOT_COUNT], int64(SETTLED), int64(SETTLED))[0]
    trace_proof(state, memory, moves, move)
    return 0


def basics(state: State, address: int, step: int, depth: int, first: int, second: int) -> int:
    """`first` and `second` are a note's key and content, or the address and count of records."""
    memory, moves = _open(address)
    if step == LIST_MOVES:
        return hooks.list_moves(state, moves)
    if step == LIST_TRIES:
        return _list_tries(state, memory, moves, depth)
    if step == PERFT:
        return perft(state, memory, moves, depth)
    if step == READ_NOTE:
        return table.recall(memory, first)
    if step == HARVEST:
        return parcels.harvest(memory, words_at(first), second)
    if step == WRITE_NOTE:
        parcels.share(memory, parcels.FINDING, first, second, int64(UNLIMITED - 1))
    else:
        parcels.take_in(memory, words_at(first), second)
    return 0


# The slowest to compile come first, so that the cores finish together.
STEPS_OF: dict[Callable[..., int], tuple[int, ...]] = {
    exact: (DECIDE, TRACE_DISTANCE),
    scored: (SCORE,),
    practice: (PLAY_OUT, LIST_EXAMPLES),
    proof: (PROVE, TRACE_PROOF),
    basics: (LIST_MOVES, LIST_TRIES, PERFT, READ_NOTE, WRITE_NOTE, TAKE_IN, HARVEST),
}
# By mode. None stands for what needs no search.
PARTS_FOR = {
    "score": (scored, basics),
    "prove": (proof, basics),
    "solve": (exact, proof, basics),
    "practice": (practice,),
    None: (basics,),
}


@inline
def _open(address: int) -> tuple[Pointer, Pointer]:
    memory = words_at(address)
    if memory[HUB]:
        table.keep_up(memory)
    return memory, advance(memory, STACK)


@inline
def _list_tries(state: State, memory: Pointer, moves: Pointer, depth: int) -> int:
    """The scored and the exact search both keep their best move in an entry's low bits."""
    count = hooks.list_tries(state, moves, depth)
    hint = table.recall(memory, hooks.key(state) ^ memory[SALT]) & MOVE_MASK
    history = history_of(memory, is_attacking(state, memory))
    add_experience(state, history, moves, count, hint, 0)
    return count
