"""How far a tune has come: all that its planner and its report know of the values."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from plyworks_workers.tournaments.spsa import Parameter, Spsa

# A path has fewer points where the paths together would have too many.
_MOST_POINTS, _FEWEST_POINTS, _ALL_POINTS = 100, 5, 20_000
_ON_THE_WAY = 0.4  # The part of the games in which the values are taken to be still arriving.


@dataclass
class Course:
    values: list[float]
    sums: list[float]  # Of the values after each later game.
    summed: int = 0
    games: int = 0
    whole: list[str] = field(default_factory=list)  # The options that the bot declares whole.

    @classmethod
    def restore(cls, stored: dict[str, Any] | None, settings: Mapping[str, Any]) -> Self:
        starts = [Parameter(*it).start for it in settings["tuning"]["parameters"]]
        return cls(**stored) if stored else cls(starts, [0.0] * len(starts))

    def count_game(self, total: int) -> bool:
        """Whether the path takes a point here."""
        self.games += 1
        if self.games > _ON_THE_WAY * total:
            self.sums = list(map(operator.add, self.sums, self.values))
            self.summed += 1
        points = min(max(_ALL_POINTS // len(self.values), _FEWEST_POINTS), _MOST_POINTS)
        return self.games * points // total > (self.games - 1) * points // total

    def estimate(self) -> list[float]:
        """The mean is nearer the optimum than the last value, which is still jumping about."""
        return [it / self.summed for it in self.sums] if self.summed else self.values

    def spsa(self, settings: Mapping[str, Any]) -> Spsa:
        return Spsa(settings["tuning"], settings["seed"], self.whole)
