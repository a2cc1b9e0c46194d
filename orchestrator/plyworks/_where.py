"""A game and a place in it, as a user names them."""

from typing import NamedTuple

from plyworks._text_files import FilePath, read_text
from plyworks_engine.errors import InputError
from plyworks_engine.game import Game, Position, Variant
from plyworks_engine.games import open_game


class Line(NamedTuple):
    """Legal moves, and every position along them. The first is the one before any move."""

    moves: list[str]
    positions: list[Position]

    @classmethod
    def play(cls, start: Position, moves: str) -> "Line":
        steps = list(start.replay(moves))
        return cls([move for move, _ in steps], [start, *(position for _, position in steps)])


class Where(NamedTuple):
    game: str
    rules: str | None = None
    roster: str | None = None  # TOML text.
    armies: str | None = None
    position: str | None = None
    moves: str | None = None

    def open_game(self) -> Game:
        rules = None if self.rules is None else self.rules.strip().lower()
        return open_game(Variant(self.game.strip().lower(), rules, self.roster))

    def line(self) -> Line:
        game = self.open_game()
        if self.position is None:
            return Line.play(game.start(self.armies), self.moves or "")
        if self.armies is not None:
            raise InputError("give either a position or armies: a position already has its pieces")
        return Line.play(game.parse_position(self.position), self.moves or "")

    def reached(self) -> Position:
        return self.line().positions[-1]


def outcome_document(position: Position) -> dict[str, object] | None:
    outcome = position.outcome
    if outcome is None:
        return None
    drawn = {"drawn_seats": list(outcome.drawn_seats)} if outcome.drawn_seats else {}
    return {"winner": outcome.winner, "reason": outcome.reason, **drawn, **outcome.details}


def read_roster(path: FilePath | None) -> str | None:
    return None if path is None else read_text(path, max_bytes=2**20)
