"""The squares that a seat attacks, for estimates and for ordering moves.

Lines are taken to be unblocked. On so empty a board that is seldom wrong and much cheaper, and it
rightly counts the squares behind a fleeing piece as attacked. Real captures are searched.
"""

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import (
    DescentState,
    block_of,
    byte_at,
    super_mask,
)
from plyworks_engine.games.specdescent.kernel.targets import seat_slots, span
from plyworks_engine.kernel import inline, select


@inline
def attacks_of(state: DescentState, seat: int) -> int:
    plain = by_super = 0
    for slot in seat_slots(state, seat):
        block, place = block_of(state, slot, seat), byte_at(state.places, slot)
        plain |= span(block, place, tables.PLAIN)
        by_super |= span(block, place, tables.SUPER)
    return plain | by_super & super_mask(state, seat)


@inline
def attacks_on(state: DescentState, seat: int) -> int:
    """The squares that all the other seats attack."""
    if state.army_size == 3:
        return attacks_of(state, 3 - seat)
    return attacks_of(state, select(seat == 1, 2, 1)) | attacks_of(state, select(seat == 3, 2, 3))
