"""Pools the games of a league's jobs, and rates its entrants from them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypedDict

from plyworks.kinds.tournament.standings import rows_of
from plyworks.kinds.tournament.stored import Outputs, Pairs, read_outputs
from plyworks.kinds.tournament.tally import no_totals
from plyworks.stats.anchored import ANCHOR, Scale
from plyworks.stats.pairing import Goal, Table, Verdict
from plyworks.stats.ratings import Cluster
from plyworks.store.jobs import ENDED_STATES, JobRecord, JobStore
from plyworks.store.leagues import League
from plyworks_workers.protocol import records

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


class Part(NamedTuple):
    """One of a league's jobs."""

    job: JobRecord
    outputs: Outputs
    sittings: Sittings
    repeats: Mapping[str, int]  # By table, the games that repeat an earlier one of the league.
    numbers: dict[int, int]  # Each contestant's in the league, unless it has been replaced.

    @property
    def task(self) -> Task:
        task: Task = self.outputs.settings["league"]
        return task

    def goals(self) -> list[Goal]:
        """Each is measured against the contestants that stand before it."""
        everybody, precision = list(self.numbers.values()), self.task["precision"]
        return [
            Goal(number, everybody[:place] or everybody[1:], precision)
            for place, (contestant, number) in enumerate(self.numbers.items())
            if contestant >= self.task["first_goal"]
        ]

    def pairs(self) -> Iterator[tuple[Pairs, float]]:
        """With the league's numbers, and the share of their table's games that were no repeats."""
        games: Counter[str] = Counter()
        for pairs in self.outputs.pairs:
            games[table_key(pairs.games[0][0])] += pairs.times * len(pairs.games)
        for pairs in self.outputs.pairs:
            if self.numbers.keys() >= set(table := pairs.games[0][0]):
                renumbered = [([self.numbers[it] for it in own], end) for own, end in pairs.games]
                key = table_key(table)
                yield pairs._replace(games=renumbered), 1 - self.repeats.get(key, 0) / games[key]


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
        self.parts = {it: self._read(store, store.read(it), known.get(it)) for it in job_ids}
        self.terms: dict[str, Any] = self.parts[league.jobs[0]].outputs.settings
        self._pairs = [it for part in self.parts.values() for it in part.pairs()]
        # For each entrant, the latest job that was to rate it.
        self.latest: dict[int, tuple[Part, Goal]] = {
            goal.entrant: (part, goal) for part in self.parts.values() for goal in part.goals()
        }

    def _read(self, store: JobStore, job: JobRecord, part: Part | None) -> Part:
        if part is None or job.ended is None or job.ended != part.job.ended:
            outputs = read_outputs(store, job)
            found = store.read_outputs(job.id, [SITTINGS, REPEATS])
            sittings, repeats = (it and records.unpack(it) for it in found)
            part = Part(job, outputs, sittings or no_sittings(), repeats or {}, {})
        builds = zip(part.outputs.settings["names"], part.task["builds"], strict=True)
        numbers = {n: self._numbers[it] for n, it in enumerate(builds) if it in self._numbers}
        return part._replace(numbers=numbers)

    @cached_property
    def scale(self) -> Scale:
        """Of whole pairs only, since half of one would favour a seat."""
        clusters: list[Cluster] = [
            (rows_of(pairs), pairs.times * fresh)
            for pairs, fresh in self._pairs
            if pairs.is_complete and fresh > 0
        ]
        return Scale(self.names, clusters)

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
        return any(entrant in pairs.games[0][0] for pairs, _ in self._pairs)

    def open_job(self, entrant: int) -> JobRecord | None:
        """The job that is rating it now."""
        job = self.latest[entrant][0].job if entrant in self.latest else None
        return job if job and job.state not in ENDED_STATES else None

    def spent_tables(self, fewest_games: int) -> set[Table]:
        """Those at which at least half of the games were repeats."""
        games: Counter[Table] = Counter()
        fresh_games: dict[Table, float] = {}
        for pairs, fresh in self._pairs:
            table = tuple(sorted(pairs.games[0][0]))
            games[table] += (count := pairs.times * len(pairs.games))
            fresh_games[table] = fresh_games.get(table, 0) + count * fresh
        return {it for it, n in games.items() if n >= max(fewest_games, 2 * fresh_games[it])}

    def outputs(self) -> Outputs:
        """As if it were all one tournament, with what its standings and crosstable need."""
        totals = no_totals(len(self.names))
        for part in self.parts.values():
            own = part.outputs.totals
            totals["games"] += own["games"]
            for contestant, number in part.numbers.items():
                totals["sixths"][number] += own["sixths"][contestant]
                forfeits = Counter(totals["forfeits"].get(str(number)))
                forfeits.update(own["forfeits"].get(str(contestant)))
                totals["forfeits"][str(number)] = dict(forfeits)
        founding = self.parts[self.league.jobs[0]].outputs
        settings = self.terms | {"names": self.names, "armies": None}
        pairs = [it for it, _ in self._pairs]
        return founding._replace(settings=settings, totals=totals, pairs=pairs)
