"""The compiled functions that Python calls. Each is compiled and cached as a separate *part*.

They share one signature: a state, the address of a workspace, a step that selects what to do, a
depth and two more numbers.
"""

from collections.abc import Callable

from plyworks_engine.native.bits import int64, select
from plyworks_engine.native.jit import inline, recursive
from plyworks_engine.native.pointers import Pointer, advance, words_at
from plyworks_engine.search import hooks, random_openings, transposition
from plyworks_engine.search.alphabeta import search
from plyworks_engine.search.budget import must_halt
from plyworks_engine.search.exact import decide, trace_distance
from plyworks_engine.search.examples import LABEL_GAME, LIST_EXAMPLES, examples
from plyworks_engine.search.game_loop import play_games
from plyworks_engine.search.hooks import MOVE_MASK, ONGOING, SETTLED, UNSETTLED, State
from plyworks_engine.search.layout import (
    HUB,
    NODES,
    PATH,
    PATH_LENGTH,
    ROOT_COUNT,
    SALT,
    SEAT,
    STACK,
    UNLIMITED,
)
from plyworks_engine.search.ordering import add_history_ranks, history_of
from plyworks_engine.search.parallel import entries
from plyworks_engine.search.proof import depth_below, is_attacking, number_moves, prove, trace_proof

LIST_MOVES, LIST_TRIES, PERFT, SCORE, DECIDE, TRACE_DISTANCE, PROVE, TRACE_PROOF = range(8)
READ_RESULT, WRITE_RESULT, IMPORT_ENTRIES, EXPORT_ENTRIES, NUMBER_MOVES, READ_COST = range(8, 14)
PLAY_GAMES, DRAW_OPENINGS, NOTE_OPENINGS = range(14, 17)


def exact(state: State, address: int, step: int, depth: int, move: int, _: int) -> int:
    memory, moves = _open(address)
    if step == DECIDE:
        return decide(state, memory, moves, memory[ROOT_COUNT], depth)
    trace_distance(state, memory, moves, move, depth)
    return 0


def scored(state: State, address: int, step: int, depth: int, alpha: int, beta: int) -> int:
    """For whole games, `alpha` is the address of their terms."""
    memory, moves = _open(address)
    if step == PLAY_GAMES:
        return play_games(state, memory, words_at(alpha))
    sign = select(hooks.mover(state) == memory[SEAT], 1, -1)
    return search(state, memory, moves, sign, int64(0), depth, alpha, beta)


def proof(state: State, address: int, step: int, depth: int, move: int, _: int) -> int:
    """It works at the end of PATH, with the root's moves if that is empty."""
    memory, moves = _open(address)
    for ply in range(memory[PATH_LENGTH]):
        state, depth = hooks.play(state, memory[PATH + ply]), depth_below(depth)
    given = select(memory[PATH_LENGTH] == 0, memory[ROOT_COUNT], 0)
    if step == PROVE:
        win, loss, distance = prove(
            state, memory, moves, given, depth, int64(SETTLED), int64(SETTLED)
        )
        return select(win == 0 or loss == 0, distance, UNSETTLED)
    if step == NUMBER_MOVES:
        return number_moves(state, memory, moves, given, depth)
    trace_proof(state, memory, moves, move, depth)
    return 0


def basics(state: State, address: int, step: int, depth: int, first: int, second: int) -> int:
    """`first` and `second` are a table key and its content, or an address and a count."""
    memory, moves = _open(address)
    if step == LIST_MOVES:
        return hooks.list_moves(state, moves)
    if step == LIST_TRIES:
        return _list_tries(state, memory, moves, depth)
    if step == PERFT:
        return perft(state, memory, moves, depth)
    if step == READ_RESULT:
        return transposition.probe(memory, first)
    if step == READ_COST:
        return transposition.cost_of(memory, first)
    if step == EXPORT_ENTRIES:
        return entries.export_entries(memory, words_at(first), second)
    if step == DRAW_OPENINGS:
        return random_openings.draw_openings(state, moves, words_at(first))
    if step == NOTE_OPENINGS:
        return random_openings.note_openings(words_at(first))
    if step == WRITE_RESULT:
        entries.share(memory, entries.FINDING, first, second, int64(UNLIMITED - 1))
    else:
        entries.import_entries(memory, words_at(first), second)
    return 0


# The slowest to compile come first, so that the cores finish together.
STEPS_OF: dict[Callable[..., int], tuple[int, ...]] = {
    exact: (DECIDE, TRACE_DISTANCE),
    scored: (SCORE, PLAY_GAMES),
    proof: (PROVE, NUMBER_MOVES, TRACE_PROOF),
    examples: (LABEL_GAME, LIST_EXAMPLES),
    basics: (
        LIST_MOVES,
        LIST_TRIES,
        PERFT,
        READ_RESULT,
        READ_COST,
        WRITE_RESULT,
        IMPORT_ENTRIES,
        EXPORT_ENTRIES,
        DRAW_OPENINGS,
        NOTE_OPENINGS,
    ),
}
# By mode. None stands for what needs no search.
PARTS_FOR = {
    "score": (scored, basics),
    "prove": (proof, basics),
    "solve": (exact, proof, basics),
    "examples": (examples,),
    None: (basics,),
}


@inline
def _open(address: int) -> tuple[Pointer, Pointer]:
    memory = words_at(address)
    if memory[HUB]:
        transposition.sync_with_team(memory)
    return memory, advance(memory, STACK)


@inline
def _list_tries(state: State, memory: Pointer, moves: Pointer, depth: int) -> int:
    """The scored and the exact search both keep their best move in an entry's low bits."""
    count = hooks.list_tries(state, moves, depth)
    hint = transposition.probe(memory, hooks.key(state) ^ memory[SALT]) & MOVE_MASK
    history = history_of(memory, is_attacking(state, memory))
    add_history_ranks(state, history, moves, count, hint, 0)
    return count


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
