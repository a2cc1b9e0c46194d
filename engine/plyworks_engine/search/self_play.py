"""Whole games of self-play without a return to Python, and their replay as training examples."""

from plyworks_engine.native.bits import int64, mix, select
from plyworks_engine.native.jit import inline
from plyworks_engine.native.pointers import Pointer, advance, load_shared, words_at
from plyworks_engine.search import hooks
from plyworks_engine.search.alphabeta import search
from plyworks_engine.search.evaluation import estimate
from plyworks_engine.search.hooks import MOVE_BITS, MOVE_MASK, ONGOING, State
from plyworks_engine.search.layout import (
    HALTED,
    LINES,
    NETWORK,
    NEXT_CHECK,
    NODE_LIMIT,
    NODES,
    ROOT_COUNT,
    SALT,
    SEAT,
    STACK,
    STOP,
)
from plyworks_engine.search.ordering import next_move
from plyworks_engine.values.scores import INFINITY, PROVED, WIN

PLAY_OUT, LIST_EXAMPLES = 100, 101

LONGEST = 400  # Plies, after which a game counts as drawn.

# The words of a game's settings, which the code calls its terms.
SEATS, NODES_A_MOVE, RANDOM_MOVES, DICE = range(4)  # So many moves in 65,536 are random.
NETWORKS, SALTS = 4, 8  # By seat, from 1.
TERMS_WORDS = 12

# A game is a line for each ply and one for its end: the move with flags, then each seat's value.
LINE_WORDS = 4
IS_RANDOM, IS_UNQUIET, IS_AMONG_THREE = (1 << MOVE_BITS + it for it in range(3))

# An example is these words. Its inputs go to a list of their own.
PLY, VIEWER, OWN_ESTIMATE, INPUT_COUNT = range(4)
EXAMPLE_WORDS = 4
MOST_EXAMPLES = 3 * LONGEST

_DEEPEST = 60
_OVERRUN = 8  # A depth that has begun may take this many times a move's nodes.


def self_play(state: State, address: int, step: int, plies: int, lines: int, block: int) -> int:
    """`block` holds the terms of the game to play, or is room for examples and then inputs."""
    memory = words_at(address)
    if step == PLAY_OUT:
        return _play_out(state, memory, words_at(block), words_at(lines))
    return _list_examples(state, plies, words_at(lines), words_at(block))


@inline
def _play_out(state: State, memory: Pointer, terms: Pointer, line: Pointer) -> int:
    """Returns its plies."""
    moves, plies = advance(memory, STACK), int64(0)
    while plies < LONGEST and not load_shared(memory, STOP):
        seat = hooks.mover(state)
        if hooks.result(state, seat) != ONGOING:
            break
        memory[SEAT], memory[NETWORK] = seat, terms[NETWORKS + seat]
        memory[SALT] = terms[SALTS + seat]
        move, value = _think(state, memory, moves, terms[NODES_A_MOVE])
        flags = _write_values(state, memory, moves, terms[SEATS], value, line)
        for place in range(hooks.list_captures(state, moves)):
            flags |= select(moves[place] & MOVE_MASK == move, IS_UNQUIET, 0)
        throw = mix(terms[DICE], plies)
        if throw & 0xFFFF < terms[RANDOM_MOVES]:
            stray = _random_move(state, moves, throw >> 16 & 0xFFFF)
            move, flags = stray, flags | select(stray == move, 0, IS_RANDOM)
        line[0] = move | flags
        state, line, plies = hooks.play(state, move), advance(line, LINE_WORDS), plies + 1
    line[0] = 0
    for seat in range(1, LINE_WORDS):
        outcome = hooks.result(state, seat) if seat <= terms[SEATS] else -WIN
        line[seat] = select(outcome == ONGOING, 0, outcome)
    return plies


@inline
def _think(state: State, memory: Pointer, moves: Pointer, nodes: int) -> tuple[int, int]:
    """Deepens until it has used the nodes, so that no depth is begun in vain."""
    enough = memory[NODES] + nodes
    memory[NODE_LIMIT] = enough + _OVERRUN * nodes
    memory[NEXT_CHECK] = memory[HALTED] = 0
    count = memory[ROOT_COUNT] = hooks.list_tries(state, moves, int64(_DEEPEST))
    move, value, depth = moves[0] & MOVE_MASK, int64(0), int64(0)
    while depth < _DEEPEST and memory[NODES] < enough and abs(value) < PROVED:
        depth += 1
        one, bound = int64(1), int64(INFINITY)
        found = search(state, memory, moves, one, int64(0), depth, -bound, bound)
        if memory[HALTED]:
            break
        move, value = memory[LINES], found
        for place in range(count):
            if moves[place] & MOVE_MASK == move:
                moves[place] = hooks.ranked(move, depth << 20)
    return move, value


@inline
def _random_move(state: State, moves: Pointer, throw: int) -> int:
    """A random move, by 16 bits. A selective search seldom tries a late one, and nor does this."""
    if not hooks.is_selective(state):
        return moves[throw % hooks.list_moves(state, moves)] & MOVE_MASK
    count, move = hooks.list_tries(state, moves, int64(_DEEPEST)), int64(0)
    for place in range(1 + (count * throw * throw >> 32)):
        move = next_move(moves, place, count)
    return move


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
    found, examples = advance(example, MOST_EXAMPLES * EXAMPLE_WORDS), int64(0)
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
                    examples += 1
        state = hooks.play(state, word & MOVE_MASK)
    return examples
