"""A position as a few words, and what can be read off them.

Bit 0 is the foot of the first column. Each column has a spare bit on top, which stops carries and
keeps lines from wrapping round.
"""

from typing import NamedTuple

from four_in_a_row.referee import DISCS, Board
from plyworks_engine.kernel import count_bits, inline, lowest_bit

WON = -1  # As `left`: the last move made four.

# What `follow_up` can show of the mover.
NOTHING, CANNOT_WIN, LOSES = range(3)


class State(NamedTuple):
    own: int  # The mover's discs.
    taken: int
    own_threats: int  # Cells, empty or not, that would complete four.
    rival_threats: int
    code: int  # Tells the position from every other on this board.
    mirror_code: int  # The same for its mirror image.
    left: int  # Empty cells.
    seat: int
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
def _fours_along(discs: int, step: int) -> int:
    pairs = discs & (discs >> step)
    return pairs & (pairs >> 2 * step)


@inline
def has_four(discs: int, step: int) -> bool:
    straight = _fours_along(discs, 1) | _fours_along(discs, step)
    return straight | _fours_along(discs, step - 1) | _fours_along(discs, step + 1) != 0


@inline
def count_fours(discs: int, step: int) -> int:
    straight = count_bits(_fours_along(discs, 1)) + count_bits(_fours_along(discs, step))
    rising, falling = _fours_along(discs, step + 1), _fours_along(discs, step - 1)
    return straight + count_bits(rising) + count_bits(falling)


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
        uppers ^= ((1 << state.step - 1) - 1) << lowest_bit(cutting) // state.step * state.step
    reached = below(state, stops) & empty
    answers = reached & uppers & ~now
    if has_four(state.own | reached ^ answers, state.step):
        return NOTHING
    if stops or has_four(state.own ^ state.taken | answers, state.step):
        return LOSES
    return CANNOT_WIN
