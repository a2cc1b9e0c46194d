"""What counting the pieces tells the exact and proof searches."""

from plyworks_engine.games.specdescent.kernel.rules import legal_move_count
from plyworks_engine.games.specdescent.kernel.state import (
    DescentState,
    living_slots,
    occupied,
    occupied_by,
    pieces_left,
    seats_left,
)
from plyworks_engine.games.specdescent.kernel.targets import mover_slots, targets
from plyworks_engine.kernel import count_bits, hooks, implements, inline


@inline
def _can_capture(state: DescentState) -> bool:
    own = occupied_by(state, state.seat)
    rivals = occupied(state) ^ own
    squares = 0
    for slot in mover_slots(state):
        plain, by_super = targets(state, slot, own, rivals)
        squares |= plain | by_super
    return squares & rivals != 0


@implements(hooks.settle, DescentState)
def settle(state: DescentState, attacking: bool, depth: int) -> int:
    """Between two seats, a win takes one of the attacker's moves for each piece of the defender."""
    if seats_left(state) == 3:  # Any seat's move may capture, and the teams are not known here.
        return hooks.UNSETTLED
    own = pieces_left(state, state.seat)
    if attacking:
        rivals = count_bits(living_slots(state)) - own
        soonest = 2 * rivals - 1 if _can_capture(state) else 2 * rivals + 1
    else:
        soonest = 2 * own
    return soonest if soonest == 1 or soonest > depth else hooks.UNSETTLED


@implements(hooks.first_numbers, DescentState)
def first_numbers(state: DescentState, attacking: bool) -> tuple[int, int]:
    """A win needs one good move, and a loss needs all of them refuted."""
    return 1, legal_move_count(state)
