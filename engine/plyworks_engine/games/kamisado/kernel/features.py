"""The facts about a position that Kamisado's guesses are made from."""

import numpy as np

from plyworks_engine.games.kamisado.kernel.rules import EACH_BYTE, push_target, slides
from plyworks_engine.games.kamisado.kernel.sight import (
    all_slides,
    rivals_view,
    squares_giving,
    threats,
)
from plyworks_engine.games.kamisado.kernel.states import Board
from plyworks_engine.games.kamisado.kernel.weights import Features, QuickFeatures
from plyworks_engine.kernel import (
    count_bits,
    count_each,
    index,
    inline,
    int64,
    shift_right,
    where_zero,
    zero_lanes,
)

_EIGHTHS_OF_LOG2 = np.round(8 * np.log2(np.maximum(np.arange(32), 1))).astype(np.int8)


@inline
def _sum_of_bytes(word: int) -> int:
    return shift_right(word * EACH_BYTE, 56)


@inline
def _rows(towers: int) -> int:
    return _sum_of_bytes((towers >> 3) & 7 * EACH_BYTE)


@inline
def quick_features(choices: int, own_threats: int, rival_threats: int, rows: int) -> QuickFeatures:
    logarithm = int64(_EIGHTHS_OF_LOG2[index(choices)])
    return QuickFeatures(logarithm, 8 * own_threats, 8 * rival_threats, -8 * rows)


@inline
def measure(board: Board) -> tuple[int, Features]:
    """The mover's number of safe moves, which is exact, and its features, which need not be."""
    view = rivals_view(board)
    rival_threats, safe = threats(board.rival, board.rival_ranks, view)
    own_threats, rival_safe = threats(board.own, board.own_ranks, board.occupied)
    choices = slides(board, board.forced) & safe | push_target(board, board.forced)
    own_slides = all_slides(board.own, board.own_ranks, board.occupied)
    rival_slides = all_slides(board.rival, board.rival_ranks, view)
    own_safe, replies = own_slides & safe, rival_slides & rival_safe

    # A colour is stuck if its tower has no safe move, and cramped if it has at most one.
    blocking = choices & squares_giving(where_zero(rival_slides, -1, 0))
    sticking = choices & squares_giving(where_zero(replies, -1, 0))
    cramping = choices & squares_giving(where_zero(replies & (replies - 1), -1, 0))
    count = count_bits(choices)
    return count, Features(
        int64(8),
        int64(_EIGHTHS_OF_LOG2[index(count)]),
        8 * (count == 1),
        8 * (sticking != blocking),
        8 * (blocking != 0),
        8 * (cramping != sticking),
        8 * own_threats,
        8 * rival_threats,
        _sum_of_bytes(count_each(own_safe)),
        _sum_of_bytes(count_each(replies)),
        4 * count_bits(zero_lanes(own_safe)),
        4 * count_bits(zero_lanes(replies)),
        2 * _rows(board.own),
        2 * _rows(board.rival),
    )
