"""The leader's active jobs, and their claims on the workers of the cluster's own hosts."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterator, KeysView
from typing import NamedTuple

from plyworks.scheduler.fair_order import FairOrder
from plyworks.scheduler.job_run import JobRun
from plyworks_workers.queue.members import GameVersion

# How much more worker time a job with a long task may use than a job that has no worker.
_TURN_SECONDS = 0.5
_LONG_TURN_SECONDS = 10.0  # The same between two long searches, which are costly to swap.


class Needs(NamedTuple):
    """What a job's tasks need of a worker."""

    game_version: GameVersion | None
    is_timed: bool
    is_background: bool


class _Entry(NamedTuple):
    needs: Needs
    tasks: int
    paused: bool
    service: float


class RunQueue:
    def __init__(self) -> None:
        self.tasks = Counter[Needs]()  # Those that hold a slot of the back end.
        self.unpaused = Counter[Needs]()  # Jobs.
        self.jobs = Counter[Needs]()
        self.busy: dict[str, JobRun] = {}  # Those with open tasks.
        self._runs: dict[str, JobRun] = {}
        self._entries: dict[str, _Entry] = {}  # Each job as of its last `update`.
        self._order = FairOrder()
        self._services: list[float] = []
        self._holders: dict[str, JobRun] = {}
        self._perhaps_holders: set[str] = set()

    def __iter__(self) -> Iterator[JobRun]:
        return iter(self._runs.values())

    def ids(self) -> KeysView[str]:
        return self._runs.keys()

    def get(self, job_id: str) -> JobRun | None:
        return self._runs.get(job_id)

    def update(self, run: JobRun) -> None:
        """Adds a job, or takes note of what has changed in it."""
        self._forget(run.id)
        needs = Needs(run.game_version, run.is_timed, run.is_background)
        entry = _Entry(needs, len(run.at_hosts), run.paused, run.service)
        self._runs[run.id], self._entries[run.id] = run, entry
        self._count(entry, 1)
        insort(self._services, entry.service)
        is_ready = not (run.paused or run.waits_for_a_result)
        lane = (needs, run.has_had_a_worker, run.was_recalled) if is_ready else None
        self._order.update(run, entry.tasks, lane)
        if run.ledger.open_tasks:
            self.busy[run.id] = run
            self._perhaps_holders.add(run.id)

    def remove(self, job_id: str) -> None:
        self._forget(job_id)
        self._order.remove(job_id)

    def least_service(self) -> float:
        return self._services[0] if self._services else 0.0

    def firsts(self) -> list[JobRun]:
        """Of the jobs that could take a worker, the first of each lane, the best claim first."""
        return self._order.firsts()

    def holders(self) -> list[JobRun]:
        """The jobs with long tasks, those with the weakest claim first."""
        while self._perhaps_holders:
            run = self._runs[self._perhaps_holders.pop()]
            if run.long_task(at_any_cost=True):
                self._holders[run.id] = run
        return sorted(self._holders.values(), key=self._weakness)

    def must_make_way(self, holder: JobRun, claimant: JobRun) -> bool:
        """Whether a job must give up a long task, such as a team's member, to another job."""
        if claimant.priority != holder.priority:
            return claimant.priority > holder.priority
        turn = _LONG_TURN_SECONDS if claimant.was_recalled else _TURN_SECONDS
        if claimant.owner == holder.owner:
            held, had = len(holder.at_hosts), len(claimant.at_hosts)
            if held != 1 or had != 0:
                return held - had > 1
            return not claimant.has_had_a_worker or holder.service - claimant.service >= turn
        holds, has = self._order.share_of(holder), self._order.share_of(claimant)
        if holds.tasks - has.tasks != 1:
            return holds.tasks - has.tasks > 1
        # Users take turns with a worker that is left over.
        lead = holds.service - has.service
        return not has.has_had_a_worker or lead >= (_LONG_TURN_SECONDS if has.tasks else turn)

    def _forget(self, job_id: str) -> None:
        if (entry := self._entries.pop(job_id, None)) is None:
            return
        for runs in (self._runs, self.busy, self._holders):
            runs.pop(job_id, None)
        self._perhaps_holders.discard(job_id)
        self._count(entry, -1)
        del self._services[bisect_left(self._services, entry.service)]

    def _weakness(self, run: JobRun) -> tuple[float, ...]:
        *rank, arrival = self._order.rank(run)
        return *(-it for it in rank), arrival

    def _count(self, entry: _Entry, sign: int) -> None:
        self.tasks[entry.needs] += sign * entry.tasks
        self.unpaused[entry.needs] += sign * (not entry.paused)
        self.jobs[entry.needs] += sign
        if not self.jobs[entry.needs]:
            del self.tasks[entry.needs], self.unpaused[entry.needs], self.jobs[entry.needs]
