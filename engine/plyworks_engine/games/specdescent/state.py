"""The state of a game of SpecDescent: its roster, and what each seat has."""

from dataclasses import dataclass
from functools import cached_property

from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.roster import default_roster_text, parse_roster
from plyworks_engine.referee import Game, Position, Variant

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


class RosterGame(Game):
    def __init__(self, variant: Variant) -> None:
        text = default_roster_text() if variant.roster is None else variant.roster
        super().__init__(variant._replace(roster=text))
        self.roster = parse_roster(text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RosterGame) and self.variant == other.variant

    def __hash__(self) -> int:
        return hash(self.variant)


@dataclass(frozen=True, repr=False)
class ArmyPosition(Position):
    game: RosterGame
    sides: tuple[Side, ...]  # Seat 1 first.
    seat: int = 1  # Once the game is won, the last seat to go out.
    quiet_plies: int = 0  # Since the last capture.

    def __post_init__(self) -> None:
        object.__setattr__(self, "seats", len(self.sides))

    def side(self, seat: int) -> Side:
        return self.sides[seat - 1]

    @cached_property
    def seats_left(self) -> tuple[int, ...]:
        return tuple(seat for seat, side in enumerate(self.sides, start=1) if side.pieces)

    @cached_property
    def owners(self) -> dict[int, int]:
        """For each occupied square, the seat whose piece stands there."""
        return {square: seat for seat in self.seats_left for square in self.side(seat).placed}

    @property
    def quiet_limit(self) -> int:
        """The number of plies without a capture that draws the game."""
        return QUIET_MOVE_LIMIT * len(self.seats_left)
