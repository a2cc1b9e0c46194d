"""The order in which jobs get one set of workers: by priority, then by user, then by job.

The order is updated as each job changes, so choosing the next job never scans all of them.
"""

from bisect import bisect_left, insort
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from plyworks.scheduler.job_run import JobRun


@dataclass
class Share:
    """What one user's jobs of one priority hold and have had."""

    jobs: int = 0
    unpaused: int = 0
    tasks: int = 0
    service: float = 0.0  # Seconds of workers' time, by which users take turns.
    has_had_a_worker: bool = False


_Place = tuple[int, float, int, str]  # A job's tasks, its service, its order of arrival, its ID.


class _Entry(NamedTuple):
    run: JobRun
    paused: bool
    lane: Hashable
    place: _Place


class FairOrder:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}  # Each job as of its last `update`.
        self._shares: dict[tuple[int, str], Share] = {}
        self._lanes: dict[Hashable, list[_Place]] = {}
        self._arrivals = count()

    def update(self, run: JobRun, tasks: int, lane: Hashable) -> None:
        """Adds a job, or takes note of what has changed in it.

        Any worker that suits one job of a lane suits them all. A job whose lane is None cannot
        take a worker now.
        """
        before = self._entries.get(run.id)
        _, service, arrival, _ = before.place if before else (0, run.service, None, "")
        place = (tasks, run.service, next(self._arrivals) if arrival is None else arrival, run.id)
        share = self._shares.setdefault(_key(run), Share())
        if not (share.unpaused or run.paused):  # Nobody is owed the time for which they were away.
            share.service = max(share.service, self._least_service(run.priority))
        share.service += run.service - service
        share.has_had_a_worker |= tasks > 0
        entry = _Entry(run, run.paused, None if lane is None else (_key(run), lane), place)
        self._count(entry, 1)
        self.remove(run.id)
        self._entries[run.id] = entry
        if entry.lane:
            insort(self._lanes.setdefault(entry.lane, []), place)

    def remove(self, job_id: str) -> None:
        if (entry := self._entries.pop(job_id, None)) is None:
            return
        self._count(entry, -1)
        if entry.lane:
            places = self._lanes[entry.lane]
            del places[bisect_left(places, entry.place)]
            if not places:
                del self._lanes[entry.lane]

    def firsts(self) -> list[JobRun]:
        """The first job of each user in each lane, the best claim first."""
        return sorted((self._entries[it[0][-1]].run for it in self._lanes.values()), key=self.rank)

    def rank(self, run: JobRun) -> tuple[float, ...]:
        """The job with the lowest gets the next free worker."""
        share, (tasks, service, arrival, _) = self.share_of(run), self._entries[run.id].place
        return -run.priority, share.tasks, share.service, tasks, service, arrival

    def share_of(self, run: JobRun) -> Share:
        return self._shares[_key(run)]

    def _least_service(self, priority: int) -> float:
        peers = (it for key, it in self._shares.items() if key[0] == priority and it.unpaused)
        return min((it.service for it in peers), default=0.0)

    def _count(self, entry: _Entry, sign: int) -> None:
        share = self.share_of(entry.run)
        share.jobs += sign
        share.unpaused += sign * (not entry.paused)
        share.tasks += sign * entry.place[0]
        if not share.jobs:
            del self._shares[_key(entry.run)]


def _key(run: JobRun) -> tuple[int, str]:
    return run.priority, run.owner
