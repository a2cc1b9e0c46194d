"""What all eight towers of a seat can do, worked out at once with a lane for each colour."""

from plyworks_engine.games.kamisado.board import SQUARE_COLOURS
from plyworks_engine.games.kamisado.kernel.rules import byte_of
from plyworks_engine.games.kamisado.kernel.states import FORFEITS, RANK_MASK, Board
from plyworks_engine.kernel import (
    Lanes,
    count_bits,
    inline,
    lanes_of,
    reverse_bytes,
    signed,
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
def _lifting(board: Board, colour: int) -> int:
    return reverse_bytes(board.occupied ^ (1 << byte_of(board.own, colour)))


@inline
def rivals_view(board: Board) -> int:
    """The occupied squares as the rival sees them, while the forced tower is in the air."""
    return _lifting(board, board.forced)


@inline
def squares_giving(colours: Lanes) -> int:
    """Keeps each lane's squares of its own colour, and turns them to the other seat's view."""
    return reverse_bytes(union(colours & lanes_of(_SQUARES_BY_COLOUR)))


@inline
def threats(towers: int, ranks: int, occupied: int) -> tuple[int, int]:
    """How many of the towers would win if they were to move, and where that leaves safe to land.

    The arguments are in the towers' view, and the squares in the other seat's.
    """
    (left, forward, right), obstacles = _goal_lines(towers, ranks, occupied)
    # A square of an open tower's colour is safe only if it closes all of that tower's open lines.
    closing = where_zero(obstacles[0], left, _ALL) & where_zero(obstacles[1], forward, _ALL)
    closing = closing & where_zero(obstacles[2], right, _ALL)
    return 8 - count_bits(zero_lanes(closing ^ _ALL)), squares_giving(closing)


@inline
def safe_squares(board: Board, colour: int) -> int:
    """Where the tower can land without letting the rival win on the next ply."""
    return threats(board.rival, board.rival_ranks, _lifting(board, colour))[1]


@inline
def _free_ahead(towers: int, occupied: int) -> Lanes:
    places = 1 << spread_bytes(towers)
    return ((places << 7) & ~_FILE_H | places << 8 | (places << 9) & ~_FILE_A) & ~occupied


@inline
def blocking_squares(board: Board) -> int:
    """Where the forced tower can land so that the rival's tower has no square to slide to."""
    free = _free_ahead(board.rival, rivals_view(board))
    return squares_giving(where_zero(free, _ALL, where_zero(free & (free - 1), free, 0)))


@inline
def trapping_squares(board: Board, targets: int) -> int:
    """Those of the forced tower's targets after which every reply might block the mover.

    After any other, the rival has a step onto a colour whose tower can still move.
    """
    origin = byte_of(board.own, board.forced)
    free = _free_ahead(board.own, board.occupied | targets)
    free = where_zero(spread_bytes(board.own) ^ origin, 0, free)
    unblocked = where_zero(free, 0, where_zero(free & (free - 1), free ^ _ALL, _ALL))
    steps = _free_ahead(board.rival, reverse_bytes(board.occupied | targets))
    return targets & squares_giving(where_zero(steps & squares_giving(unblocked), _ALL, 0))


@inline
def all_slides(towers: int, ranks: int, occupied: int) -> Lanes:
    """Where each tower could slide. A line that wraps round the board's side meets a wall."""
    squares = spread_bytes(towers)
    left = _until(_LEFT << squares, occupied | _FILE_H)
    right = _until(_RIGHT << squares, occupied | _FILE_A)
    reached = left | _until(_FORWARD << squares, occupied) | right
    if not ranks:
        return reached
    # A plain tower reaches seven rows, and each rank takes two off.
    window = _ALL >> ((spread_bytes(ranks) & RANK_MASK) << 4)
    return reached & window << (squares & 56)


@inline
def _until(lines: Lanes, walls: int) -> Lanes:
    blockers = lines & walls
    return lines & (blockers - 1) & ~walls
