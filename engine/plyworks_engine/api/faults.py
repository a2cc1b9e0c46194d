"""Games that end because their library has failed on a move.

Such a game is scored as a draw. But its rules might have let either seat win, so a search takes
that draw only as an estimate.
"""

from plyworks_engine.api.game import Position

LIBRARY_FAULT = "library fault"  # An outcome's reason.


def is_broken_off(position: Position) -> bool:
    return (outcome := position.outcome) is not None and outcome.reason == LIBRARY_FAULT
