"""Plays a league's games in rounds, each chosen from all the results before it.

A round begins only when the last is complete, so the games do not depend on the workers.
"""

import hashlib
from bisect import bisect_right
from collections import Counter
from typing import Any

from plyworks.jobs.planner import JobFailure, Progress
from plyworks.kinds.league.joining import join
from plyworks.kinds.league.pool import (
    REPEATS,
    SITTINGS,
    Ending,
    Part,
    Pool,
    Sittings,
    no_sittings,
    table_key,
)
from plyworks.kinds.tournament.games_planner import GamesPlanner
from plyworks.kinds.tournament.stored import read_stored
from plyworks.stats.anchored import ANCHOR
from plyworks.stats.pairing import Goal, Table, choose_tables, pairs_to_go, round_size, verdict
from plyworks.store.jobs import JobStore
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.errors import InputError
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import seated
from plyworks_workers.tournaments.stored import StoredGame, unpack_run

_PAIRS_TO_SHOW_REPEATS = 4


class _WithUnstoredOutputs(JobStore):
    """Reads one job as its planner has it now."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger.redis)
        self._ledger = ledger

    def read_outputs(self, job_id: str, names: list[str]) -> list[Any]:
        if job_id != self._ledger.job_id:
            return super().read_outputs(job_id, names)
        return [it and records.pack(it) for it in map(self._ledger.read_output, names)]


class LeaguePlanner(GamesPlanner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._store = _WithUnstoredOutputs(ledger)
        self._sittings: Sittings = ledger.read_output(SITTINGS) or no_sittings()
        self.batches.total = self.total = max(self._sittings["ends"], default=0)
        self._detail = ""
        self._seen: set[bytes] = set()
        self._repeats: Counter[str] = Counter()
        self._earlier: dict[str, Part] = {}
        self._recall_games(self._pool())
        if self._is_round_over:
            self._draw(self._pool())

    def share(self, games: list[int]) -> tuple[list[int], list[list[int]] | None]:
        table = self._table(games[0])
        self.batches.returned[:0] = [it for it in games if self._table(it) != table]
        return [it for it in games if self._table(it) == table], [table]

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        try:
            super().absorb(task_id, task, result)
        except JobFailure as failure:
            raise JobFailure(f"{failure}\n{self._way_out()}") from None
        if self._is_round_over:
            self._draw(self._pool())

    def take_run(self, first: int, packed: bytes) -> None:
        super().take_run(first, packed)
        for game in unpack_run(packed):
            self._note_game(game)

    def disown(self, guests: set[str]) -> int:
        """The same games are played again, so that the other hosts' can all be inherited."""
        reached = super().disown(guests)
        self.ledger.save_output(SITTINGS, self._sittings | {"endings": {}})
        return reached

    def progress(self) -> Progress:
        done = self.tally.totals["games"]
        if self._is_round_over:
            return Progress(done, done, finished=True)
        return Progress(done, self.total, False, self._detail)

    @property
    def _is_round_over(self) -> bool:
        return self.tally.totals["games"] == self.batches.total

    def _way_out(self) -> str:
        """Retiring the anchor would not help while nothing else ties a newcomer to the scale."""
        pool = self._pool()
        name = pool.league.name
        if not pool.has_games(ANCHOR):
            return (
                f"If the anchor {pool.names[ANCHOR]!r} is at fault, `plyworks league drop {name}` "
                "lets you create the league again with another"
            )
        return (
            f"If an opponent is at fault, `plyworks league retire {name} ENTRANT` takes it out of "
            "play, and `plyworks league rate` with the newcomer's name then goes on"
        )

    def _pool(self) -> Pool:
        job_id = self.ledger.job_id
        try:
            pool = Pool(self._store, join(self._store, job_id), job_id, self._earlier)
        except InputError as error:
            raise JobFailure(str(error)) from None
        if len(pool.parts[job_id].numbers) < len(self.names):
            raise JobFailure("another build has since taken the name of one of its entrants")
        self._earlier = {key: it for key, it in pool.parts.items() if key != job_id}
        return pool

    def _recall_games(self, pool: Pool) -> None:
        """Those that this job's could repeat, which are its own and its entrants' earlier ones."""
        own = pool.parts[self.ledger.job_id]
        rated = {goal.entrant for goal in own.goals}
        self.ledger.save_output(REPEATS, self._repeats)
        for part in pool.parts.values():
            if part is not own and not all(map(rated.isdisjoint, part.tables)):
                names, games = part.outputs.settings["names"], read_stored(self._store, part.job.id)
                self._seen.update(_digest(names, game) for _, game in games)
        for run in self.stored_runs().values():
            for game in unpack_run(run):
                self._note_game(game)

    def _note_game(self, game: StoredGame) -> None:
        if (digest := _digest(self.names, game)) in self._seen:
            self._repeats[table_key(game.contestants)] += 1
            self.ledger.save_output(REPEATS, self._repeats)
        self._seen.add(digest)

    def _draw(self, pool: Pool) -> None:
        """Adds the next round, unless every entrant has had its games."""
        own, sittings = pool.parts[self.ledger.job_id], self._sittings
        contestants = {number: contestant for contestant, number in own.numbers.items()}
        spent = pool.spent_tables(_PAIRS_TO_SHOW_REPEATS * self.schedule.games_a_pair)
        sittings["endings"], self._detail, expected = {}, "", self.batches.total
        for goal in own.goals:
            name, scale = pool.names[goal.entrant], pool.scale
            most = max(own.task["max_games"] // self.schedule.games_a_pair, 1)
            left = most - sittings["pairs"].get(name, 0)
            tables = self._choose(pool, own, goal, left, spent)
            if isinstance(tables, str):
                sittings["endings"][name] = tables
                continue
            for table, pairs in sorted(tables.items()):
                self.batches.total += pairs * self.schedule.games_a_pair
                sittings["ends"].append(self.batches.total)
                sittings["tables"].append(sorted(contestants[it] for it in table))
            sittings["pairs"][name] = sittings["pairs"].get(name, 0) + tables.total()
            to_go = max(min(pairs_to_go(scale, goal), left), tables.total())
            expected += to_go * self.schedule.games_a_pair
            if scale.is_rated[goal.entrant]:
                elo, margin = scale.elo[goal.entrant], scale.margin(goal.entrant, goal.peers)
                self._detail = f"{name} {elo:+z.0f} ± {margin:.0f}"
        self.total = expected
        self.ledger.save_output(SITTINGS, sittings)

    def _choose(
        self, pool: Pool, own: Part, goal: Goal, left: int, spent: set[Table]
    ) -> Counter[Table] | Ending:
        if ending := verdict(pool.scale, goal):
            return ending
        if left <= 0:
            return "cap"
        # An opponent that retires while the job runs gets no more games.
        entries, everybody = pool.league.entries, list(own.numbers.values())
        field = [it for it in everybody if it == goal.entrant or not entries[it].is_retired]
        field = field if len(field) >= self.schedule.seats else everybody
        pairs = min(round_size(pool.scale, goal), left)
        return (
            choose_tables(pool.scale, goal, field, self.schedule.seats, pairs, spent) or "repeats"
        )

    def _contestants(self, index: int) -> list[int]:
        return seated(self._table(index), self.schedule.fixture(index).seating)

    def _table(self, index: int) -> list[int]:
        return self._sittings["tables"][bisect_right(self._sittings["ends"], index)]


def _digest(names: list[str], game: StoredGame) -> bytes:
    text = f"{[names[it] for it in game.contestants]}{game.start}{game.moves}"
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
