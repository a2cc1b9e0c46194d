"""A position and a move as compiled code holds them, and how to read their parts."""

from typing import NamedTuple

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.kernel import (
    Pointer,
    advance,
    count_bits,
    inline,
    int64,
    lowest_bit,
    select,
    words_at,
)

SLOTS = 6  # Two armies of three, or three of two. Seat 1's come first.

# A move is `source << SOURCE_SHIFT | target`. Its source is the square that it leaves, that square
# plus SUPER_SOURCE, or the dropped kind plus DROP_SOURCE. It names no slot, because one position
# can be reached with identical pieces in each other's slots.
SOURCE_SHIFT = 6
SQUARE_MASK = 63
SUPER_SOURCE = 64
DROP_SOURCE = 128

# A seat's ration is its Supers left times ONE_SUPER, plus the moves that it must wait.
ONE_SUPER = 4
WAIT_MASK = ONE_SUPER - 1

_EACH_BYTE = 0x010101010101
_FLAGS = 0x80 * _EACH_BYTE


# The class's name salts the table's keys, so renaming it would orphan every saved table.
class DescentState(NamedTuple):
    places: int  # A byte for each slot: a square, HAND or GONE.
    kinds: int  # A byte for each slot.
    trail_1: int
    trail_2: int
    trail_3: int
    seat: int
    plies_left: int  # Until the no-capture limit.
    rations: int  # A byte for each seat. With two seats, a ration is never used up.
    army_size: int
    tables: int  # The address of the roster's tables.
    parameters: int  # And of the search parameters' values.


@inline
def sized(state: DescentState, size: int) -> DescentState:
    """The same state. Given its army size as a constant, the compiler unrolls what follows."""
    places, kinds, trail_1, trail_2, trail_3, seat, left, rations, _, address, values = state
    return DescentState(
        places, kinds, trail_1, trail_2, trail_3, seat, left, rations, int64(size), address, values
    )


@inline
def byte_at(word: int, number: int) -> int:
    return (word >> 8 * number) & 0xFF


@inline
def parameter(state: DescentState, number: int) -> int:
    return words_at(state.parameters)[number]


# A set of slots is a word with the top bit set in the byte of each.


@inline
def slots_holding(word: int, value: int) -> int:
    """The slots whose byte has this value. No byte reaches 128, so the sum carries nothing over."""
    return ~((word ^ value * _EACH_BYTE) + 0x7F * _EACH_BYTE) & _FLAGS


@inline
def first_slot(slots: int) -> int:
    return lowest_bit(slots) >> 3


@inline
def slots_of(state: DescentState, seat: int) -> int:
    bits = 8 * state.army_size
    return ((1 << bits) - 1) << bits * (seat - 1) & _FLAGS


@inline
def living_slots(state: DescentState) -> int:
    return slots_holding(state.places, tables.GONE) ^ _FLAGS


@inline
def seats_left(state: DescentState) -> int:
    living = living_slots(state)
    count = 0
    for seat in range(1, tables.SEATS + 1):
        count += living & slots_of(state, seat) != 0
    return count


@inline
def pieces_left(state: DescentState, seat: int) -> int:
    return count_bits(living_slots(state) & slots_of(state, seat))


@inline
def owner(state: DescentState, slot: int) -> int:
    return 1 + (slot // 3 if state.army_size == 3 else slot >> 1)


@inline
def rival_places(state: DescentState, seat: int) -> int:
    """The places of the other seats' slots, from the lowest byte on. Bytes after them are junk."""
    bits = 8 * state.army_size * seat
    return state.places >> bits | state.places << 8 * SLOTS - bits


@inline
def trail_of(state: DescentState, seat: int) -> int:
    return select(seat == 1, state.trail_1, select(seat == 2, state.trail_2, state.trail_3))


@inline
def super_mask(state: DescentState, seat: int) -> int:
    """Every square if the seat's ration allows it a Super now, else none."""
    ration = byte_at(state.rations, seat - 1)
    return select((ration != 0) & (ration & WAIT_MASK == 0), -1, 0)


@inline
def block_of(state: DescentState, slot: int, seat: int) -> Pointer:
    """The tables of the piece in a slot of this seat."""
    number = byte_at(state.kinds, slot) * tables.SEATS + seat - 1
    return advance(words_at(state.tables), tables.BLOCKS + number * tables.BLOCK_WORDS)


@inline
def bit_of(state: DescentState, place: int) -> int:
    return words_at(state.tables)[tables.SQUARE_BITS + place]


@inline
def occupied_by(state: DescentState, seat: int) -> int:
    squares = 0
    for slot in range(SLOTS):
        squares |= select(owner(state, slot) == seat, bit_of(state, byte_at(state.places, slot)), 0)
    return squares


@inline
def occupied(state: DescentState) -> int:
    squares = 0
    for slot in range(SLOTS):
        squares |= bit_of(state, byte_at(state.places, slot))
    return squares


@inline
def moving_slot(state: DescentState, move: int) -> int:
    source = move >> SOURCE_SHIFT
    if source < DROP_SOURCE:
        return first_slot(slots_holding(state.places, source & SQUARE_MASK))
    in_hand = slots_holding(state.places, tables.HAND) & slots_of(state, state.seat)
    return first_slot(in_hand & slots_holding(state.kinds, source - DROP_SOURCE))
