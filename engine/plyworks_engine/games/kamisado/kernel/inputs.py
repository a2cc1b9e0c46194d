"""What a trained network is told of a position. `Kamisado.inputs` counts them."""

from plyworks_engine.games.kamisado.kernel.features import measure
from plyworks_engine.games.kamisado.kernel.rules import STATES, byte_of
from plyworks_engine.games.kamisado.kernel.states import FREE_CHOICE, board_of
from plyworks_engine.kernel import Pointer, State, hooks, implements, select

# Where each part starts. Squares are in the view of the tower's own seat.
_FORCED = 0  # [square], or 64 for a free choice.
_TOWERS = _FORCED + 65  # [is the rival's][colour][square]
_FEATURES = _TOWERS + 2 * 8 * 64  # [feature][its value / 2, up to 63]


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
