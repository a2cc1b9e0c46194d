"""What each search keeps in the 54 bits of a table entry, and when that settles a node."""

from plyworks_engine.native.jit import inline
from plyworks_engine.scores import INFINITY, PROVED
from plyworks_engine.search.hooks import MOVE_BITS, NEVER, SETTLED

# The scored search, from the low bits: the move, these two flags, the depth and the value.
_AT_LEAST = 1 << MOVE_BITS
_AT_MOST = 2 << MOVE_BITS
_DEPTH_SHIFT = MOVE_BITS + 2
_VALUE_SHIFT = _DEPTH_SHIFT + 8

# The exact search: the move, the least distance, and NEVER minus the greatest.
_DISTANCE_BITS = NEVER.bit_length()
_DISTANCE_MASK = (1 << _DISTANCE_BITS) - 1
_MOST_SHIFT = MOVE_BITS + _DISTANCE_BITS

# The proof search: the win number, and the loss number.
_NUMBER_BITS = SETTLED.bit_length()


@inline
def scored(value: int, depth: int, at_least: bool, at_most: bool, move: int) -> int:
    flags = at_least * _AT_LEAST | at_most * _AT_MOST
    return (value + INFINITY) << _VALUE_SHIFT | depth << _DEPTH_SHIFT | flags | move


@inline
def closing_score(entry: int, depth: int, alpha: int, beta: int) -> int:
    """The entry's value if that closes the window, else INFINITY."""
    value = (entry >> _VALUE_SHIFT) - INFINITY
    deep_enough = (entry >> _DEPTH_SHIFT) & 255 >= depth
    if entry & _AT_LEAST and value >= beta and (deep_enough or value > PROVED):
        return value
    if entry & _AT_MOST and value <= alpha and (deep_enough or value < -PROVED):
        return value
    return INFINITY


@inline
def bounded(least: int, most: int, move: int) -> int:
    return (NEVER - most) << _MOST_SHIFT | least << MOVE_BITS | move


@inline
def bounds(entry: int) -> tuple[int, int]:
    return (entry >> MOVE_BITS) & _DISTANCE_MASK, NEVER - (entry >> _MOST_SHIFT)


@inline
def numbered(win: int, loss: int) -> int:
    return loss << _NUMBER_BITS | win


@inline
def numbers(entry: int) -> tuple[int, int]:
    return entry & SETTLED, entry >> _NUMBER_BITS


@inline
def is_proof(entry: int) -> bool:
    """Whether a proof search's entry is final."""
    win, loss = numbers(entry)
    return (win == 0) != (loss == 0)
