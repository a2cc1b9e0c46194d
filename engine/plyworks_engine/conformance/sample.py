"""The random games that the checks look at."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from random import Random

from plyworks_engine.api.game import Position


class Breach(Exception):
    """The game does not keep to the contract."""


def require(condition: object, duty: str) -> None:
    if not condition:
        raise Breach(duty)


class Sample:
    def __init__(self, starts: Sequence[Position], seed: int, plies: int) -> None:
        self.starts = starts
        self.plies = plies
        self.random = Random(seed)
        self.games: list[list[Position]] = []  # Each with its last position.
        self.position: Position | None = None  # The one being looked at.

    def positions(self, most: int | None = None) -> Iterator[Position]:
        every = [position for game in self.games for position in game]
        return self.through(self.random.sample(every, min(most or len(every), len(every))))

    def unfinished(self, most: int | None = None) -> Iterator[Position]:
        return (it for it in self.positions(most) if it.outcome is None)

    def through(self, positions: Iterable[Position]) -> Iterator[Position]:
        for self.position in positions:
            yield self.position

    def place(self) -> str:
        """Where a check has failed."""
        with suppress(Exception):  # Its text may be what is broken.
            if self.position is not None:
                rules = self.position.game.variant.rules
                return f"; in {self.position.text!r}" + (f" under {rules}" if rules else "")
        return ""
