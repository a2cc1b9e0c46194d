"""The planners of the formats whose next games depend on the results so far."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

from plyworks.jobs.planner import Planner, Progress
from plyworks.kinds.tournament import bracket as brackets
from plyworks.kinds.tournament.bracket import round_name
from plyworks.kinds.tournament.games_planner import GamesPlanner
from plyworks.kinds.tournament.swiss import Round, bye_points, count_byes, draw_round
from plyworks.stats.sprt import Sprt
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.tournaments.schedule import seated
from plyworks_workers.tournaments.stored import StoredGame, pack_run, sixths, unpack_run

# Each pair costs the orchestrator an LLR, so a batch must not keep it from other jobs for long.
_LARGEST_SPRT_BATCH = {"logistic": 400, "normalized": 60}
_BATCHES_AHEAD = 8  # For each slot: how far play may run ahead of a game that is still out.


def create(ledger: Ledger) -> Planner:
    planners = {"swiss": SwissPlanner, "sprt": SprtPlanner, "knockout": KnockoutPlanner}
    return planners.get(ledger.settings["format"], GamesPlanner)(ledger)


class SwissPlanner(GamesPlanner):
    """Draws each round only when the one before is complete."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._rounds: list[Round] = ledger.read_output("rounds") or []
        if self._rounds:
            self.tables = self._rounds[-1]["tables"]
        else:
            self._draw()

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        super().absorb(task_id, task, result)
        if self.tally.totals["games"] == self.batches.total < self.total:
            self._draw()

    def progress(self) -> Progress:
        progress = super().progress()
        stage = f"round {len(self._rounds)} of {self.ledger.settings['rounds']}"
        return progress._replace(detail="" if progress.finished else stage)

    def _draw(self) -> None:
        settings, (seats, games_a_pair, _) = self.ledger.settings, self.schedule
        byes, worth = count_byes(self._rounds), bye_points(settings["pairs"], games_a_pair, seats)
        points = [it + 6 * worth * byes[n] for n, it in enumerate(self.tally.totals["sixths"])]
        self._rounds.append(draw_round(points, self._rounds, seats, settings["seed"]))
        self.ledger.save_output("rounds", self._rounds)
        self.tables = self._rounds[-1]["tables"]
        self.batches.total = len(self._rounds) * self.games_a_round


class SprtPlanner(GamesPlanner):
    """Takes complete pairs in schedule order, since quick games would otherwise count first.

    A game is stored only when its pair is counted, so those past the verdict leave no trace.
    """

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        fresh = ledger.settings["sprt"] | {"cap": ledger.settings["pairs"]}
        self._test = Sprt(**(ledger.read_output("sprt") or fresh))
        self._waiting: dict[int, bytes] = {
            int(name.removeprefix("waiting:")): packed
            for name, packed in self.plan.items()
            if name.startswith("waiting:")
        }
        self._seen = {name for name in self.plan if name.startswith("seen:")}
        self.batches.largest = min(self.batches.largest, _LARGEST_SPRT_BATCH[self._test.model])

    def room(self, workers: int) -> float:
        batches = self.batches
        ahead = batches.dealt - self._settled
        is_far_ahead = ahead > _BATCHES_AHEAD * workers * max(batches.largest, 8)
        if self._test.verdict or (is_far_ahead and not (batches.returned or batches.suspects)):
            return 0
        return super().room(workers)

    def runs_in_order(self) -> Iterator[tuple[int, bytes]]:
        return chain(super().runs_in_order(), sorted(self._waiting.items()))

    def take_run(self, first: int, packed: bytes) -> None:
        if self._test.verdict:
            return
        self._hold(first, packed)
        start = self._settled
        games: list[StoredGame] = []
        while run := self._waiting.get(start + len(games)):
            self._hold(start + len(games), None)
            games += unpack_run(run)
        stored = counted = 0
        while counted + 2 <= len(games) and not self._test.verdict:
            pair = games[counted : counted + 2]
            if self.counts(pair):
                self._count(*pair)
            else:
                self._store(start + stored, games[stored:counted])
                self.tally.leave_out(2)
                stored = counted + 2
            counted += 2
        self._store(start + stored, games[stored:counted])
        if self._settled == self.total:
            self._test.verdict = self._test.verdict or "inconclusive"
        if games[counted:] and not self._test.verdict:
            self._hold(start + counted, pack_run(games[counted:]))
        self.ledger.save_output("sprt", vars(self._test))

    def progress(self) -> Progress:
        test, done = self._test, self._settled
        if test.verdict:
            return Progress(done, done, finished=True)
        detail = f"LLR {test.llr:z.2f} ({test.lower:.2f}, {test.upper:.2f})"
        return Progress(done, self.total, False, detail)

    @property
    def _settled(self) -> int:
        """How many games from the first on have been counted or left out."""
        return 2 * (self._test.pairs + self._test.repeats) + self.tally.totals.get("left_out", 0)

    def _count(self, home: StoredGame, away: StoredGame) -> None:
        played = repr([(it.start, it.moves, it.scorers) for it in (home, away)])
        name = f"seen:{hashlib.blake2b(played.encode(), digest_size=8).hexdigest()}"
        if name in self._seen:
            self._test.add_repeat()
            return
        self._seen.add(name)
        self.ledger.save_plan(name, True)
        self._test.add((sixths(home.scorers, 1) + sixths(away.scorers, 2)) // 3)

    def _store(self, first: int, games: list[StoredGame]) -> None:
        for offset in range(0, len(games), size := self.batches.largest * 2):
            self.tally.add(first + offset, games[offset : offset + size])

    def _hold(self, first: int, packed: bytes | None) -> None:
        if packed:
            self._waiting[first] = packed
        else:
            del self._waiting[first]
        self.ledger.save_plan(f"waiting:{first}", packed)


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
