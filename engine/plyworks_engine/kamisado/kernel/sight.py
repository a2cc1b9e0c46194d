"""What all eight towers of a seat can do, worked out at once with a lane for each colour."""

from plyworks_engine.kamisado.board import SQUARE_COLOURS
from plyworks_engine.kamisado.kernel.rules import byte_of, slides
from plyworks_engine.kamisado.kernel.states import FORFEITS, RANK_MASK, Board
from plyworks_engine.native.bits import reverse_bytes, signed
from plyworks_engine.native.jit import inline
from plyworks_engine.native.lanes import (
    Lanes,
    lanes_of,
    spread_bytes,
    union,
    where_zero,
    zero_lanes,
)

_ALL = -1
_FILE_A = 0x0101010101010101
_FILE_H = signed(_FILE_A << 7)
_H8 = signed(1 << 63)

# Shifted up by a tower's square, each of these is a line ahead of it.
_LEFT = 0x0102040810204080
_FORWARD = _FILE_A - 1
_RIGHT = signed(0x8040201008040200)

# The squares from which a diagonal leaves by the side, short of the far row.
_LEFT_FALLS_SHORT = signed(sum(1 << s for s in range(64) if s % 8 + s // 8 < 7))
_RIGHT_FALLS_SHORT = signed(sum(1 << s for s in range(64) if s % 8 > s // 8))

_SQUARES_BY_COLOUR = tuple(
    signed(sum(1 << square for square in range(64) if SQUARE_COLOURS[square] == colour))
    for colour in range(8)
)


@inline
def _goal_lines(
    towers: int, ranks: int, occupied: int
) -> tuple[tuple[Lanes, Lanes, Lanes], tuple[Lanes, Lanes, Lanes]]:
    """Each tower's three lines, and what keeps it from winning along each: zero if nothing."""
    squares, marks = spread_bytes(towers), spread_bytes(ranks)
    places = 1 << squares
    # Each rank takes two rows off a tower's reach.
    unable = places & ((1 << ((marks & RANK_MASK) << 4)) - 1) | marks & FORFEITS
    left, forward, right = (_LEFT << squares) & ~_H8, _FORWARD << squares, _RIGHT << squares
    return (left, forward, right), (
        left & occupied | places & _LEFT_FALLS_SHORT | unable,
        forward & occupied | unable,
        right & occupied | places & _RIGHT_FALLS_SHORT | unable,
    )


@inline
def threatening_colours(towers: int, ranks: int, occupied: int) -> int:
    """A bit for each tower that would win if it were to move. All is in the towers' own view."""
    _, (left, forward, right) = _goal_lines(towers, ranks, occupied)
    return zero_lanes(left) | zero_lanes(forward) | zero_lanes(right)


@inline
def _rivals_view(board: Board, colour: int) -> int:
    """The occupied squares while the mover's tower is in the air."""
    return reverse_bytes(board.occupied ^ (1 << byte_of(board.own, colour)))


@inline
def safe_squares(board: Board, colour: int) -> int:
    """Where the tower can land without letting the rival win on the next ply."""
    lines, obstacles = _goal_lines(board.rival, board.rival_ranks, _rivals_view(board, colour))
    # A square of an open tower's colour is safe only if it closes all of that tower's open lines.
    safe = lanes_of(_SQUARES_BY_COLOUR) & where_zero(obstacles[0], lines[0], _ALL)
    safe = safe & where_zero(obstacles[1], lines[1], _ALL)
    safe = safe & where_zero(obstacles[2], lines[2], _ALL)
    return reverse_bytes(union(safe))


@inline
def safe_slides(board: Board) -> int:
    return slides(board, board.forced) & safe_squares(board, board.forced)


@inline
def _free_ahead(towers: int, occupied: int) -> Lanes:
    places = 1 << spread_bytes(towers)
    return ((places << 7) & ~_FILE_H | places << 8 | (places << 9) & ~_FILE_A) & ~occupied


@inline
def blocking_squares(board: Board) -> int:
    """Where the forced tower can land so that the rival's tower has no square to slide to."""
    free = _free_ahead(board.rival, _rivals_view(board, board.forced))
    closing = where_zero(free, _ALL, where_zero(free & (free - 1), free, 0))
    return reverse_bytes(union(closing & lanes_of(_SQUARES_BY_COLOUR)))


@inline
def all_slides(towers: int, occupied: int) -> Lanes:
    """Where each tower could slide if it were plain. A line that wraps round meets a wall."""
    squares = spread_bytes(towers)
    left = _until(_LEFT << squares, occupied | _FILE_H)
    right = _until(_RIGHT << squares, occupied | _FILE_A)
    return left | _until(_FORWARD << squares, occupied) | right


@inline
def _until(lines: Lanes, walls: int) -> Lanes:
    blockers = lines & walls
    return lines & (blockers - 1) & ~walls
