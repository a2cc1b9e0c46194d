"""A game and a position in it, as a user names them."""

from collections.abc import Sequence
from typing import NamedTuple

from plyworks.inputs.text_files import FilePath, read_text
from plyworks_engine.api.game import Game, Position, Variant
from plyworks_engine.api.replay import replay_moves
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import game_class, open_game

# For each part of a `Where`: what stands for its value, and what it means.
WHERE_HELP = {
    "rules": ("NAME", "The rule set, in a game that has several. For OpenSpiel, its game string."),
    "position": ("TEXT", "Start from this position."),
    "moves": ('"M M …"', "Play these moves first."),
    "armies": ("TEXT", "Each seat's army, in a game of armies, with a / between them."),
    "roster": ("FILE", "A TOML file of the pieces that armies are made of."),
}
MATCH_HELP = ("LENGTH", "Begin a match of this length from the position.")


def own_roster(game: Game) -> dict[str, str]:
    """A result's `roster_text` for a custom roster, which is needed to read its positions again."""
    roster = game.variant.roster
    if roster is None or roster == open_game(Variant(game.name)).variant.roster:
        return {}
    return {"roster_text": roster}


class Line(NamedTuple):
    """Legal moves, and every position along them. The first is the one before any move."""

    moves: list[str]
    positions: list[Position]

    @classmethod
    def play(
        cls,
        start: Position,
        moves: str | Sequence[str],
        forfeits: Sequence[Sequence[int]] = (),
        across_rounds: bool = False,
    ) -> "Line":
        """Replays moves as `Position.replay` does.

        A forfeit replaces the position where it happens.
        """
        line = cls([], [start])
        if not (moves or forfeits):  # As for each position of a long list.
            return line
        for move, position in replay_moves(start, moves, forfeits, across_rounds):
            if move:
                line.moves.append(move)
            else:
                line.positions.pop()
            line.positions.append(position)
        return line


class Where(NamedTuple):
    game: str
    rules: str | None = None
    roster: str | None = None  # TOML text.
    armies: str | None = None
    position: str | None = None
    moves: str | None = None

    def game_class(self) -> type[Game]:
        return game_class(self.game.strip().lower())

    def open_game(self) -> Game:
        rules = self.rules and self.rules.strip()  # Their case may matter, as in a FEN.
        return open_game(Variant(self.game.strip().lower(), rules, self.roster))

    def line(self) -> Line:
        game = self.open_game()
        if self.position is None:
            with placed("armies"):
                start = game.start(self.armies)
        elif self.armies is not None:
            message = "give either a position or armies: a position already has its pieces"
            raise InputError(message).at("armies")
        else:
            with placed("position"):
                start = game.parse_position(self.position)
        with placed("moves"):
            return Line.play(start, self.moves or "")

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
