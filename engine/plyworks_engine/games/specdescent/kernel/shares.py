"""The estimate while three seats are left: one seat's lead over the other two together."""

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import (
    SLOTS,
    DescentState,
    bit_of,
    block_of,
    byte_at,
    owner,
    super_mask,
    trail_of,
)
from plyworks_engine.games.specdescent.kernel.targets import span
from plyworks_engine.games.specdescent.kernel.threats import attacks_of, attacks_on
from plyworks_engine.games.specdescent.kernel.worth import MOST_SAFE_MOVES
from plyworks_engine.kernel import compiled, count_bits, select

# The score is the lead as a share of all that is in play. So a seat avoids trades, from which
# the third seat would gain. It stays within ±_SCALE.
_SCALE = 3_000
_CUSHION = 500  # Added to what is in play, so that a small edge between last pieces stays small.


@compiled
def share_of_three(state: DescentState, seat: int) -> int:
    own_attacks, other_attacks = attacks_of(state, seat), attacks_on(state, seat)
    own = others = at_stake = savable = 0
    for slot in range(SLOTS):
        holder, place = owner(state, slot), byte_at(state.places, slot)
        block = block_of(state, slot, holder)
        danger = select(holder == seat, other_attacks, own_attacks)
        plain = span(block, place, tables.PLAIN) & ~trail_of(state, holder)
        by_super = span(block, place, tables.SUPER) & super_mask(state, holder)
        safe_moves = min(count_bits((plain | by_super) & ~danger), MOST_SAFE_MOVES)
        off_board = tables.WORTH_IN_HAND + place - tables.HAND
        worth = block[select(place < tables.HAND, tables.WORTHS + safe_moves, off_board)]
        own += select(holder == seat, worth, 0)
        others += select(holder == seat, 0, worth)

        # What the mover can capture is left to the search. Here is what it stands to lose.
        if bit_of(state, place) & select(holder == state.seat, danger, 0):
            cover = own_attacks if holder == seat else other_attacks
            stake = worth >> 2 if cover & bit_of(state, place) else worth - (worth >> 2)
            at_stake += stake
            if safe_moves:
                savable = max(savable, stake)

    # One move saves one piece, at a small cost.
    loss = at_stake - savable + (savable >> 4)
    own -= select(state.seat == seat, loss, 0)
    others -= select(state.seat == seat, 0, loss)
    return _SCALE * (own - others) // (own + others + _CUSHION)
