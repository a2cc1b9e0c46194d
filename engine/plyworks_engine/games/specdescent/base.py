"""What the notation, the drawing and the mirror images need to know of a game and a position."""

from dataclasses import dataclass
from functools import cached_property

from plyworks_engine.games.specdescent.roster_file import default_roster_text, parse_roster
from plyworks_engine.games.specdescent.side import QUIET_MOVE_LIMIT, Side
from plyworks_engine.referee import Game, Position, Variant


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
