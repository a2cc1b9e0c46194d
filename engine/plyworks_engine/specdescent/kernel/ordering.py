"""Which moves to search first, and which to search less deeply."""

from plyworks_engine.native.bits import count_bits, highest_bit, int64, lowest_bit, mix, select
from plyworks_engine.native.jit import implements, inline
from plyworks_engine.native.pointers import Pointer
from plyworks_engine.search import hooks
from plyworks_engine.specdescent.kernel import tables
from plyworks_engine.specdescent.kernel.evaluation import attacks
from plyworks_engine.specdescent.kernel.mirrors import distinct_targets
from plyworks_engine.specdescent.kernel.state import (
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
    slots_holding,
    trail_of,
)
from plyworks_engine.specdescent.kernel.targets import drop_source, mover_slots, span, targets

_CAPTURE = 10_000  # Above any quiet move, whatever its history.
_ESCAPE = 1_500  # For moving a piece that is attacked.
_INTO_DANGER = -3_000
_PER_THREAT = 400  # For each rival piece attacked from the new square.
_PER_SAFE_MOVE = 16  # From the new square.
_SPENT_SUPER = -300


@inline
def _append_captures(
    state: DescentState, moves: Pointer, count: int, source: int, squares: int, bonus: int
) -> int:
    while squares:
        target = lowest_bit(squares)
        squares &= squares - 1
        victim = first_slot(slots_holding(state.places, target))
        gain = block_of(state, victim, owner(state, victim))[tables.WORTH_IN_HAND]
        moves[count] = hooks.ranked(source << SOURCE_SHIFT | target, _CAPTURE + 4 * gain + bonus)
        count += 1
    return count


@inline
def _append_quiet(
    block: Pointer,
    moves: Pointer,
    count: int,
    source: int,
    squares: int,
    bonus: int,
    rivals: int,
    danger: int,
    room: int,
) -> int:
    while squares:
        target = lowest_bit(squares)
        squares &= squares - 1
        onward = span(block, target, tables.PLAIN)
        rank = (
            bonus
            + _INTO_DANGER * (danger >> target & 1)
            + _PER_THREAT * count_bits(onward & rivals)
            + _PER_SAFE_MOVE * count_bits(onward & room)
        )
        moves[count] = hooks.ranked(source << SOURCE_SHIFT | target, rank)
        count += 1
    return count


@implements(hooks.list_tries, DescentState)
def list_tries(state: DescentState, moves: Pointer, depth: int) -> int:
    own, empty = occupied_by(state, state.seat), ~occupied(state)
    rivals = ~empty ^ own
    danger = attacks(state, state.seat)[1]
    room = ~(trail_of(state, state.seat) | danger)
    open_squares = empty & distinct_targets(state, ~empty)
    count = int64(0)
    for slot in mover_slots(state):
        block, origin = block_of(state, slot, state.seat), byte_at(state.places, slot)
        source = drop_source(state, slot)
        plain, by_super = targets(state, slot, own, rivals)
        squares, source = (empty, source) if source else (plain, origin)
        bonus = select(danger & bit_of(state, origin) != 0, _ESCAPE, 0)
        for _ in range(2):  # Its drops or plain moves, then its Supers.
            count = _append_captures(state, moves, count, source, squares & rivals, bonus)
            quiet = squares & open_squares
            count = _append_quiet(block, moves, count, source, quiet, bonus, rivals, danger, room)
            squares, source, bonus = by_super, origin + SUPER_SOURCE, bonus + _SPENT_SUPER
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
            bonus = -block[tables.WORTH_IN_HAND]  # The cheapest piece captures first.
            count = _append_captures(state, moves, count, origin, plain & rivals, bonus)
            by_super &= rivals & ~plain
            count = _append_captures(state, moves, count, origin + SUPER_SOURCE, by_super, bonus)
    return count


@implements(hooks.history_slots, DescentState)
def history_slots(state: DescentState, move: int) -> tuple[int, int]:
    """One for this very move, and one for this piece reaching the square from anywhere."""
    arrival = moving_slot(state, move) << SOURCE_SHIFT | move & SQUARE_MASK
    half = hooks.HISTORY_SLOTS >> 1
    return half + (mix(move, state.seat) & (half - 1)), arrival


@implements(hooks.reduction, DescentState)
def reduction(state: DescentState, move: int, depth: int, tried: int, is_pv: bool) -> int:
    """Late quiet moves lose plies as the logarithms of depth and lateness grow."""
    if depth < 3 or tried < 3 or slots_holding(state.places, move & SQUARE_MASK):
        return 0
    plies = (highest_bit(depth) * highest_bit(tried) + 1) >> 1
    return min(plies - is_pv, depth - 2)
