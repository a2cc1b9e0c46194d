"""The features that Kamisado's evaluation weighs, and the inputs of a trained network."""

import numpy as np

from plyworks_engine.games.kamisado.kernel.attacks import (
    all_slides,
    rivals_view,
    squares_giving,
    threats,
)
from plyworks_engine.games.kamisado.kernel.rules import (
    EACH_BYTE,
    STATES,
    byte_of,
    push_target,
    slides,
)
from plyworks_engine.games.kamisado.kernel.states import FREE_CHOICE, Board, board_of
from plyworks_engine.games.kamisado.kernel.weights import Features, QuickFeatures
from plyworks_engine.kernel import (
    Pointer,
    State,
    count_bits,
    count_each,
    hooks,
    implements,
    index,
    inline,
    int64,
    select,
    shift_right,
    where_zero,
    zero_lanes,
)

_EIGHTHS_OF_LOG2 = np.round(8 * np.log2(np.maximum(np.arange(32), 1))).astype(np.int8)

# Where each kind of input starts. `Kamisado.inputs` counts them.
# Squares are in the view of the tower's own seat.
_FORCED = 0  # [square], or 64 for a free choice.
_TOWERS = _FORCED + 65  # [is the rival's][colour][square]
_FEATURES = _TOWERS + 2 * 8 * 64  # [feature][its value / 2, up to 63]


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


@implements(hooks.list_inputs, *STATES)
def list_inputs(state: State, seat: int, found: Pointer) -> int:
    board = board_of(state)
    found[0] = _FORCED + select(
        board.flags & FREE_CHOICE != 0, 64, byte_of(board.own, board.forced)
    )
    for colour in range(8):
        found[1 + colour] = _TOWERS + 64 * colour + byte_of(board.own, colour)
        found[9 + colour] = _TOWERS + 64 * (8 + colour) + byte_of(board.rival, colour)
    features = measure(board)[1]
    for number in range(len(features)):
        found[17 + number] = _FEATURES + 64 * number + min(features[number] >> 1, 63)
    return 17 + len(features)
