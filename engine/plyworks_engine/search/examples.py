"""Replays a training game: first to label its plies, and later to list its examples."""

from plyworks_engine.native.bits import int64, select
from plyworks_engine.native.jit import inline
from plyworks_engine.native.pointers import Pointer, advance, words_at
from plyworks_engine.search import game_loop, hooks
from plyworks_engine.search.evaluation import estimate
from plyworks_engine.search.hooks import MOVE_BITS, MOVE_MASK, ONGOING, State
from plyworks_engine.search.layout import CLEARINGS, NETWORK, SALT, SEAT, STACK
from plyworks_engine.values.scores import PROVED, WIN

LABEL_GAME, LIST_EXAMPLES = 100, 101

LONGEST = 400  # Plies, after which a game counts as drawn.

# The terms for labelling a game: the address of its rows, its seats, and each one's network.
ROWS, SEATS, NETWORKS = range(3)

# A game is a line for each ply and one for its end: the move with flags, then each seat's value.
LINE_WORDS = 4
IS_RANDOM, IS_UNQUIET, IS_AMONG_THREE = (1 << MOVE_BITS + it for it in range(3))

# An example is these words. Its inputs go to a list of their own.
PLY, VIEWER, OWN_ESTIMATE, INPUT_COUNT = range(4)
EXAMPLE_WORDS = 4
MOST_EXAMPLES = 3 * LONGEST


def examples(state: State, address: int, step: int, plies: int, lines: int, block: int) -> int:
    """`block` holds the terms for labelling, or is room for examples and then inputs."""
    if step == LABEL_GAME:
        return _label(state, words_at(address), plies, words_at(block), words_at(lines))
    return _list_examples(state, plies, words_at(lines), words_at(block))


@inline
def _label(state: State, memory: Pointer, plies: int, terms: Pointer, line: Pointer) -> int:
    """Writes the lines of a game that the game loop has played."""
    moves, ply = advance(memory, STACK), words_at(terms[ROWS])
    memory[CLEARINGS] += 1
    for _ in range(plies):
        seat, move, best = hooks.mover(state), ply[game_loop.MOVE], ply[game_loop.BEST_MOVE]
        network = terms[NETWORKS + seat - 1]
        memory[SEAT], memory[NETWORK], memory[SALT] = seat, network, network
        flags = _write_values(state, memory, moves, terms[SEATS], ply[game_loop.SCORE], line)
        for place in range(hooks.list_captures(state, moves)):
            flags |= select(moves[place] & MOVE_MASK == best, IS_UNQUIET, 0)
        line[0] = move | flags | select(move == best, 0, IS_RANDOM)
        state = hooks.play(state, move)
        line, ply = advance(line, LINE_WORDS), advance(ply, game_loop.PLY_WORDS)
    line[0] = 0
    for seat in range(1, LINE_WORDS):
        outcome = hooks.result(state, seat) if seat <= terms[SEATS] else -WIN
        line[seat] = select(outcome == ONGOING, 0, outcome)
    return plies


@inline
def _write_values(
    state: State, memory: Pointer, room: Pointer, seats: int, value: int, line: Pointer
) -> int:
    """Among three the search expects the worst of both rivals, so its value is no forecast."""
    mover, is_among_three = memory[SEAT], hooks.seats_left(state) == 3
    for seat in range(1, LINE_WORDS):
        line[seat] = select(seat == mover, value, -value)
        if seat > seats or hooks.result(state, seat) != ONGOING:
            line[seat] = -WIN
        elif is_among_three:
            memory[SEAT] = seat
            line[seat] = estimate(state, memory, room)
    return select(is_among_three, IS_AMONG_THREE, 0)


@inline
def _list_examples(state: State, plies: int, line: Pointer, example: Pointer) -> int:
    """The positions that a search would leave to the network. Returns how many."""
    found, listed = advance(example, MOST_EXAMPLES * EXAMPLE_WORDS), int64(0)
    for ply in range(plies):
        word = line[ply * LINE_WORDS]
        for seat in range(1, LINE_WORDS):
            if word & IS_AMONG_THREE or (seat == hooks.mover(state) and not word & IS_UNQUIET):
                own = hooks.evaluate(state, seat)
                if abs(own) < PROVED:
                    count = hooks.list_inputs(state, seat, found)
                    example[PLY], example[VIEWER] = ply, seat
                    example[OWN_ESTIMATE], example[INPUT_COUNT] = own, count
                    example, found = advance(example, EXAMPLE_WORDS), advance(found, count)
                    listed += 1
        state = hooks.play(state, word & MOVE_MASK)
    return listed
