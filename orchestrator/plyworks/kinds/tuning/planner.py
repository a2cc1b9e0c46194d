"""Hands out games with the current values, and takes an SPSA step as each game comes back."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from plyworks.jobs.planner import Progress
from plyworks.kinds.tournament.games_planner import GamesPlanner
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.tasks.games import GamesTask
from plyworks_workers.tournaments.spsa import (
    MINUS,
    PLUS,
    START,
    START_AGAIN,
    TUNED,
    Parameter,
    Spsa,
)
from plyworks_workers.tournaments.stored import sixths, unpack_run

# A path has fewer points where the paths together would have too many.
_MOST_POINTS, _FEWEST_POINTS, _ALL_POINTS = 100, 5, 20_000
_ON_THE_WAY = 0.4  # The part of the games in which the values are taken to be still arriving.

# Games that are out miss each other's steps, so together they are only this share of the budget.
_MOST_OUT = 1 / 25


@dataclass
class TuningState:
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


class TunePlanner(GamesPlanner):
    """No game waits for another, until the closing match needs the final values."""

    disowns_all = True  # Each game's values follow from the results before it.

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._course = TuningState.restore(ledger.read_output("course"), ledger.settings)
        self._spsa = self._course.spsa(ledger.settings)
        self._path: list[list[float]] = ledger.read_output("path") or []
        self._budget = self.batches.total = self._spsa.pairs * self.schedule.games_a_pair
        self._close_if_tuned()

    def room(self, workers: int) -> float:
        if self._is_tuned:
            return super().room(workers)
        return max(_MOST_OUT * self._budget / workers, self.schedule.games_a_pair)

    def guest_task(self, most: int, workers: int) -> GamesTask | None:
        """A host's result must first have said which options are whole."""
        out = self.batches.dealt - len(self.batches.returned) - self._course.games
        if not self._is_tuned:
            most = min(most, int(_MOST_OUT * self._budget) - out)
        return super().guest_task(most, workers) if self._course.games and most > 0 else None

    def task_for(self, games: list[int]) -> GamesTask:
        values = self._course.estimate() if self._is_tuned else self._course.values
        whole = self._course.whole
        return super().task_for(games) | {"tables": self.tables, "values": values, "whole": whole}

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        super().absorb(task_id, task, result)
        if (whole := result.get("whole")) and whole != self._course.whole:
            self._course.whole = whole
            self._spsa = self._course.spsa(self.ledger.settings)
        self.ledger.save_output("course", vars(self._course))
        self._close_if_tuned()

    def take_run(self, first: int, packed: bytes) -> None:
        super().take_run(first, packed)
        if first >= self._budget:
            return
        course, games_a_pair = self._course, self.schedule.games_a_pair
        for index, game in enumerate(unpack_run(packed), start=first):
            plus, minus = (
                sixths(game.scorers, game.contestants.index(it) + 1) for it in (PLUS, MINUS)
            )
            if plus != minus:
                # A pair of six games then adds about as much noise as one of two.
                lead = (plus - minus) / 6 / math.sqrt(games_a_pair / 2)
                course.values = self._spsa.stepped(course.values, index // games_a_pair, lead)
            if course.count_game(self._budget):
                self._path.append([course.games, *course.values])
                self.ledger.save_output("path", self._path)

    def progress(self) -> Progress:
        progress = super().progress()
        is_closing = self._is_tuned and not progress.finished
        return progress._replace(detail="closing match" if is_closing else "")

    @property
    def _is_tuned(self) -> bool:
        return self._course.games == self._budget

    def _close_if_tuned(self) -> None:
        if self._is_tuned:
            self.tables = [[TUNED, START, START_AGAIN][: self.schedule.seats]]
            self.batches.total = self.total
