"""What the network is told of a position between two seats: the numbers of some of its rows.

Each piece gives rows for its square, its moves, its danger and the room that its trail leaves it,
and each pair of rival pieces gives one. Lines are taken to be unblocked, as in `threats.py`.
"""

from plyworks_engine.games.specdescent.kernel import rows, tables
from plyworks_engine.games.specdescent.kernel.state import (
    DescentState,
    bit_of,
    block_of,
    byte_at,
    pieces_left,
    super_mask,
    trail_of,
)
from plyworks_engine.games.specdescent.kernel.targets import seat_slots, span
from plyworks_engine.games.specdescent.kernel.threats import attacks_of
from plyworks_engine.kernel import Pointer, count_bits, inline, int64, select, words_at

MOST_FEATURES = 1 + 6 * 4 + 3 * 3


@inline
def list_features(state: DescentState, rival: int, found: Pointer) -> int:
    """Writes the rows, of which the first is the count of each side's pieces. Returns how many."""
    seat = state.seat
    own_attacks, rival_attacks = attacks_of(state, seat), attacks_of(state, rival)
    found[0] = rows.ARMIES + 3 * (pieces_left(state, seat) - 1) + pieces_left(state, rival) - 1
    count = _add_pieces(state, seat, own_attacks, rival_attacks, found, int64(1))
    count = _add_pieces(state, rival, rival_attacks, own_attacks, found, count)
    return _add_pairs(state, rival, found, count)


@inline
def _add_pieces(
    state: DescentState, seat: int, cover: int, danger: int, found: Pointer, count: int
) -> int:
    untrodden, may_use_super = ~trail_of(state, seat), super_mask(state, seat)
    has_supers = byte_at(state.rations, seat - 1) != 0
    for slot in seat_slots(state, seat):
        place = byte_at(state.places, slot)
        if place == tables.GONE:
            continue
        block = block_of(state, slot, seat)
        first = rows.PIECES + (2 * block[tables.MODEL] + (seat != state.seat)) * rows.PER_PIECE
        level = select(has_supers, block[tables.MODEL_LEVEL], 0)
        room = count_bits(block[tables.TWO_MOVES + place] & untrodden)
        found[count] = first + rows.ROOM + min(room, 6 + (room >> 2))
        if place == tables.HAND:
            found[count + 1] = first + rows.HAND + level
            count += 2
            continue
        moves = span(block, place, tables.PLAIN) & untrodden
        safe = min(count_bits(moves & ~danger), rows.SAFE_MOVES - 1)
        unsafe = min(count_bits(moves & danger), 2)
        escapes = min(count_bits(span(block, place, tables.SUPER) & may_use_super & ~danger), 2)
        peril = 2 * (danger >> place & 1) + (cover >> place & 1)
        found[count + 1] = first + rows.SQUARE + block[tables.SQUARE_CLASSES + place]
        found[count + 2] = first + rows.MOVES + 3 * safe + unsafe
        found[count + 3] = first + rows.PERIL + 4 * (3 * level + escapes) + peril
        count += 4
    return count


@inline
def _add_pairs(state: DescentState, rival: int, found: Pointer, count: int) -> int:
    for slot in seat_slots(state, state.seat):
        place = byte_at(state.places, slot)
        if place == tables.GONE:
            continue
        block = block_of(state, slot, state.seat)
        reach = span(block, place, tables.PLAIN)
        for other_slot in seat_slots(state, rival):
            other_place = byte_at(state.places, other_slot)
            other = block_of(state, other_slot, rival)
            attacks = reach & bit_of(state, other_place) != 0
            is_attacked = span(other, other_place, tables.PLAIN) & bit_of(state, place) != 0
            pair = block[tables.MODEL] * rows.MODELS + other[tables.MODEL]
            spacing = words_at(state.tables)[tables.SPACINGS + place * tables.PLACES + other_place]
            found[count] = (
                rows.PAIRS + 4 * (pair * rows.SPACINGS + spacing) + 2 * attacks + is_attacked
            )
            count += other_place != tables.GONE
    return count
