"""What is left of a game in the terminal: a command that reviews it, and a file."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from plyworks.records import pgn
from plyworks_engine.api.game import Position


class Record(NamedTuple):
    start: Position
    moves: list[str]
    seat: int  # The person's.
    forfeits: Sequence[tuple[int, int, str]] = ()  # After how many plies, the seat, and why.

    def text(self) -> str:
        players = ["You" if it + 1 == self.seat else "Plyworks" for it in range(self.start.seats)]
        return pgn.bare_record(self.start, self.moves, players, self.forfeits)

    def review_command(self, file: str | None, roster: str | None) -> str:
        """Only a file can tell of a seat that left, so without one it goes as far as that."""
        game = self.start.game
        words = ["plyworks", "analyse", game.name, "--review"]
        words += ["--roster", roster] if roster else []
        if file:
            return shlex.join([*words, "--file", file])
        if game.variant.rules not in (None, *game.rule_sets[:1]):
            words += ["--rules", str(game.variant.rules)]
        words += ["--position", self.start.text] if self.start.text != game.start_text else []
        until = min((ply for ply, _, _ in self.forfeits), default=None)
        return shlex.join([*words, "--moves", " ".join(self.moves[:until])])
