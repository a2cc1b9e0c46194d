"""What the network is told of a position. `rows.py` numbers it.

Lines are taken to be unblocked, as in `threats.py`. A seat's rivals are all the other seats.
"""

from plyworks_engine.games.specdescent import rows
from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import (
    DescentState,
    bit_of,
    block_of,
    byte_at,
    first_slot,
    living_slots,
    owner,
    pieces_left,
    seats_left,
    slots_of,
    super_mask,
    trail_of,
)
from plyworks_engine.games.specdescent.kernel.targets import span
from plyworks_engine.kernel import (
    MOST_INPUTS,
    Pointer,
    advance,
    count_bits,
    hooks,
    implements,
    inline,
    int64,
    select,
    union_of,
    words_at,
)

# Bitboards to work with. The first are by seat, from 1, and the others by slot.
_ATTACKS, _THREATS, _REGIONS, _TARGETS, _FORKS = range(0, 20, 4)
_SAFE, _ROOM, _POSTS = range(20, 38, 6)


@implements(hooks.list_inputs, DescentState)
def list_inputs(state: DescentState, seat: int, found: Pointer) -> int:
    work, living = advance(found, MOST_INPUTS), living_slots(state)
    for number in range(_SAFE):
        work[number] = 0
    rest = living
    while rest:
        slot, rest = first_slot(rest), rest & rest - 1
        holder, place = owner(state, slot), byte_at(state.places, slot)
        block = block_of(state, slot, holder)
        by_super = span(block, place, tables.SUPER) & super_mask(state, holder)
        work[_ATTACKS + holder] |= span(block, place, tables.PLAIN) | by_super

    found[0] = _armies(state, seat)
    count, rest = int64(1), living
    while rest:
        slot, rest = first_slot(rest), rest & rest - 1
        count = _add_freedom(state, seat, slot, work, found, count)
    rest = living
    while rest:
        slot, rest = first_slot(rest), rest & rest - 1
        count = _add_pressure(state, seat, slot, work, found, count)
    count = _add_pairs(state, seat, work, found, count)
    for holder in range(1, tables.SEATS + 1):
        if living & slots_of(state, holder):
            count = _add_seat(state, seat, holder, work, found, count)
    return count


@inline
def _size(squares: int) -> int:
    count = count_bits(squares)
    return min(count, 6 + (count >> 2))


@inline
def _of_rivals(by_seat: Pointer, seat: int) -> int:
    return by_seat[select(seat == 1, 2, 1)] | by_seat[select(seat == 3, 2, 3)]


@inline
def _seats_after(first: int, seat: int) -> int:
    return seat - first + select(seat < first, 3, 0)


@inline
def _armies(state: DescentState, seat: int) -> int:
    own = pieces_left(state, seat)
    rivals = count_bits(living_slots(state)) - own
    if state.army_size == 3 or seats_left(state) == 2:
        return rows.TWO_ARMIES + 3 * (own - 1) + rivals - 1
    following = pieces_left(state, select(seat == 3, 1, seat + 1))
    return rows.THREE_ARMIES + 4 * (own - 1) + 2 * (following - 1) + rivals - following - 1


@inline
def _add_freedom(
    state: DescentState, seat: int, slot: int, work: Pointer, found: Pointer, count: int
) -> int:
    """What the piece is, and where its trail and the rivals let it go."""
    holder, place = owner(state, slot), byte_at(state.places, slot)
    block = block_of(state, slot, holder)
    first = block[tables.PIECE_ROWS] + select(holder == seat, 0, rows.PER_PIECE)
    free, danger = ~trail_of(state, holder), _of_rivals(advance(work, _ATTACKS), holder)
    level = select(byte_at(state.rations, holder - 1) != 0, block[tables.LEVEL], 0)
    found[count] = first + rows.SUPER + 2 * level + (place == tables.HAND)
    work[_POSTS + slot] = 0
    if place == tables.HAND:
        work[_SAFE + slot] = ~danger
        work[_REGIONS + holder] |= free
        work[_TARGETS + holder] = -1
        return count + 1

    steps = advance(block, tables.STEPS)
    moves = steps[place] & free
    safe = work[_SAFE + slot] = moves & ~danger
    threats = union_of(steps, safe)
    room = work[_ROOM + slot] = moves | union_of(steps, moves) & free
    region = room | union_of(steps, room) & free
    region |= union_of(steps, region) & free
    work[_THREATS + holder] |= threats
    work[_REGIONS + holder] |= region
    work[_TARGETS + holder] |= moves

    supers = span(block, place, tables.SUPER) & super_mask(state, holder)
    escapes = select(supers != 0, 1 + min(count_bits(supers & ~danger), 2), 0)
    peril = 2 * (danger >> place & 1) + (work[_ATTACKS + holder] >> place & 1)
    safe_moves = min(count_bits(safe), rows.SAFE_MOVES - 1)
    found[count + 1] = first + rows.SQUARE + block[tables.SQUARE_CLASSES + place]
    found[count + 2] = first + rows.ROOM + _size(room)
    found[count + 3] = first + rows.REGION + _size(region)
    found[count + 4] = first + rows.SAFE_ROOM + _size(safe | threats & free & ~danger)
    found[count + 5] = first + rows.MOVES + 3 * safe_moves + min(count_bits(moves & danger), 2)
    found[count + 6] = first + rows.PERIL + 4 * escapes + peril
    return count + 7


@inline
def _add_pressure(
    state: DescentState, seat: int, slot: int, work: Pointer, found: Pointer, count: int
) -> int:
    """What the rivals can do to the piece after their next move, and later."""
    holder, place = owner(state, slot), byte_at(state.places, slot)
    first = block_of(state, slot, holder)[tables.PIECE_ROWS]
    first += select(holder == seat, 0, rows.PER_PIECE)
    if found[0] >= rows.THREE_ARMIES:
        danger = _of_rivals(advance(work, _ATTACKS), holder)
        peril = 2 * (danger >> (place & 63) & 1) + (work[_ATTACKS + holder] >> (place & 63) & 1)
        turn = 3 * _seats_after(seat, holder) + _seats_after(state.seat, holder)
        found[count] = first + rows.TURN + 5 * turn + select(place == tables.HAND, 4, peril)
        count += 1
    if place == tables.HAND:
        return count
    threats, safe = _of_rivals(advance(work, _THREATS), holder), work[_SAFE + slot]
    calm, room = min(count_bits(safe & ~threats), 3), work[_ROOM + slot] | 1 << place
    pressure = 16 * (threats >> place & 1) + 4 * min(count_bits(safe), 3) + calm
    found[count] = first + rows.PRESSURE + pressure
    hunted = _of_rivals(advance(work, _REGIONS), holder)
    found[count + 1] = first + rows.SHELTER + _size(room & ~hunted)
    return count + 2


@inline
def _add_pairs(state: DescentState, seat: int, work: Pointer, found: Pointer, count: int) -> int:
    living = living_slots(state)
    own = living & slots_of(state, seat)
    rivals = living ^ own
    while own:
        slot, own = first_slot(own), own & own - 1
        block, place = block_of(state, slot, seat), byte_at(state.places, slot)
        spacings = advance(words_at(state.tables), tables.SPACINGS + place * tables.PLACES)
        rest = rivals
        while rest:
            other_slot, rest = first_slot(rest), rest & rest - 1
            holder, other_place = owner(state, other_slot), byte_at(state.places, other_slot)
            other = block_of(state, other_slot, holder)
            there = _approach(state, block, seat, slot, place, other_place, work)
            back = _approach(state, other, holder, other_slot, other_place, place, work)
            relation = rows.APPROACHES * (rows.APPROACHES * spacings[other_place] + there) + back
            found[count] = block[tables.PAIR_ROWS] + other[tables.PAIR_COLUMN] + relation
            count += 1
    return count


@inline
def _approach(
    state: DescentState, block: Pointer, seat: int, slot: int, place: int, prey: int, work: Pointer
) -> int:
    """It also notes the squares from which the piece would attack two."""
    origins = block[tables.ORIGINS + prey]
    posts = origins & work[_SAFE + slot]
    work[_FORKS + seat] |= posts & work[_POSTS + slot]
    work[_POSTS + slot] |= posts
    return select(origins & bit_of(state, place) != 0, 2, int64(posts != 0))


@inline
def _add_seat(
    state: DescentState, seat: int, holder: int, work: Pointer, found: Pointer, count: int
) -> int:
    first = rows.SEATS + select(holder == seat, 0, rows.PER_SEAT)
    choice = 2 * min(count_bits(work[_TARGETS + holder]), 7) + (work[_FORKS + holder] != 0)
    found[count] = first + rows.FREE + (count_bits(~trail_of(state, holder)) >> 1)
    found[count + 1] = first + rows.REACH + _size(work[_REGIONS + holder])
    found[count + 2] = first + rows.CHOICE + choice
    found[count + 3] = first + rows.RATION + byte_at(state.rations, holder - 1)
    return count + 3 + (state.army_size == 2)
