"""A Kamisado position as a few words, always seen from the mover's side.

Flipping the board top to bottom and swapping each colour with its mirror colour leaves it
unchanged. So each seat's towers are kept in that seat's own view, in which it moves up the board,
and one piece of code serves both.
"""

from typing import NamedTuple

from plyworks_engine.games.kamisado.board import ANY_COLOUR
from plyworks_engine.games.kamisado.notation import PASS
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.kernel import State, hook, implements, int64, signed
from plyworks_engine.referee import SQUARE_NAMES

FLIP = 56  # XOR turns a square of one view into the same square of the other.

# The bits of `flags`.
SECOND_SEAT = 1
OFFICIAL = 2
FREE_CHOICE = 4
JUST_PUSHED = 8  # Then the bits above hold the rival's colour for the pusher's square.
PUSH_COLOUR_SHIFT = 4

# The bits of a tower's byte of ranks.
RANK_MASK = 3
FORFEITS = 4  # A win by this tower counts as a loss. Only match play sets it.

# A move is, from the low bits: its target, its origin, SECOND_SEAT, its colour, and a set bit.
# A pass has the blocked tower's square twice.
ORIGIN_SHIFT = 6
SEAT_SHIFT = 12
COLOUR_SHIFT = 13
MOVE_MARK = 1 << 16


class PlainState(NamedTuple):
    """A position without sumos. Its searches are compiled apart, with all the ranks known."""

    own: int  # The square of each of the mover's towers: a byte for each colour.
    rival: int
    occupied: int  # A bitboard.
    forced: int
    flags: int


class SumoState(NamedTuple):
    own: int
    rival: int
    occupied: int
    forced: int
    flags: int
    own_ranks: int  # A byte for each colour.
    rival_ranks: int


# The rules are written once, for the wider state. After inlining, a plain state's zeros fold away.
Board = SumoState


@hook
def board_of(state: State) -> Board:
    return state  # type: ignore[no-any-return]


@implements(board_of, PlainState)
def _plain_board(state: PlainState) -> Board:
    own, rival, occupied, forced, flags = state
    return Board(own, rival, occupied, forced, flags, int64(0), int64(0))


@hook
def state_like(state: State, board: Board) -> State:
    """The board as a state of the same class as `state`."""
    return board


@implements(state_like, PlainState)
def _plain_state(state: PlainState, board: Board) -> PlainState:
    return PlainState(board.own, board.rival, board.occupied, board.forced, board.flags)


def encode(position: KamisadoPosition) -> PlainState | SumoState:
    squares, ranks = position.towers
    side = position.seat - 1
    # Big-endian order reverses seat 2's colours.
    towers = (
        int.from_bytes(bytes(squares[:8]), "little"),
        int.from_bytes(bytes([square ^ FLIP for square in squares[8:]]), "big"),
    )
    occupied = signed(sum([1 << (square ^ FLIP * side) for square in squares]))
    flags = side | OFFICIAL * position.game.official | FREE_CHOICE * (position.forced == ANY_COLOUR)
    forced = 0 if flags & FREE_CHOICE else position.forced ^ 7 * side
    plain = PlainState(towers[side], towers[1 - side], occupied, forced, flags)
    if not any(ranks) and not position.forfeiting:
        return plain
    marks = bytes([rank | FORFEITS * (t in position.forfeiting) for t, rank in enumerate(ranks)])
    by_side = int.from_bytes(marks[:8], "little"), int.from_bytes(marks[8:], "big")
    return SumoState(*plain, by_side[side], by_side[1 - side])


def write_move(position: KamisadoPosition, move: int) -> str:
    view = FLIP * (move >> SEAT_SHIFT & 1)
    origin, target = move >> ORIGIN_SHIFT & 63, move & 63
    return PASS if origin == target else SQUARE_NAMES[origin ^ view] + SQUARE_NAMES[target ^ view]
