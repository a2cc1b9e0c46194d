"""The material estimate that the NNUE corrects, draw scores, and bounds from counting pieces."""

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.rules import legal_move_count
from plyworks_engine.games.specdescent.kernel.state import (
    SLOTS,
    DescentState,
    block_of,
    byte_at,
    living_slots,
    occupied,
    occupied_by,
    owner,
    parameter,
    pieces_left,
    seats_left,
)
from plyworks_engine.games.specdescent.kernel.targets import mover_slots, targets
from plyworks_engine.games.specdescent.parameters import DRAW_AVERSION, PARANOIA
from plyworks_engine.kernel import DRAW_OF_THREE, count_bits, hooks, implements, inline, select

_FADING_PLIES = 32  # Over this many plies before the no-capture limit, a lead fades to nothing.


@implements(hooks.seats_left, DescentState)
def count_seats(state: DescentState) -> int:
    return 2 if state.army_size == 3 else seats_left(state)


@implements(hooks.evaluate, DescentState)
def evaluate(state: DescentState, seat: int) -> int:
    own = others = 0
    for slot in range(SLOTS):
        worth = block_of(state, slot, 1)[tables.WORTH] >> 2
        worth = select(byte_at(state.places, slot) == tables.GONE, 0, worth)
        own += select(owner(state, slot) == seat, worth, 0)
        others += select(owner(state, slot) == seat, 0, worth)
    return DRAW_OF_THREE + own - (others >> 1) if count_seats(state) == 3 else own - others


@implements(hooks.draw_score, DescentState)
def draw_score(state: DescentState) -> int:
    return DRAW_OF_THREE - parameter(state, DRAW_AVERSION) if count_seats(state) == 3 else 0


@implements(hooks.paranoia, DescentState)
def paranoia(state: DescentState) -> int:
    return parameter(state, PARANOIA) if count_seats(state) == 3 else hooks.WHOLE


@implements(hooks.temper, DescentState)
def temper(state: DescentState, estimate: int) -> int:
    if state.plies_left >= _FADING_PLIES:
        return estimate
    lead = estimate - draw_score(state)
    size = abs(lead) * state.plies_left // _FADING_PLIES
    return draw_score(state) + select(lead > 0, size, -size)  # Rounds both sides alike.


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
