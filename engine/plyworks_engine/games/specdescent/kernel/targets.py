"""The squares that a piece can go to, and those that a seat attacks, as bitboards."""

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import (
    DROP_SOURCE,
    SLOTS,
    SOURCE_SHIFT,
    DescentState,
    block_of,
    byte_at,
    moving_slot,
    super_mask,
    trail_of,
)
from plyworks_engine.kernel import Pointer, advance, compiled, inline, select, words_at


@inline
def span(block: Pointer, place: int, pattern: int) -> int:
    """What the pattern would reach if no piece were in the way."""
    return block[tables.SPANS + 2 * place + pattern]


@inline
def routes_of(block: Pointer, place: int, pattern: int) -> Pointer:
    return advance(block, tables.ROUTES + (2 * place + pattern) * tables.ROUTE_WORDS)


@inline
def _shadow(address: int, places: int, origin: int, stride: int) -> int:
    """What the pieces hide from a rider. With only six, looking up each beats searching a line."""
    row = tables.SHADOWS + ((stride - 1) * tables.PLACES + origin) * tables.PLACES
    hidden = 0
    for slot in range(SLOTS):
        hidden |= words_at(address)[row + byte_at(places, slot)]
    return hidden


@compiled
def _long_rides(address: int, places: int, origin: int, routes: Pointer) -> int:
    squares = 0
    for stride in range(2, tables.STRIDES + 1):
        squares |= routes[stride] & ~_shadow(address, places, origin, stride)
    return squares


@inline
def _reach(state: DescentState, origin: int, routes: Pointer, shadow: int) -> int:
    squares = routes[0] | routes[1] & ~shadow
    if routes[2] | routes[3]:
        squares |= _long_rides(state.tables, state.places, origin, routes)
    return squares


@inline
def targets(state: DescentState, slot: int, own: int, rivals: int) -> tuple[int, int]:
    """Where the mover's piece may go by a plain move, and by its Super. Nowhere if off the board.

    `own` and `rivals` are the squares of the mover's pieces, and of all the others.
    """
    block, origin = block_of(state, slot, state.seat), byte_at(state.places, slot)
    shadow = _shadow(state.tables, state.places, origin, 1)
    plain = _reach(state, origin, routes_of(block, origin, tables.PLAIN), shadow)
    by_super = _reach(state, origin, routes_of(block, origin, tables.SUPER), shadow)
    return (
        plain & (rivals | ~trail_of(state, state.seat)),
        by_super & ~own & super_mask(state, state.seat),
    )


@inline
def drop_source(state: DescentState, slot: int) -> int:
    """The source of the slot's drops, or 0 if it is not the mover's first of its kind in hand."""
    if byte_at(state.places, slot) != tables.HAND:
        return 0
    source = DROP_SOURCE + byte_at(state.kinds, slot)
    return source if moving_slot(state, source << SOURCE_SHIFT) == slot else 0


@inline
def seat_slots(state: DescentState, seat: int) -> range:
    return range(state.army_size * (seat - 1), state.army_size * seat)


@inline
def mover_slots(state: DescentState) -> range:
    return seat_slots(state, state.seat)


@inline
def attacks_of(state: DescentState, seat: int) -> int:
    """The squares that a seat attacks, for evaluation and move ordering.

    Lines are taken to be unblocked. On so empty a board that is seldom wrong and much cheaper, and
    it rightly counts the squares behind a fleeing piece as attacked. Real captures are searched.
    """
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
