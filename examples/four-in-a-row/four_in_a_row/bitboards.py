"""A position as a few words, and what can be read off them.

Bit 0 is the foot of the first column. Each column has a spare bit on top, which stops carries and
keeps lines from wrapping round.
"""

from typing import NamedTuple

from four_in_a_row.referee import DISCS, Board
from plyworks_engine.kernel import (
    Lanes,
    count_bits,
    count_each,
    inline,
    int64,
    lanes_of,
    union,
    where_zero,
)

WON = -1  # As `left`: the last move made four.

# What `follow_up` can show of the mover, other than the plies within which it loses.
NOTHING, CANNOT_WIN = -1, 0


class State(NamedTuple):
    own: int  # The mover's discs.
    taken: int
    own_threats: int  # Cells, empty or not, that would complete four.
    rival_threats: int
    code: int  # Tells the position from every other on this board.
    mirror_code: int  # The same for its mirror image.
    left: int  # Empty cells.
    seat: int
    last: int  # The cell of the last move, which only guides the searches.
    # The board.
    step: int  # Bits from one column to the next.
    width: int
    feet: int  # The lowest cell of each column.
    uppers: int  # The top row, and every second one below it.


def encode(board: Board) -> State:
    width, height = board.game.width, board.game.height
    step = height + 1

    def bits(columns: tuple[str, ...], wanted: str) -> int:
        discs = ((n * step + row, it) for n, c in enumerate(columns) for row, it in enumerate(c))
        return sum(1 << cell for cell, disc in discs if disc in wanted)

    columns, mirrored = board.columns, board.columns[::-1]
    own, taken = bits(columns, DISCS[board.seat - 1]), bits(columns, DISCS)
    feet = sum(1 << column * step for column in range(width))
    cells = feet * ((1 << height) - 1)
    return State(
        own=own,
        taken=taken,
        own_threats=threats(own, step) & cells,
        rival_threats=threats(own ^ taken, step) & cells,
        code=taken + bits(columns, DISCS[1]),
        mirror_code=bits(mirrored, DISCS) + bits(mirrored, DISCS[1]),
        left=WON if board.has_four(3 - board.seat) else width * height - taken.bit_count(),
        seat=board.seat,
        last=0,
        step=step,
        width=width,
        feet=feet,
        uppers=feet * sum(1 << row for row in range(height - 1, -1, -2)),
    )


@inline
def _threats_along(discs: int, step: int) -> int:
    before, after = (discs << step) & (discs << 2 * step), (discs >> step) & (discs >> 2 * step)
    return before & (discs << 3 * step | discs >> step) | after & (
        discs >> 3 * step | discs << step
    )


@inline
def threats(discs: int, step: int) -> int:
    """Some of them are off the board."""
    slanting = _threats_along(discs, step - 1) | _threats_along(discs, step + 1)
    return (discs << 1) & (discs << 2) & (discs << 3) | _threats_along(discs, step) | slanting


@inline
def _directions(state: State) -> Lanes:
    """Up, right and along both slants, twice over. Lanes look along all of them at once."""
    step = state.step
    return lanes_of((int64(1), step, step - 1, step + 1, int64(1), step, step - 1, step + 1))


@inline
def _both(own: int, rival: int) -> Lanes:
    return lanes_of((own, own, own, own, rival, rival, rival, rival))


@inline
def _fours(state: State, own: int, rival: int) -> Lanes:
    """The first cell of each line that lies within a side's cells, by side and direction."""
    discs, steps = _both(own, rival), _directions(state)
    pairs = discs & discs >> steps
    return pairs & pairs >> (steps << 1)


@inline
def has_four(state: State, discs: int) -> bool:
    return union(_fours(state, discs, discs)) != 0


@inline
def _totals(lines: Lanes) -> tuple[int, int]:
    counts = count_each(lines) * 0x01010101  # Each byte becomes the sum of four.
    return counts >> 24 & 255, counts >> 56 & 255


@inline
def count_lines(state: State, own_cells: int, rival_cells: int) -> tuple[int, int]:
    """The lines that the mover, and the rival, would have with these empty cells as well."""
    return _totals(_fours(state, state.own | own_cells, state.own ^ state.taken | rival_cells))


@inline
def count_begun_lines(state: State) -> tuple[int, int]:
    """Each side's open lines, other than upright ones, that hold two or more of its discs."""
    empty, rival, steps = cells(state) & ~state.taken, state.own ^ state.taken, _directions(state)
    discs = _both(state.own, rival)
    both, either = discs & discs >> steps, discs | discs >> steps
    two = both | both >> (steps << 1) | either & either >> (steps << 1)
    slanted = where_zero(steps ^ 1, 0, two)
    return _totals(_fours(state, state.own | empty, rival | empty) & slanted)


@inline
def cells(state: State) -> int:
    return (state.feet << state.step - 1) - state.feet


@inline
def playable(state: State) -> int:
    return (state.taken + state.feet) & cells(state)


@inline
def safe_cells(state: State) -> int:
    """The playable cells after which the rival cannot win at once."""
    options = playable(state)
    forced = options & state.rival_threats
    if forced & (forced - 1):
        return 0
    return (forced if forced else options) & ~(state.rival_threats >> 1)


@inline
def below(state: State, stops: int) -> int:
    """In each column the cells under its lowest stop, or all of them if it has none."""
    stops |= state.feet << state.step - 1
    return (stops - state.feet) & ~stops


@inline
def follow_up(state: State) -> int:
    """What the rival achieves by always answering on top of the mover's disc.

    That pairs the empty cells of each column from the top down, and gives the rival each upper one.
    The odd cells left over are paired with each other, and counted as the mover's. A threat on an
    upper cell ends its column: the mover must one day play under it.

    The answer is NOTHING, CANNOT_WIN, or the plies within which the mover loses.
    """
    empty, now, uppers = cells(state) & ~state.taken, playable(state), state.uppers
    waiting = state.rival_threats & empty & ~now
    stops = waiting & uppers
    if state.left & 1:
        # The cells pair up only if a threat cuts an odd number off one column.
        cutting = waiting & below(state, stops)
        if not cutting:
            return NOTHING
        stops |= cutting & -cutting
        uppers ^= _column(state, cutting)
    reached = below(state, stops) & empty
    answers = reached & uppers & ~now
    own, rival = state.own | reached ^ answers, state.own ^ state.taken | answers
    if has_four(state, own) and not _comes_too_late(state, own, rival):
        return NOTHING
    if stops:
        return count_bits(reached) + 1
    return state.left if has_four(state, rival) else CANNOT_WIN


@inline
def _column(state: State, among: int) -> int:
    """The whole column of the first of these cells."""
    cell = among & -among
    tops = state.feet << state.step - 1 & -cell
    top = tops & -tops
    return top - (top >> state.step - 1)


@inline
def _comes_too_late(state: State, own: int, rival: int) -> bool:
    """Whether the rival fills a level line before the mover can have four.

    The mover would have to win while some cell of that line is still empty, and so without any cell
    above that one. This is Allis's rule *aftereven*.
    """
    step = state.step
    pairs = rival & rival >> step
    lines = pairs & pairs >> 2 * step
    while lines:
        line = lines & -lines
        lines ^= line
        line |= line << step
        missing = (line | line << 2 * step) & ~state.taken
        while missing and not has_four(
            state, own & ~(_column(state, missing) & -(missing & -missing))
        ):
            missing &= missing - 1
        if not missing:
            return True
    return False
