"""Which moves to search first.

Captures lead. A quiet move's rank is a weighted sum of its traits, in 1/256ths of the logarithm of
its odds of being best. Each standard piece has its own weights for plain moves, Supers and drops.
The likeliest quiet move has rank 0. The weights, in `ranks.npy`, are the maximum-likelihood fit of
a softmax to the quiet moves that self-play chose in 40,000 positions.
"""

from typing import NamedTuple

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.pruning import most_doubt
from plyworks_engine.games.specdescent.kernel.state import (
    SLOTS,
    SOURCE_SHIFT,
    SQUARE_MASK,
    SUPER_SOURCE,
    DescentState,
    bit_of,
    block_of,
    byte_at,
    first_slot,
    moving_slot,
    occupied,
    occupied_by,
    owner,
    parameter,
    rival_places,
    sized,
    slots_holding,
    trail_of,
)
from plyworks_engine.games.specdescent.kernel.targets import (
    attacks_on,
    drop_source,
    mover_slots,
    span,
    targets,
)
from plyworks_engine.games.specdescent.parameters import FEW_DROPS_DEPTH
from plyworks_engine.kernel import (
    LANES,
    MOVE_BITS,
    Lanes,
    Pointer,
    advance,
    compiled,
    count_bits,
    greatest,
    hooks,
    implements,
    inline,
    int64,
    lane_counts,
    lane_max,
    lane_min,
    lanes_of,
    load_lanes,
    lowest_bit,
    select,
    signed,
    spread_bytes,
    store_lanes,
    where_zero,
    words_at,
)

_CAPTURE = 20_000  # Above any quiet move, whatever its history.
_ARRIVALS = SLOTS * 64  # History counters. With one for each move, they fit in HISTORY_SLOTS.
_CENTRE = 0x00003C3C3C3C0000  # c3 to f6.

_RISING_DIAGONAL = signed(0x8040201008040201)
_FALLING_DIAGONAL = 0x0102040810204080


class Scene(NamedTuple):
    """The board as one of the mover's pieces sees it."""

    friends: int  # The mover's other pieces.
    rivals: int
    danger: int  # What the rivals attack.
    cover: int  # What the friends attack.
    room: int  # Neither trodden nor in danger.
    flights: int  # Where the rivals can go unharmed by the friends.


@inline
def _piece_rank(weights: Pointer, scene: Scene, origin: int, onward: int) -> int:
    """The part that all of a piece's moves share. `origin` is a bitboard, and empty in hand."""
    return (
        weights[0]
        + weights[1] * (origin & scene.danger & ~scene.cover != 0)
        + weights[2] * (origin & scene.danger & scene.cover != 0)
        + weights[3] * (scene.friends & scene.danger != 0)
        + weights[4] * min(count_bits(onward & scene.room), 3)
        + weights[5] * count_bits(onward & scene.room)
        + weights[6] * count_bits(onward & scene.rivals)
        + weights[7] * count_bits(onward & scene.flights)
        + weights[8] * (count_bits(scene.room) >> 3)
        + weights[9] * count_bits(scene.rivals)
    )


@inline
def _target_ranks(weights: Pointer, scene: Scene, ends: Lanes, onward: Lanes, share: int) -> Lanes:
    """`share` grows as the rivals' flight squares get fewer."""
    room, squares = lane_counts(onward & scene.room), 1 << ends
    return (
        where_zero(squares & scene.danger & ~scene.cover, 0, weights[10])
        + where_zero(squares & scene.danger & scene.cover, 0, weights[11])
        + lane_counts(onward & (scene.rivals & ~scene.danger)) * weights[12]
        + lane_counts(onward & (scene.rivals & scene.danger)) * weights[13]
        + lane_min(room, 3) * weights[14]
        + room * weights[15]
        + lane_counts(onward & scene.flights) * (weights[16] * share)
        + lane_counts(onward & (scene.friends & scene.danger)) * weights[17]
    )


@inline
def _next_eight(block: Pointer, squares: int) -> tuple[Lanes, Lanes, int]:
    """The lowest eight squares, where the piece goes on to from each, and the other squares.

    A lane for which no square is left has HAND.
    """
    ends = 0
    for lane in range(LANES):
        ends, squares = ends | lowest_bit(squares) << 8 * lane, squares & squares - 1
    onward = (
        span(block, byte_at(ends, 0), tables.PLAIN),
        span(block, byte_at(ends, 1), tables.PLAIN),
        span(block, byte_at(ends, 2), tables.PLAIN),
        span(block, byte_at(ends, 3), tables.PLAIN),
        span(block, byte_at(ends, 4), tables.PLAIN),
        span(block, byte_at(ends, 5), tables.PLAIN),
        span(block, byte_at(ends, 6), tables.PLAIN),
        span(block, byte_at(ends, 7), tables.PLAIN),
    )
    return spread_bytes(ends), lanes_of(onward), squares


@implements(hooks.list_tries, DescentState)
def list_tries(state: DescentState, moves: Pointer, depth: int) -> int:
    return _list_ranked(state, moves, int64(-1))


@implements(hooks.list_likely_tries, DescentState)
def list_likely_tries(state: DescentState, moves: Pointer, depth: int) -> int:
    """Near the horizon, a drop must be safe, and either attack a piece or be in the centre.

    Moves that are too doubtful to be tried are left out, since sorting them takes time.
    """
    count = _list_ranked(state, moves, select(depth <= parameter(state, FEW_DROPS_DEPTH), 0, -1))
    kept, least = int64(0), hooks.ranked(0, -most_doubt(state, depth))
    for place in range(count):
        entry = moves[kept] = moves[place]
        kept += entry >= least
    return kept


@compiled
def _list_ranked(state: DescentState, moves: Pointer, any_drop: int) -> int:
    """`any_drop` is the squares on which even an unlikely drop is listed."""
    if state.army_size == 3:
        return _rank_moves(sized(state, 3), moves, any_drop)
    return _rank_moves(sized(state, 2), moves, any_drop)


@inline
def _rank_moves(state: DescentState, moves: Pointer, any_drop: int) -> int:
    """It writes eight entries at a time, and so up to seven words beyond the list."""
    own, everyone = occupied_by(state, state.seat), occupied(state)
    rivals, danger, flights = everyone ^ own, attacks_on(state, state.seat), _flights(state)
    room = ~(trail_of(state, state.seat) | danger)
    open_squares = ~everyone & distinct_targets(state, everyone)
    count, tops = int64(0), spread_bytes(0) - _CAPTURE
    for slot in mover_slots(state):
        block, place = block_of(state, slot, state.seat), byte_at(state.places, slot)
        source = drop_source(state, slot)
        if place >= tables.HAND and not source:
            continue
        origin, cover = bit_of(state, place), _cover(state, slot)
        scene = Scene(own ^ origin, rivals, danger, cover, room, flights & ~cover)
        share = 32 // (count_bits(scene.flights) + 1) + 1
        if source:
            likely = (_CENTRE | _posts(state, block)) & ~danger
            squares, by_super, way = (likely | any_drop) & ~everyone, 0, tables.DROP
        else:
            squares, by_super = targets(state, slot, own, rivals)
            source, way = place, tables.PLAIN
        while squares | by_super:  # Its drops or plain moves, then its Supers.
            count = _append_captures(state, block, moves, count, source, squares & rivals)
            weights = advance(block, tables.RANKS + way * tables.TRAITS)
            shared = _piece_rank(weights, scene, origin, span(block, place, tables.PLAIN))
            squares &= open_squares
            first, count = count, count + count_bits(squares)
            for start in range(first, count, LANES):
                places, onward, squares = _next_eight(block, squares)
                ends = places & SQUARE_MASK
                ranks = _target_ranks(weights, scene, ends, onward, share) + shared
                store_lanes(moves, start, ranks << MOVE_BITS | ends | source << SOURCE_SHIFT)
                tops = lane_max(tops, where_zero(places & tables.HAND, ranks, tops))
            squares, by_super, source, way = by_super, 0, place + SUPER_SOURCE, tables.SUPER
    top = hooks.ranked(0, greatest(tops))
    for start in range(0, count, LANES):
        store_lanes(moves, start, load_lanes(moves, start) - top)
    return count


@inline
def _posts(state: DescentState, block: Pointer) -> int:
    """The squares from which the piece attacks a rival."""
    squares, places = 0, rival_places(state, state.seat)
    for number in range(SLOTS - state.army_size):
        squares |= block[tables.ORIGINS + byte_at(places, number)]
    return squares


@inline
def _cover(state: DescentState, moving: int) -> int:
    squares = 0
    for slot in mover_slots(state):
        reach = span(block_of(state, slot, state.seat), byte_at(state.places, slot), tables.PLAIN)
        squares |= select(slot == moving, 0, reach)
    return squares


@inline
def _flights(state: DescentState) -> int:
    squares = 0
    for slot in range(SLOTS):
        seat = owner(state, slot)
        reach = span(block_of(state, slot, seat), byte_at(state.places, slot), tables.PLAIN)
        squares |= select(seat == state.seat, 0, reach & ~trail_of(state, seat))
    return squares


@inline
def _append_captures(
    state: DescentState, block: Pointer, moves: Pointer, count: int, source: int, squares: int
) -> int:
    """The dearest victim goes first, taken by the cheapest piece, and without a Super."""
    cost = block[tables.WORTH] + (source >> SOURCE_SHIFT) * 100
    while squares:
        target = lowest_bit(squares)
        squares &= squares - 1
        victim = first_slot(slots_holding(state.places, target))
        gain = block_of(state, victim, owner(state, victim))[tables.WORTH]
        moves[count] = hooks.ranked(source << SOURCE_SHIFT | target, _CAPTURE + 8 * gain - cost)
        count += 1
    return count


@implements(hooks.list_captures, DescentState)
def list_captures(state: DescentState, moves: Pointer) -> int:
    own = occupied_by(state, state.seat)
    rivals = occupied(state) ^ own
    count = int64(0)
    for slot in mover_slots(state):
        block, origin = block_of(state, slot, state.seat), byte_at(state.places, slot)
        if (span(block, origin, tables.PLAIN) | span(block, origin, tables.SUPER)) & rivals:
            plain, by_super = targets(state, slot, own, rivals)
            count = _append_captures(state, block, moves, count, origin, plain & rivals)
            by_super &= rivals & ~plain
            count = _append_captures(state, block, moves, count, origin + SUPER_SOURCE, by_super)
    return count


@implements(hooks.history_slots, DescentState)
def history_slots(state: DescentState, move: int) -> tuple[int, int]:
    """One for this very move, and one for this piece reaching the square from anywhere."""
    return _ARRIVALS + move, moving_slot(state, move) << SOURCE_SHIFT | move & SQUARE_MASK


@inline
def distinct_targets(state: DescentState, everyone: int) -> int:
    """One square of each set that the position cannot tell apart. `everyone` is what is occupied.

    Only symmetries that leave each piece in place are used, so the board is empty or all its
    pieces stand on one long diagonal.
    """
    if everyone & ~_RISING_DIAGONAL and everyone & ~_FALLING_DIAGONAL:
        return -1
    return _lowest_images(state, everyone)


@compiled
def _lowest_images(state: DescentState, everyone: int) -> int:
    allowed = -1
    for slot in range(SLOTS):
        if byte_at(state.places, slot) != tables.GONE:
            allowed &= block_of(state, slot, owner(state, slot))[tables.OWN_SYMMETRIES]
    squares = -1
    for number in range(1, tables.SYMMETRY_COUNT):
        mirror = advance(words_at(state.tables), tables.MIRRORS + number * tables.MIRROR_WORDS)
        if (
            allowed >> number & 1
            and not everyone & ~mirror[tables.FIXED]
            and _maps_to_itself(mirror, state.trail_1)
            and _maps_to_itself(mirror, state.trail_2)
            and _maps_to_itself(mirror, state.trail_3)
        ):
            squares &= mirror[tables.NOT_LOWERED]
    return squares


@inline
def _maps_to_itself(mirror: Pointer, trail: int) -> bool:
    rest = trail
    while rest and trail >> mirror[lowest_bit(rest)] & 1:
        rest &= rest - 1
    return rest == 0
