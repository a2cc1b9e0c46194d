"""The rules again, compiled. `position.py` is the statement of them to trust."""

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import (
    DROP_SOURCE,
    ONE_SUPER,
    SLOTS,
    SOURCE_SHIFT,
    SQUARE_MASK,
    SUPER_SOURCE,
    WAIT_MASK,
    DescentState,
    block_of,
    byte_at,
    first_slot,
    living_slots,
    moving_slot,
    occupied,
    occupied_by,
    owner,
    seats_left,
    slots_holding,
    slots_of,
    trail_of,
)
from plyworks_engine.games.specdescent.kernel.targets import (
    drop_source,
    mover_slots,
    routes_of,
    targets,
)
from plyworks_engine.games.specdescent.state import MOVES_BETWEEN_SUPERS, QUIET_MOVE_LIMIT
from plyworks_engine.kernel import (
    WIN,
    Pointer,
    compiled,
    count_bits,
    hooks,
    implements,
    inline,
    int64,
    lowest_bit,
    mix,
    select,
    words_at,
)


@implements(hooks.mover, DescentState)
def mover(state: DescentState) -> int:
    return state.seat


@implements(hooks.result, DescentState)
def result(state: DescentState, seat: int) -> int:
    living, own = living_slots(state), slots_of(state, seat)
    if not living & own:
        return -WIN
    if not living & ~own:
        return WIN
    if state.plies_left > 0 and (_has_obvious_move(state) or legal_move_count(state)):
        return hooks.ONGOING
    return 0


@inline
def _has_obvious_move(state: DescentState) -> bool:
    """A drop, or a leap off the trail. Nearly every position has one, and it is quick to see."""
    leaps = 0
    for slot in mover_slots(state):
        block = block_of(state, slot, state.seat)
        leaps |= routes_of(block, byte_at(state.places, slot), tables.PLAIN)[0]
    in_hand = slots_holding(state.places, tables.HAND) & slots_of(state, state.seat)
    return (leaps & ~trail_of(state, state.seat) | in_hand) != 0


@implements(hooks.key, DescentState)
def key(state: DescentState) -> int:
    pieces = words_at(state.tables)[tables.ROSTER_KEY]
    for slot in range(SLOTS):
        # A sum, because two identical pieces in hand would cancel out of an XOR.
        block = block_of(state, slot, owner(state, slot))
        pieces += block[tables.KEYS + byte_at(state.places, slot)]
    turn = state.rations << 24 | state.plies_left << 16 | state.army_size << 8 | state.seat
    return mix(mix(mix(pieces, turn), state.trail_1), mix(state.trail_2, state.trail_3))


@compiled
def legal_move_count(state: DescentState) -> int:
    own, everyone = occupied_by(state, state.seat), occupied(state)
    count = 0
    for slot in mover_slots(state):
        if drop_source(state, slot):
            count += count_bits(~everyone)
        else:
            plain, by_super = targets(state, slot, own, everyone ^ own)
            count += count_bits(plain) + count_bits(by_super)
    return count


@implements(hooks.count_moves, DescentState)
def count_moves(state: DescentState, moves: Pointer) -> int:
    return legal_move_count(state)


@inline
def _append(moves: Pointer, count: int, source: int, squares: int) -> int:
    while squares:
        moves[count] = source << SOURCE_SHIFT | lowest_bit(squares)
        squares &= squares - 1
        count += 1
    return count


@implements(hooks.list_moves, DescentState)
def list_moves(state: DescentState, moves: Pointer) -> int:
    own, everyone = occupied_by(state, state.seat), occupied(state)
    count = int64(0)
    for slot in mover_slots(state):
        source = drop_source(state, slot)
        if source:
            count = _append(moves, count, source, ~everyone)
        else:
            origin = byte_at(state.places, slot)
            plain, by_super = targets(state, slot, own, everyone ^ own)
            count = _append(moves, count, origin, plain)
            count = _append(moves, count, origin + SUPER_SOURCE, by_super)
    return count


@implements(hooks.play, DescentState)
def play(state: DescentState, move: int) -> DescentState:
    seat, target, slot = state.seat, move & SQUARE_MASK, moving_slot(state, move)
    places = _with_byte(state.places, slot, target)
    kinds, rations = _supers_after(state, slot, SUPER_SOURCE <= move >> SOURCE_SHIFT < DROP_SOURCE)
    victims = slots_holding(state.places, target)
    moved = DescentState(
        places,
        kinds,
        state.trail_1 | select(seat == 1, 1 << target, 0),
        state.trail_2 | select(seat == 2, 1 << target, 0),
        state.trail_3 | select(seat == 3, 1 << target, 0),
        _next_seat(state, living_slots(state) & ~victims),
        state.plies_left - 1,
        rations,
        state.army_size,
        state.tables,
        state.parameters,
    )
    return _without(moved, first_slot(victims)) if victims else moved


@inline
def _with_byte(word: int, number: int, value: int) -> int:
    return word & ~(0xFF << 8 * number) | value << 8 * number


@inline
def _supers_after(state: DescentState, slot: int, is_super: bool) -> tuple[int, int]:
    """The kinds and the rations, once the piece in the slot has moved."""
    if state.army_size == 3:
        level = (tables.LEVELS - 1) << 8 * slot
        return state.kinds & ~select(is_super, level, 0), state.rations
    ration = byte_at(state.rations, state.seat - 1)
    if is_super:
        ration -= ONE_SUPER
        ration += MOVES_BETWEEN_SUPERS if ration else 0
    elif ration & WAIT_MASK:
        ration -= 1
    return state.kinds, _with_byte(state.rations, state.seat - 1, ration)


@inline
def _next_seat(state: DescentState, living: int) -> int:
    """The next seat that has one of these slots, or the loser if the mover has them all."""
    if state.army_size == 3:
        return 3 - state.seat
    following = state.seat + 1 if state.seat < 3 else 1
    other = 6 - state.seat - following
    if living & slots_of(state, following):
        return following
    return other if living_slots(state) & slots_of(state, other) else following


@inline
def _without(state: DescentState, victim: int) -> DescentState:
    """The state once the piece in a slot has been captured."""
    places, kinds, trail_1, trail_2, trail_3, seat, _, rations, size, address, values = state
    places = _with_byte(places, victim, tables.GONE)
    rest = DescentState(places, kinds, 0, 0, 0, seat, 0, rations, size, address, values)
    loser, left = owner(state, victim), seats_left(rest)
    if not living_slots(rest) & slots_of(rest, loser):
        rations = _with_byte(rations, loser - 1, 0)
        trail_1 = _trail_after_elimination(rest, 1, trail_1, left)
        trail_2 = _trail_after_elimination(rest, 2, trail_2, left)
        trail_3 = _trail_after_elimination(rest, 3, trail_3, left)
    plies_left = QUIET_MOVE_LIMIT * left
    return DescentState(
        places, kinds, trail_1, trail_2, trail_3, seat, plies_left, rations, size, address, values
    )


@compiled
def _trail_after_elimination(state: DescentState, seat: int, trail: int, left: int) -> int:
    """A winner keeps its trail. Seats that play on start theirs again."""
    has_won = left == 1 and living_slots(state) & slots_of(state, seat) != 0
    return trail if has_won else occupied_by(state, seat)
