"""The estimate of a position: the network's between two seats, and a share among three."""

from plyworks_engine.games.specdescent.kernel import network, tables
from plyworks_engine.games.specdescent.kernel.features import list_features
from plyworks_engine.games.specdescent.kernel.shares import share_of_three
from plyworks_engine.games.specdescent.kernel.state import (
    SLOTS,
    DescentState,
    block_of,
    byte_at,
    first_slot,
    living_slots,
    owner,
    seats_left,
    slots_of,
)
from plyworks_engine.kernel import compiled, hooks, implements, inline, select, words_at

MOST = 3_000  # No estimate is greater.
_FADING_PLIES = 32  # Over this many plies before the no-capture limit, a lead fades to nothing.


@implements(hooks.evaluate, DescentState)
def evaluate(state: DescentState, seat: int) -> int:
    return _estimate(state, seat)


@compiled
def _estimate(state: DescentState, seat: int) -> int:
    if state.army_size == 2 and seats_left(state) == 3:
        score = share_of_three(state, seat)
    else:
        score = select(seat == state.seat, 1, -1) * _movers_lead(state)
    size = min(abs(score), MOST) * min(state.plies_left, _FADING_PLIES) // _FADING_PLIES
    return select(score > 0, size, -size)  # Rounds both sides alike.


@inline
def _movers_lead(state: DescentState) -> int:
    words, found = words_at(state.tables), network.scratch()
    rival = owner(state, first_slot(living_slots(state) & ~slots_of(state, state.seat)))
    lead = network.respond(words[tables.NETWORK], found, list_features(state, rival, found))
    return lead + _surplus(state) if words[tables.HAS_SURPLUS] else lead


@inline
def _surplus(state: DescentState) -> int:
    """What the network misses by taking each piece for the standard one that is most like it."""
    lead = 0
    for slot in range(SLOTS):
        if byte_at(state.places, slot) != tables.GONE:
            holder = owner(state, slot)
            surplus = block_of(state, slot, holder)[tables.SURPLUS]
            lead += select(holder == state.seat, surplus, -surplus)
    return lead
