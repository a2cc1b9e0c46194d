"""Pools the games of a league's jobs, and rates its entrants from them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal, TypedDict

from plyworks.kinds.tournament.standings import rows_of
from plyworks.kinds.tournament.stored import Outputs, Pairs, read_outputs
from plyworks.kinds.tournament.tally import no_totals
from plyworks.stats.anchored import ANCHOR, Scale
from plyworks.stats.pairing import Goal, Table, Verdict
from plyworks.stats.ratings import Clusters
from plyworks.store.jobs import ENDED_STATES, JobRecord, JobStore
from plyworks.store.leagues import League
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys

SITTINGS, REPEATS = "sittings", "repeats"  # Outputs of a league's job.

Ending = Verdict | Literal["repeats", "cap"]


class Task(TypedDict):
    """What a job is to do for its league. It is the job's setting `league`."""

    name: str
    founder: str | None  # The league's first job. None in that job itself.
    builds: list[str]  # By contestant, their digests.
    engines: list[str | None]  # By contestant, the fingerprint of our engine if that plays.
    brought: list[int]  # The contestants whose files are in this job's input.
    first_goal: int  # The job rates the contestants from this one on.
    precision: float
    max_games: int


class Sittings(TypedDict):
    """The games that a job has decided on so far."""

    ends: list[int]  # For each run of games at one table, the index after its last.
    tables: list[list[int]]
    pairs: dict[str, int]  # By name, those that were drawn for each entrant's sake.
    endings: dict[str, Ending]  # By name, for those that need no more.


def no_sittings() -> Sittings:
    return Sittings(ends=[], tables=[], pairs={}, endings={})


def table_key(contestants: list[int]) -> str:
    return " ".join(map(str, sorted(contestants)))


@dataclass(frozen=True)
class Part:
    """One of a league's jobs. What follows from it is kept, since every round needs it again."""

    job: JobRecord
    outputs: Outputs
    sittings: Sittings
    repeats: Mapping[str, int]  # By table, the games that repeat an earlier one of the league.
    numbers: dict[int, int]  # Each contestant's in the league, unless it has been replaced.

    @property
    def task(self) -> Task:
        task: Task = self.outputs.settings["league"]
        return task

    @cached_property
    def goals(self) -> list[Goal]:
        """Each is measured against the contestants that stand before it."""
        everybody, precision = list(self.numbers.values()), self.task["precision"]
        return [
            Goal(number, everybody[:place] or everybody[1:], precision)
            for place, (contestant, number) in enumerate(self.numbers.items())
            if contestant >= self.task["first_goal"]
        ]

    @cached_property
    def pairs(self) -> list[tuple[Pairs, float]]:
        """With the league's numbers, and the share of their table's games that were no repeats."""
        games: Counter[str] = Counter()
        for pairs in self.outputs.pairs:
            games[table_key(pairs.games[0][0])] += pairs.times * len(pairs.games)
        found = []
        for pairs in self.outputs.pairs:
            if self.numbers.keys() >= set(table := pairs.games[0][0]):
                renumbered = [([self.numbers[it] for it in own], end) for own, end in pairs.games]
                fresh = 1 - self.repeats.get(key := table_key(table), 0) / games[key]
                found.append((Pairs(renumbered, pairs.is_complete, pairs.times), fresh))
        return found

    @cached_property
    def clusters(self) -> Clusters:
        """Of whole pairs only, since half of one would favour a seat."""
        whole = ((it, fresh) for it, fresh in self.pairs if it.is_complete and fresh > 0)
        return Clusters.of([(rows_of(it), it.times * fresh) for it, fresh in whole])

    @cached_property
    def tables(self) -> dict[Table, tuple[int, float]]:
        """Each one's games, and the share of them that were no repeats."""
        found: dict[Table, tuple[int, float]] = {}
        for pairs, fresh in self.pairs:
            games, _ = found.get(table := tuple(sorted(pairs.games[0][0])), (0, 0))
            found[table] = games + pairs.times * len(pairs.games), fresh
        return found


class Pool:
    def __init__(
        self,
        store: JobStore,
        league: League,
        last_job: str | None = None,
        known: Mapping[str, Part] = MappingProxyType({}),
    ) -> None:
        """With `last_job`, later jobs and their entrants are left out.

        Of the `known` parts, those are used again whose jobs have not run since.
        """
        self.league = league
        self.names = [it.name for it in league.entries]
        self._numbers = {(it.name, it.build): n for n, it in enumerate(league.entries)}
        job_ids = league.jobs[: league.jobs.index(last_job) + 1] if last_job else league.jobs
        ends = store.redis.pipeline(transaction=False)
        for job_id in job_ids:
            ends.hget(keys.job(job_id), "ended")
        self.parts = {
            job_id: self._read(store, job_id, known.get(job_id), ended and int(ended) / 1000)
            for job_id, ended in zip(job_ids, ends.execute(), strict=True)
        }
        self.terms: dict[str, Any] = self.parts[league.jobs[0]].outputs.settings
        # For each entrant, the latest job that was to rate it.
        self.latest: dict[int, tuple[Part, Goal]] = {
            goal.entrant: (part, goal) for part in self.parts.values() for goal in part.goals
        }

    def _read(self, store: JobStore, job_id: str, part: Part | None, ended: float | None) -> Part:
        if part is None or ended is None or ended != part.job.ended:
            job = store.read(job_id)
            outputs = read_outputs(store, job)
            found = store.read_outputs(job.id, [SITTINGS, REPEATS])
            sittings, repeats = (it and records.unpack(it) for it in found)
            part = Part(job, outputs, sittings or no_sittings(), repeats or {}, {})
        builds = zip(part.outputs.settings["names"], part.task["builds"], strict=True)
        numbers = {n: self._numbers[it] for n, it in enumerate(builds) if it in self._numbers}
        return part if numbers == part.numbers else replace(part, numbers=numbers)

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.names, Clusters.joined(it.clusters for it in self.parts.values()))

    def margin(self, entrant: int) -> float:
        """Its `elo_95`. The anchor has no error, by definition."""
        if entrant == ANCHOR:
            return 0.0
        return self.scale.margin(entrant, self.latest[entrant][1].peers)

    def home(self, entrant: int) -> tuple[Part, int]:
        """The job that brought the entrant, and its place among that job's contestants."""
        part = self.parts[self.league.entries[entrant].job]
        return part, part.outputs.settings["names"].index(self.names[entrant])

    def has_games(self, entrant: int) -> bool:
        return any(entrant in table for part in self.parts.values() for table in part.tables)

    def open_job(self, entrant: int) -> JobRecord | None:
        """The job that is rating it now."""
        job = self.latest[entrant][0].job if entrant in self.latest else None
        return job if job and job.state not in ENDED_STATES else None

    def spent_tables(self, fewest_games: int) -> set[Table]:
        """Those at which at least half of the games were repeats."""
        games: Counter[Table] = Counter()
        fresh_games: dict[Table, float] = {}
        for part in self.parts.values():
            for table, (count, fresh) in part.tables.items():
                games[table] += count
                fresh_games[table] = fresh_games.get(table, 0) + count * fresh
        return {it for it, n in games.items() if n >= max(fewest_games, 2 * fresh_games[it])}

    @cached_property
    def outputs(self) -> Outputs:
        """As if it were all one tournament, with what its standings and crosstable need."""
        totals = no_totals(len(self.names))
        for part in self.parts.values():
            own = part.outputs.totals
            totals["games"] += own["games"]
            for contestant, number in part.numbers.items():
                totals["sixths"][number] += own["sixths"][contestant]
                if lost := own["forfeits"].get(str(contestant)):
                    earlier = Counter(totals["forfeits"].get(str(number)))
                    totals["forfeits"][str(number)] = dict(earlier + Counter(lost))
        founding = self.parts[self.league.jobs[0]].outputs
        settings = self.terms | {"names": self.names, "armies": None}
        pairs = [it for part in self.parts.values() for it, _ in part.pairs]
        return founding._replace(settings=settings, totals=totals, pairs=pairs)
