"""Leaving out the moves that only mirror another one."""

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import (
    SLOTS,
    DescentState,
    block_of,
    byte_at,
    owner,
)
from plyworks_engine.kernel import Pointer, advance, compiled, inline, lowest_bit, signed, words_at

_RISING_DIAGONAL = signed(0x8040201008040201)
_FALLING_DIAGONAL = 0x0102040810204080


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
