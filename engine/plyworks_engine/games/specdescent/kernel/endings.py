"""Why a game has ended, in the referee's words."""

from plyworks_engine.games.specdescent.kernel.state import DescentState, seats_left
from plyworks_engine.kernel import game_hooks, implements, select

REASONS = ("last seat left", "no-capture limit", "stalemate")


@implements(game_hooks.reason, DescentState)
def reason(state: DescentState) -> int:
    return select(seats_left(state) == 1, 0, select(state.plies_left <= 0, 1, 2))
