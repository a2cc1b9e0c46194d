"""Deals out games with the values as they are now, and steps as each game comes back."""

import math
from typing import Any

from plyworks.jobs.planner import Progress
from plyworks.kinds.tournament.dealing import GamesPlanner
from plyworks.kinds.tuning.course import Course
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.tasks.games import GamesTask
from plyworks_workers.tournaments.spsa import MINUS, PLUS, START, START_AGAIN, TUNED
from plyworks_workers.tournaments.stored import sixths, unpack_run

# Games that are out miss each other's steps, so together they are only this share of the budget.
_MOST_OUT = 1 / 25


class TunePlanner(GamesPlanner):
    """No game waits for another, until the closing match needs the final values."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._course = Course.restore(ledger.read_output("course"), ledger.settings)
        self._spsa = self._course.spsa(ledger.settings)
        self._path: list[list[float]] = ledger.read_output("path") or []
        self._budget = self.batches.total = self._spsa.pairs * self.schedule.games_a_pair
        self._close_if_tuned()

    def open_task(self, slots: int) -> str | None:
        if not self._is_tuned:
            most = max(_MOST_OUT * self._budget / slots, self.schedule.games_a_pair)
            self.batches.size = min(self.batches.size, most)
        return super().open_task(slots)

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
