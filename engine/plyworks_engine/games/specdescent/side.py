"""All that one seat has: its pieces, its trail and what is left of its Supers."""

from dataclasses import dataclass

from plyworks_engine.games.specdescent.armies import Piece

# With three seats, Supers are rationed for each seat and not for each piece.
SUPERS_PER_SEAT = 2
MOVES_BETWEEN_SUPERS = 2

QUIET_MOVE_LIMIT = 64  # Moves by each seat without a capture, after which the game is drawn.


@dataclass(frozen=True)
class Side:
    pieces: tuple[Piece, ...] = ()  # As `in_order` gives them. Empty once the seat is out.
    trail: frozenset[int] = frozenset()  # Includes the squares where its pieces stand.
    # Both are 0 with two seats, where a piece just loses its level when it uses its Super.
    supers_left: int = 0
    wait: int = 0  # The moves to make before the next Super.

    @property
    def hand(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.square is None]

    @property
    def placed(self) -> dict[int, Piece]:
        return {piece.square: piece for piece in self.pieces if piece.square is not None}
