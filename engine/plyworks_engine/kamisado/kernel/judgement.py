"""Guesses about a position: its score, its moves' order, and the work that a proof will take."""

from typing import NamedTuple

import numpy as np

from plyworks_engine.kamisado.kernel.rules import (
    GOAL_ROW,
    STATES,
    after_move,
    after_pass,
    byte_of,
    forfeits,
    is_blocked,
    is_deadlocked,
    movable_colours,
    move_from,
    push_target,
    slides,
)
from plyworks_engine.kamisado.kernel.sight import all_slides, safe_squares, threatening_colours
from plyworks_engine.kamisado.kernel.states import (
    FREE_CHOICE,
    SEAT_SHIFT,
    SECOND_SEAT,
    Board,
    board_of,
)
from plyworks_engine.kamisado.kernel.tactics import can_win_now
from plyworks_engine.native.bits import (
    count_bits,
    index,
    int64,
    lowest_bit,
    reverse_bytes,
    select,
)
from plyworks_engine.native.jit import implements, inline
from plyworks_engine.native.lanes import zero_lanes
from plyworks_engine.native.pointers import Pointer
from plyworks_engine.scores import WIN
from plyworks_engine.search import hooks
from plyworks_engine.search.hooks import SETTLED, State

_EACH_BYTE = 0x0101010101010101
_LOG2 = np.round(16 * np.log2(np.maximum(np.arange(32), 1))).astype(np.int8)  # In sixteenths.


class Features(NamedTuple):
    safe: int
    own_threats: int
    rival_threats: int
    own_stuck: int


@inline
def _features(board: Board) -> Features:
    safe = safe_squares(board, board.forced)
    return Features(
        count_bits(slides(board, board.forced) & safe | push_target(board, board.forced)),
        count_bits(threatening_colours(board.own, board.own_ranks, board.occupied)),
        count_bits(
            threatening_colours(board.rival, board.rival_ranks, reverse_bytes(board.occupied))
        ),
        count_bits(zero_lanes(all_slides(board.own, board.occupied) & safe)),
    )


@inline
def _rank(board: Board, colour: int, target: int) -> int:
    child = after_move(board, colour, target)
    f = _features(child)
    passes = is_blocked(child)
    rank = (
        -40 * int64(_LOG2[index(f.safe)])
        + 240 * f.rival_threats
        - 400 * f.own_threats
        + 190 * (target >> 3)
    )
    return (rank + select(f.safe == 0, select(passes, 1000, 4000), 0)) >> 2


@implements(hooks.list_tries, *STATES)
def list_tries(state: State, moves: Pointer, depth: int) -> int:
    board = board_of(state)
    count = 0
    first, end = movable_colours(board)
    for colour in range(first, end):
        move, reached = move_from(board, colour), slides(board, colour)
        if reached & GOAL_ROW and not forfeits(board.own_ranks, colour):
            moves[0] = move | lowest_bit(reached & GOAL_ROW)
            return 1
        targets = reached & safe_squares(board, colour) | push_target(board, colour)
        unsafe = reached & ~targets
        # An unsafe move loses in two, which beats losing at once by a deadlock.
        if unsafe and (targets == 0 or _deadlocks(board, colour, lowest_bit(targets))):
            targets |= unsafe & -unsafe
        while targets:
            target = lowest_bit(targets)
            rank = _rank(board, colour, target) if depth else 0
            moves[count] = hooks.ranked(move | target, rank)
            count += 1
            targets &= targets - 1
    if count == 0:
        moves[0] = move_from(board, first) | byte_of(board.own, first)
    return max(count, 1)


@inline
def _deadlocks(board: Board, colour: int, target: int) -> bool:
    child = after_move(board, colour, target)
    return is_blocked(child) and is_deadlocked(child)


@implements(hooks.history_slots, *STATES)
def history_slots(state: State, move: int) -> tuple[int, int]:
    return move & 8191, 8192 | (move >> SEAT_SHIFT & 15) << 6 | move & 63


@implements(hooks.evaluate, *STATES)
def evaluate(state: State, seat: int) -> int:
    board = board_of(state)
    plies = 0
    while is_blocked(board):
        board = after_pass(board)
        plies += 1
    f = _features(board)
    value = 3 * int64(_LOG2[index(f.safe)]) + 60 * (f.own_threats - f.rival_threats)
    if not board.flags & FREE_CHOICE:
        if can_win_now(board):
            value = WIN - 1 - plies
        elif f.safe == 0:
            value = 2 + plies - WIN
    return value if (board.flags & SECOND_SEAT) + 1 == seat else -value


@implements(hooks.first_numbers, *STATES)
def first_numbers(state: State, attacking: bool) -> tuple[int, int]:
    board = board_of(state)
    swapped = False
    while is_blocked(board):
        board = after_pass(board)
        swapped = not swapped
    f = _features(board)
    win, loss = select(f.safe == 0, SETTLED, 1), f.safe
    if can_win_now(board):
        win, loss = int64(0), int64(SETTLED)
    return select(swapped, loss, win), select(swapped, win, loss)
