"""SpecDescent for a neural network. Each seat sees the board turned so that it moves upwards."""

from collections.abc import Iterable, Sequence
from typing import cast

from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.betza import Pattern, reachable
from plyworks_engine.games.specdescent.moves import BoardMove, Drop
from plyworks_engine.games.specdescent.roster import PieceType, Roster
from plyworks_engine.games.specdescent.state import QUIET_MOVE_LIMIT, ArmyPosition
from plyworks_engine.referee import ListedEncoding, Position

# For each seat, the board's squares in the order in which it sees them.
_SQUARES = (
    range(64),
    range(63, -1, -1),
    [8 * (7 - across) + ahead for ahead in range(8) for across in range(8)],
)
_LEVEL, _QUIET_PLIES, _OBSERVER, _SHARED_PLANES = range(4)
# Each seat's planes begin with these. Then each type of piece has three.
_TRAIL, _TO_MOVE, _SUPERS_LEFT, _WAIT, _SEATS_PLANES = range(5)
_PLACED, _HELD, _HELD_LEVEL, _TYPES_PLANES = range(4)


class SpecDescentEncoding(ListedEncoding):
    def __init__(self, roster: Roster, seats: int) -> None:
        kinds = [kind for _, kind in sorted(roster.types.items())]
        self._offsets = {it.letter: _SEATS_PLANES + _TYPES_PLANES * n for n, it in enumerate(kinds)}
        self._seat_width = _SEATS_PLANES + _TYPES_PLANES * len(kinds)
        width = _SHARED_PLANES + seats * self._seat_width
        self._cells = [[width * view.index(it) for it in range(64)] for view in _SQUARES]
        self.bounds = (0, QUIET_MOVE_LIMIT * seats)
        super().__init__((8, 8, width), [_every_move(kinds, it) for it in _SQUARES[:seats]])

    def observe(self, position: Position, seat: int) -> bytearray:
        state, cells = cast(ArmyPosition, position), self._cells[seat - 1]
        sides = [(seat - 1 + turn) % state.seats for turn in range(state.seats)]
        firsts = range(_SHARED_PLANES, self.shape[2], self._seat_width)
        everywhere = bytearray(self.shape[2])  # What is the same on every square.
        everywhere[_QUIET_PLIES], everywhere[_OBSERVER] = state.quiet_plies, seat
        for first, index in zip(firsts, sides, strict=True):
            side = state.sides[index]
            everywhere[first + _TO_MOVE] = index + 1 == state.seat
            everywhere[first + _SUPERS_LEFT] = side.supers_left
            everywhere[first + _WAIT] = side.wait
            for letter, level, _ in side.hand:
                everywhere[first + self._offsets[letter] + _HELD] += 1
                # Only one piece of a type may have a Super, so this is that one's level.
                everywhere[first + self._offsets[letter] + _HELD_LEVEL] += level
        planes = everywhere * 64
        for first, index in zip(firsts, sides, strict=True):
            side = state.sides[index]
            for square in side.trail:
                planes[cells[square] + first + _TRAIL] = 1
            for square, piece in side.placed.items():
                planes[cells[square] + first + self._offsets[piece.letter] + _PLACED] = 1
                planes[cells[square] + _LEVEL] = piece.level
        return planes


def _every_move(kinds: Sequence[PieceType], view: Sequence[int]) -> list[str]:
    pieces = [Piece(it.letter, level) for it in kinds for level in range(len(it.supers) + 1)]
    moves = [str(Drop(piece, square)) for piece in pieces for square in view]
    ordinary, supers = [it.moves for it in kinds], [it for kind in kinds for it in kind.supers]
    for patterns, is_super in ((ordinary, False), (supers, True)):
        moves += [str(BoardMove(view[a], view[b], is_super)) for a, b in _pairs(patterns)]
    return moves


def _pairs(patterns: Iterable[Pattern]) -> list[tuple[int, int]]:
    """Each origin and target that any of the patterns joins for seat 1."""
    steps = tuple({step for pattern in patterns for step in pattern})
    return [(origin, it) for origin in range(64) for it in sorted(reachable(origin, steps, 1, ()))]
