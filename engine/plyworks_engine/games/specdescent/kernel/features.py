"""The NNUE's inputs for a position. `rows.py` numbers them.

Lines are taken to be unblocked, as in `attacks_of`. A seat's rivals are all the other seats.
The seats' inputs come first, and then a group for each piece. Each piece's bitboards are looked up
alone, and then all the pieces' facts are counted together, with a lane for each slot.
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
    rival_places,
    seats_left,
    sized,
    slots_of,
    super_mask,
    trail_of,
)
from plyworks_engine.games.specdescent.kernel.targets import attacks_of, seat_slots, span
from plyworks_engine.kernel import (
    LANES,
    MOST_INPUTS,
    OWN_GROUP,
    RIVAL_GROUP,
    Lanes,
    Pointer,
    advance,
    count_bits,
    hooks,
    implements,
    inline,
    int64,
    lane_counts,
    lane_min,
    lanes_of,
    load_lanes,
    select,
    spread_bytes,
    store_lanes,
    where_zero,
    words_at,
)

# Words to work with, nearly all bitboards. The first are by seat, from 1, and the others by slot.
_ATTACKS, _THREATS, _REGIONS, _TARGETS, _SUPERS = range(0, 20, 4)
_SEAT_WORDS = 3 * LANES
_MOVES, _NEXT, _ROOM, _REGION, _SUPER, _ENDS, _STRAITS, _POSTS, _FORKS = range(24, 96, LANES)
_FIRST_ROW, _FIRST_FACTS, _LAST_FACTS, _TO_END = range(96, 128, LANES)

# A group's inputs, of which a piece in hand has only the first five, and the last among three.
# A slot's facts are a byte for each. The first is left for the marker that begins the group.
_FIRST_PARTS = (
    0,
    rows.ARMIES,
    rows.SUPER,
    rows.EXITS,
    rows.POSTS,
    rows.SQUARE,
    rows.ROOM,
    rows.REGION,
)
_LAST_PARTS = (
    rows.SAFE_ROOM,
    rows.CALM_ROOM,
    rows.SUPER_ROOM,
    rows.MOVES,
    rows.PERIL,
    rows.PRESSURE,
    rows.ENDS,
    rows.TURN,
)
_IN_HAND, _ON_BOARD = 5, 15

_OWNERS_OF_THREES, _OWNERS_OF_TWOS = 0x020202010101, 0x030302020101


@implements(hooks.list_inputs, DescentState)
def list_inputs(state: DescentState, seat: int, found: Pointer) -> int:
    if state.army_size == 3:
        return _list_inputs(sized(state, 3), seat, found)
    return _list_inputs(sized(state, 2), seat, found)


@inline
def _list_inputs(state: DescentState, seat: int, found: Pointer) -> int:
    work, living = advance(found, MOST_INPUTS), living_slots(state)
    last_seat = SLOTS // state.army_size
    for start in range(0, _SEAT_WORDS, LANES):
        store_lanes(work, start, spread_bytes(0))
    for holder in range(1, last_seat + 1):
        work[_ATTACKS + holder] = attacks_of(state, holder)
    armies, rest = _armies(state, seat), living
    while rest:
        _look_up(state, seat, first_slot(rest), armies, work)
        rest &= rest - 1
    is_among_three = state.army_size == 2 and armies >= rows.THREE_ARMIES
    _count_facts(state, seat, work)

    found[0], count = armies, int64(1)
    for holder in range(1, last_seat + 1):
        if living & slots_of(state, holder):
            count = _add_seat(state, seat, holder, work, found, count)
    while living:
        slot, living = first_slot(living), living & living - 1
        first, last_facts = work[_FIRST_ROW + slot], work[_LAST_FACTS + slot]
        store_lanes(
            found, count, spread_bytes(work[_FIRST_FACTS + slot]) + lanes_of(_FIRST_PARTS) + first
        )
        store_lanes(found, count + LANES, spread_bytes(last_facts) + lanes_of(_LAST_PARTS) + first)
        found[count] = select(owner(state, slot) == seat, OWN_GROUP, RIVAL_GROUP)
        count += select(byte_at(state.places, slot) == tables.HAND, _IN_HAND, _ON_BOARD)
        if is_among_three:
            found[count] = first + rows.TURN + byte_at(last_facts, LANES - 1)
            count += 1
    return count


@inline
def _armies(state: DescentState, seat: int) -> int:
    own = pieces_left(state, seat)
    rivals = count_bits(living_slots(state)) - own
    if state.army_size == 3 or seats_left(state) == 2:
        return rows.TWO_ARMIES + 3 * (own - 1) + rivals - 1
    following = pieces_left(state, select(seat == 3, 1, seat + 1))
    return rows.THREE_ARMIES + 4 * (own - 1) + 2 * (following - 1) + rivals - following - 1


@inline
def _of_rivals(state: DescentState, by_seat: Pointer, seat: int) -> int:
    if state.army_size == 3:
        return by_seat[3 - seat]
    return by_seat[select(seat == 1, 2, 1)] | by_seat[select(seat == 3, 2, 3)]


@inline
def _look_up(state: DescentState, seat: int, slot: int, armies: int, work: Pointer) -> None:
    """What the piece is, and where its trail and the rivals let it go."""
    holder, place = owner(state, slot), byte_at(state.places, slot)
    block, own, free = block_of(state, slot, holder), advance(work, slot), ~trail_of(state, holder)
    own[_FIRST_ROW] = block[tables.PIECE_ROWS] + select(holder == seat, 0, rows.PER_PIECE)
    level = select(byte_at(state.rations, holder - 1) != 0, block[tables.LEVEL], 0)
    facts = armies << 8 | 2 * level + (place == tables.HAND) << 16
    own[_FIRST_FACTS] = facts | block[tables.SQUARE_CLASSES + (place & 63)] << 40
    fan = advance(words_at(state.tables), block[tables.FAN])
    own[_ENDS], own[_STRAITS] = ends_and_straits(fan, free)
    posts, forks, rivals = 0, 0, rival_places(state, holder)
    for number in range(SLOTS - state.army_size):
        origins = block[tables.ORIGINS + byte_at(rivals, number)]
        posts, forks = posts | origins, forks | posts & origins
    own[_POSTS], own[_FORKS] = posts, forks
    if place == tables.HAND:
        own[_MOVES], own[_NEXT] = -1, 0
        work[_REGIONS + holder] |= free
        work[_TARGETS + holder] = -1
        return

    moves = own[_MOVES] = block[tables.STEPS + place] & free
    danger = _of_rivals(state, advance(work, _ATTACKS), holder)
    threats = own[_NEXT] = onward(fan, moves & ~danger)
    room = own[_ROOM] = moves | onward(fan, moves) & free
    region = room | onward(fan, room) & free
    region = own[_REGION] = region | onward(fan, region) & free
    supers = own[_SUPER] = span(block, place, tables.SUPER) & super_mask(state, holder)
    work[_THREATS + holder] |= threats
    work[_REGIONS + holder] |= region
    work[_TARGETS + holder] |= moves
    work[_SUPERS + holder] |= supers


@inline
def _by_slot(state: DescentState, first: int, second: int, third: int) -> Lanes:
    """For each slot, what is given for its seat."""
    owners = spread_bytes(_OWNERS_OF_THREES if state.army_size == 3 else _OWNERS_OF_TWOS)
    return where_zero(owners ^ 3, third, where_zero(owners ^ 2, second, first))


@inline
def _rivals_by_slot(state: DescentState, by_seat: Pointer) -> Lanes:
    first, second = _of_rivals(state, by_seat, 1), _of_rivals(state, by_seat, 2)
    return _by_slot(state, first, second, by_seat[1] | by_seat[2])


@inline
def _up_to(squares: Lanes, most: int) -> Lanes:
    return lane_min(lane_counts(squares), most)


@inline
def _sizes(squares: Lanes) -> Lanes:
    counts = lane_counts(squares)
    return lane_min(counts, (counts >> 2) + 6)


@inline
def _distances(goals: Lanes, moves: Lanes, room: Lanes, region: Lanes) -> Lanes:
    beyond_a_move = where_zero(goals & room, where_zero(goals & region, 4, 3), 2)
    return where_zero(moves, 0, where_zero(goals & moves, beyond_a_move, 1))


@inline
def _seats_after(first: int, seat: int) -> int:
    return seat - first + select(seat < first, 3, 0)


@inline
def _turn(state: DescentState, seat: int, holder: int) -> int:
    return 3 * _seats_after(seat, holder) + _seats_after(state.seat, holder)


@inline
def _count_facts(state: DescentState, seat: int, work: Pointer) -> None:
    """Each lane is a slot. Those of captured pieces hold junk, as do facts that a hand lacks."""
    places, attacks = spread_bytes(state.places), advance(work, _ATTACKS)
    is_off_board = places & tables.HAND
    square = where_zero(is_off_board, 1 << (places & 63), 0)
    free = _by_slot(state, ~state.trail_1, ~state.trail_2, ~state.trail_3)
    danger, cover = (
        _rivals_by_slot(state, attacks),
        _by_slot(state, attacks[1], attacks[2], attacks[3]),
    )
    threats = _rivals_by_slot(state, advance(work, _THREATS))
    moves, supers = load_lanes(work, _MOVES), load_lanes(work, _SUPER)
    room, region = load_lanes(work, _ROOM), load_lanes(work, _REGION)
    ends, straits = load_lanes(work, _ENDS), load_lanes(work, _STRAITS)
    posts, forks = load_lanes(work, _POSTS), load_lanes(work, _FORKS)
    unharmed, calm = danger ^ -1, threats ^ -1
    safe = moves & unharmed
    safe_room = where_zero(is_off_board, safe | load_lanes(work, _NEXT) & free & unharmed, 0)
    safe_moves = lane_counts(safe)

    exits = (
        _up_to(safe & ends, 2) * 9 + _up_to(safe & straits, 2) * 3 + _up_to(safe_room & straits, 2)
    )
    attacked = where_zero(forks & square, where_zero(posts & square, 0, 8), 16)
    attacking = attacked + _up_to(posts & safe, 3) * 2 + _up_to(forks & safe, 1)
    facts = exits << 24 | attacking << 32 | _sizes(room) << 48 | _sizes(region) << 56
    store_lanes(work, _FIRST_FACTS, load_lanes(work, _FIRST_FACTS) | facts)

    mobility = lane_min(safe_moves, rows.SAFE_MOVES - 1) * 3 + _up_to(moves & danger, 2)
    exposure = where_zero(danger & square, 0, 2) + where_zero(cover & square, 0, 1)
    escapes = where_zero(supers, 0, _up_to(supers & unharmed, 2) + 1)
    peril = lane_min(safe_moves, 2) * 16 + escapes * 4 + exposure
    pressure = (
        where_zero(threats & square, 0, 16) + lane_min(safe_moves, 3) * 4 + _up_to(safe & calm, 3)
    )
    to_end = where_zero(is_off_board, _distances(ends, moves, room, region), rows.DISTANCES - 1)
    distances = to_end * rows.DISTANCES + _distances(straits, moves, room, region)
    facts = _sizes(safe_room) | _sizes(safe_room & calm) << 8 | _sizes(supers & unharmed) << 16
    facts = facts | mobility << 24 | peril << 32 | pressure << 40 | distances << 48
    if state.army_size == 2:
        turns = _by_slot(state, _turn(state, seat, 1), _turn(state, seat, 2), _turn(state, seat, 3))
        facts = facts | turns * 5 + where_zero(is_off_board, exposure, 4) << 56
    store_lanes(work, _LAST_FACTS, facts)
    store_lanes(work, _TO_END, where_zero(places ^ tables.GONE, 0, to_end))


@inline
def _add_seat(
    state: DescentState, seat: int, holder: int, work: Pointer, found: Pointer, count: int
) -> int:
    first = rows.SEATS + select(holder == seat, 0, rows.PER_SEAT)
    targets, danger = work[_TARGETS + holder], _of_rivals(state, advance(work, _ATTACKS), holder)
    choice = 4 * min(count_bits(targets), 7) + min(count_bits(targets & ~danger), 3)
    reach, stall = count_bits(work[_REGIONS + holder]), 0
    for slot in seat_slots(state, holder):
        stall += work[_TO_END + slot]
    found[count] = first + rows.FREE + (count_bits(~trail_of(state, holder)) >> 1)
    found[count + 1] = first + rows.REACH + min(reach, 6 + (reach >> 2))
    found[count + 2] = first + rows.CHOICE + choice
    found[count + 3] = first + rows.STALL + 2 * stall + (work[_SUPERS + holder] != 0)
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
