"""The NNUE's inputs for a position. `rows.py` numbers them.

Lines are taken to be unblocked, as in `attacks_of`. A seat's rivals are all the other seats.
The seats' inputs come first, and then a group for each piece.
"""

from plyworks_engine.games.specdescent import rows
from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import (
    SLOTS,
    DescentState,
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
    OWN_GROUP,
    RIVAL_GROUP,
    Pointer,
    advance,
    count_bits,
    hooks,
    implements,
    inline,
    int64,
    select,
    words_at,
)

# Words to work with, nearly all bitboards. The first are by seat, from 1, and the others by slot.
_ATTACKS, _THREATS, _REGIONS, _TARGETS, _STALLS, _SUPERS = range(0, 24, 4)
_SAFE, _SAFE_ROOM, _GAP = 24, 30, 36  # The gap in a group is for what must wait for all the pieces.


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
        work[_SUPERS + holder] |= by_super

    found[0] = _armies(state, seat)
    count, rest = 1 + seats_left(state) * (4 + (state.army_size == 2)), living
    while rest:
        slot, rest = first_slot(rest), rest & rest - 1
        count = _add_freedom(state, seat, slot, work, found, count)
    rest = living
    while rest:
        slot, rest = first_slot(rest), rest & rest - 1
        _add_pressure(state, seat, slot, work, found, work[_GAP + slot])
    loose = int64(1)
    for holder in range(1, tables.SEATS + 1):
        if living & slots_of(state, holder):
            loose = _add_seat(state, seat, holder, work, found, loose)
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
    fan = advance(words_at(state.tables), block[tables.FAN])
    ends, straits = ends_and_straits(fan, free)
    found[count] = select(holder == seat, OWN_GROUP, RIVAL_GROUP)
    found[count + 1] = first + rows.ARMIES + found[0]
    found[count + 2] = first + rows.SUPER + 2 * level + (place == tables.HAND)
    work[_GAP + slot] = count + 3
    count += 3 + (found[0] >= rows.THREE_ARMIES)
    if place == tables.HAND:
        found[count] = first + rows.EXITS + _exits(free & ~danger, 0, ends, straits)
        found[count + 1] = first + rows.POSTS + _posts(state, block, holder, 0, ~danger)
        work[_REGIONS + holder] |= free
        work[_TARGETS + holder] = -1
        work[_STALLS + holder] += rows.DISTANCES - 1
        return count + 2

    moves = block[tables.STEPS + place] & free
    safe = work[_SAFE + slot] = moves & ~danger
    threats = onward(fan, safe)
    room = moves | onward(fan, moves) & free
    region = room | onward(fan, room) & free
    region |= onward(fan, region) & free
    work[_THREATS + holder] |= threats
    work[_REGIONS + holder] |= region
    work[_TARGETS + holder] |= moves

    supers = span(block, place, tables.SUPER) & super_mask(state, holder)
    escapes = select(supers != 0, 1 + min(count_bits(supers & ~danger), 2), 0)
    peril = 2 * (danger >> place & 1) + (work[_ATTACKS + holder] >> place & 1)
    safe_room = work[_SAFE_ROOM + slot] = safe | threats & free & ~danger
    safe_moves = min(count_bits(safe), rows.SAFE_MOVES - 1)
    found[count + 2] = first + rows.ROOM + _size(room)
    found[count + 3] = first + rows.REGION + _size(region)
    found[count + 4] = first + rows.SAFE_ROOM + _size(safe_room)
    found[count + 5] = first + rows.MOVES + 3 * safe_moves + min(count_bits(moves & danger), 2)
    found[count + 6] = first + rows.PERIL + 16 * min(safe_moves, 2) + 4 * escapes + peril

    to_end = _distance(ends, moves, room, region)
    work[_STALLS + holder] += to_end
    distances = rows.DISTANCES * to_end + _distance(straits, moves, room, region)
    found[count + 7] = first + rows.ENDS + distances
    found[count + 8] = first + rows.EXITS + _exits(safe, safe_room, ends, straits)
    found[count + 9] = first + rows.POSTS + _posts(state, block, holder, 1 << place, safe)
    found[count + 10] = first + rows.SQUARE + block[tables.SQUARE_CLASSES + place]
    found[count + 11] = first + rows.SUPER_ROOM + _size(supers & ~danger)
    return count + 12


@inline
def _exits(safe: int, safe_room: int, ends: int, straits: int) -> int:
    near = 3 * min(count_bits(safe & ends), 2) + min(count_bits(safe & straits), 2)
    return 3 * near + min(count_bits(safe_room & straits), 2)


@inline
def _posts(state: DescentState, block: Pointer, holder: int, square: int, safe: int) -> int:
    once = twice = 0
    for slot in range(SLOTS):
        origins = block[tables.ORIGINS + byte_at(state.places, slot)]
        origins = select(owner(state, slot) == holder, 0, origins)
        once, twice = once | origins, twice | once & origins
    attacked = int64(once & square != 0) + int64(twice & square != 0)
    return 8 * attacked + 2 * min(count_bits(once & safe), 3) + (twice & safe != 0)


@inline
def _distance(goals: int, moves: int, room: int, region: int) -> int:
    missed = int64(goals & moves == 0) + int64(goals & room == 0) + int64(goals & region == 0)
    return select(moves == 0, 0, 1 + missed)


@inline
def _add_pressure(
    state: DescentState, seat: int, slot: int, work: Pointer, found: Pointer, count: int
) -> None:
    """What the rivals can do to the piece after their next move."""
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
        return
    threats, safe = _of_rivals(advance(work, _THREATS), holder), work[_SAFE + slot]
    calm = min(count_bits(safe & ~threats), 3)
    pressure = 16 * (threats >> place & 1) + 4 * min(count_bits(safe), 3) + calm
    found[count] = first + rows.PRESSURE + pressure
    found[count + 1] = first + rows.CALM_ROOM + _size(work[_SAFE_ROOM + slot] & ~threats)


@inline
def _add_seat(
    state: DescentState, seat: int, holder: int, work: Pointer, found: Pointer, count: int
) -> int:
    first = rows.SEATS + select(holder == seat, 0, rows.PER_SEAT)
    targets, danger = work[_TARGETS + holder], _of_rivals(advance(work, _ATTACKS), holder)
    choice = 4 * min(count_bits(targets), 7) + min(count_bits(targets & ~danger), 3)
    found[count] = first + rows.FREE + (count_bits(~trail_of(state, holder)) >> 1)
    found[count + 1] = first + rows.REACH + _size(work[_REGIONS + holder])
    found[count + 2] = first + rows.CHOICE + choice
    found[count + 3] = (
        first + rows.STALL + 2 * work[_STALLS + holder] + (work[_SUPERS + holder] != 0)
    )
    if state.army_size == 3:
        return count + 4
    found[count + 4] = first + rows.RATION + byte_at(state.rations, holder - 1)
    return count + 5


@inline
def onward(fan: Pointer, squares: int) -> int:
    """Where a piece's plain moves lead from any of the squares, by a table for each rank."""
    reached = 0
    for rank in range(8):
        reached |= fan[tables.ONWARD + 256 * rank + byte_at(squares, rank)]
    return reached


@inline
def ends_and_straits(fan: Pointer, free: int) -> tuple[int, int]:
    """The free squares from which the piece could move to no other, and to at most one."""
    once = twice = 0
    for rank in range(8):
        entry = tables.BACKWARD + 2 * (256 * rank + byte_at(free, rank))
        twice |= fan[entry + 1] | once & fan[entry]
        once |= fan[entry]
    return free & ~once, free & ~twice
