"""The moves that led to a searched position, which matter where a repetition draws."""

from itertools import accumulate
from typing import NamedTuple

from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.repetition import drawn_after, is_third_time


class History(NamedTuple):
    origin: str  # A position's text.
    moves: str  # With spaces between them. There may be none.

    def then(self, move: str) -> "History":
        return History(self.origin, f"{self.moves} {move}".lstrip())

    def without_last_move(self) -> "History":
        return History(self.origin, self.moves.rpartition(" ")[0])

    def earlier_positions(self, game: Game) -> list[Position]:
        """The position before each move."""
        moves, start = self.moves.split(), game.parse_position(self.origin)
        reached = accumulate(moves[:-1], lambda at, move: at.after(move), initial=start)
        return list(reached) if moves else []

    def draws(self, position: Position) -> bool:
        """Whether the position that it leads to comes for the third time."""
        return is_third_time(position, self.earlier_positions(position.game))

    def changes_value(self, position: Position) -> bool:
        """For our engine, which minds only the positions that have come twice."""
        return bool(drawn_after(position, self.earlier_positions(position.game)))
