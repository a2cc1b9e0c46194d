"""Plays a knockout stage by stage. Its schedule has one table, which each task brings along."""

from typing import Any

from plyworks.jobs.planner import Progress
from plyworks.kinds.tournament.dealing import GamesPlanner
from plyworks.kinds.tournament.knockout import bracket as brackets
from plyworks.kinds.tournament.knockout.result import round_name
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.tournaments.schedule import seated
from plyworks_workers.tournaments.stored import unpack_run


class KnockoutPlanner(GamesPlanner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._pairs, rules = ledger.settings["pairs"], ledger.settings["knockout"]
        self._extra_pairs: int = rules["extra_pairs"]
        self._bracket: brackets.Bracket = ledger.read_output("bracket") or brackets.draw(
            rules["seeds"], self._pairs
        )
        self.batches.total = self._bracket["end"]

    def share(self, games: list[int]) -> tuple[list[int], list[list[int]] | None]:
        table = self._table(games[0])
        self.batches.returned[:0] = [it for it in games if self._table(it) != table]
        return [it for it in games if self._table(it) == table], [table]

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        super().absorb(task_id, task, result)
        if self.tally.totals["games"] == self._bracket["end"]:
            brackets.advance(self._bracket, self._pairs, self._extra_pairs)
            self.batches.total = self._bracket["end"]
        self.ledger.save_output("bracket", self._bracket)

    def take_run(self, first: int, packed: bytes) -> None:
        super().take_run(first, packed)
        for index, game in enumerate(unpack_run(packed), start=first):
            brackets.count(self._bracket, index, game)

    def progress(self) -> Progress:
        done, rounds = self.tally.totals["games"], self._bracket["rounds"]
        if brackets.champion(self._bracket) is not None:
            return Progress(done, done, finished=True)
        extra = sum(2 * tie["extra_pairs"] for ties in rounds for tie in ties)
        return Progress(done, self.total + extra, False, round_name(len(rounds[-1])))

    def _contestants(self, index: int) -> list[int]:
        return seated(self._table(index), self.schedule.fixture(index).seating)

    def _table(self, index: int) -> list[int]:
        return sorted(brackets.tie_of(self._bracket, index)["players"])
