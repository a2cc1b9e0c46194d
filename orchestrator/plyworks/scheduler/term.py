"""One spell of leading. All of it is dropped after any error, and read again from Redis."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import redis

from plyworks.jobs.planner import JobFailure
from plyworks.scheduler.editions import GameMissing, what_to_install
from plyworks.scheduler.job_run import JobRun
from plyworks.scheduler.turns import must_make_way
from plyworks.store.errors import UnknownJobError
from plyworks.store.fence import Deposed, Fence
from plyworks.store.jobs import JobStore
from plyworks.store.scripts import for_lua
from plyworks_workers.backends import Backend
from plyworks_workers.queue import keys
from plyworks_workers.queue.leases import LIFETIME_SECONDS, TaskName
from plyworks_workers.queue.members import Edition, Members

# How long a message may go unclaimed while a worker is free, before it counts as lost.
_RESEND_SECONDS = 2.0
# How long holders of expired leases get to come back, once Redis has.
_REPRIEVE_SECONDS = 2.0
# How long one sweep may load planners, so that a new term with many jobs can renew its lead.
_LOADING_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Term:
    """No more tasks are out than workers can run, so priority decides as each one comes free."""

    def __init__(self, store: JobStore, backend: Backend, epoch: str) -> None:
        self._store = store
        self._fence = Fence(store.redis, epoch)
        self._backend = backend
        self._began = time.monotonic()
        self._slots = 0
        self._slots_with_a_core = 0
        self._workers_with: dict[Edition, int] = {}
        self._runs: dict[str, JobRun] = {}
        self._changed: set[str] = set()
        self._outbox: set[TaskName] = set()
        self._sent: dict[TaskName, float] = {}

    def sweep(self) -> None:
        """Looks at everything, and so repairs whatever a lost event or message left undone."""
        steady = round((time.monotonic() - self._began) * 1000)
        reply = self._fence.run("sweep", steady, _REPRIEVE_SECONDS * 1000, LIFETIME_SECONDS * 1000)
        live_workers, leases, ended, active = reply
        self._slots = self._backend.tend(live_workers)

        states = {job.decode(): state for job, state in zip(active[::2], active[1::2], strict=True)}
        loading_ends = time.monotonic() + _LOADING_SECONDS
        for job_id in [*states, *self._runs.keys() - states]:
            run = self._runs.get(job_id)
            if not run and time.monotonic() > loading_ends:
                continue
            state = states.get(job_id)
            if not run or run.ledger.open_tasks or not state or run.paused != (state == b"paused"):
                self.refresh(job_id, state)
        self._count_cores()
        self._count_editions()
        for lease, attempts, cause in ended:
            self._lease_ended(TaskName.parse(lease.decode()), attempts, cause.decode())
        self._resend_unclaimed({TaskName.parse(lease.decode()) for lease in leases})

    def handle(self, events: list[str]) -> None:
        job_ids = [event for event in events if ":" not in event]
        states = self._store.redis.hmget(keys.ACTIVE, job_ids) if job_ids else []
        for job_id, state in zip(job_ids, states, strict=True):
            self.refresh(job_id, state)
        self._outbox.update(TaskName.parse(event) for event in events if ":" in event)
        if not self._slots_with_a_core:
            self._count_cores()
        if any(run.edition not in (None, *self._workers_with) for run in self._runs.values()):
            self._count_editions()

    def refresh(self, job_id: str, state: bytes | None) -> None:
        if state is None:
            self._runs.pop(job_id, None)
            return
        with self._failing_only(job_id):
            if job_id not in self._runs:
                # A newcomer starts level with the others, and not with a claim to catch up.
                service = min((run.service for run in self._runs.values()), default=0.0)
                self._runs[job_id] = JobRun(self._store, self._store.read(job_id), service)
            self._runs[job_id].set_paused(state == b"paused")
            self._runs[job_id].absorb_results()
            self._changed.add(job_id)

    def dispatch(self) -> None:
        """Fills the free workers, stores every change, and only then sends the messages."""
        self._recall_the_surplus()
        self._open_tasks()
        self._make_way()
        while self._changed:
            job_id = self._changed.pop()
            with self._failing_only(job_id):
                run = self._runs.get(job_id)
                if run and not run.store(self._fence):
                    del self._runs[job_id]
                    self._open_tasks()
        names = [name for name in self._outbox if self._is_open(name)]
        self._outbox.clear()
        for edition in {self._runs[name.job].edition for name in names}:
            if edition is None or self._workers_with.get(edition):
                self._backend.send(
                    [it for it in names if self._runs[it.job].edition == edition], edition
                )
        self._sent.update(dict.fromkeys(names, time.monotonic()))

    def _open_tasks(self) -> None:
        while self._free_slots() > 0 and (ready := self._ready_runs()):
            self._open_task(min(ready, key=JobRun.rank))

    def _open_task(self, run: JobRun) -> bool:
        task_id = None
        with self._failing_only(run.id):
            if task_id := run.open_task(self._slots_for(run.edition)):
                self._outbox.add(TaskName(run.id, task_id))
            self._changed.add(run.id)
        return task_id is not None

    def _recall_the_surplus(self) -> None:
        """A paused job's long tasks, and those for which there is no longer a worker."""
        for run in self._holders():
            while run.paused and self._recall(run, at_any_cost=True):
                pass
        # The only task of all stays, so that it is charged with any worker that it kills.
        while self._free_slots() < 0 and self._task_count() > 1:
            if not any(self._recall(run, at_any_cost=False) for run in self._holders()):
                return

    def _make_way(self) -> None:
        for holder in self._holders():
            while holder.id in self._runs and (needy := self._better_claim(holder)):
                # Only a job that does have a task is worth disturbing a search for.
                if self._open_task(needy):
                    self._recall(holder, at_any_cost=needy.priority > holder.priority)

    def _better_claim(self, holder: JobRun) -> JobRun | None:
        claims = (
            run
            for run in self._ready_runs(holder.edition)
            if must_make_way(holder, run) and holder.long_task(run.priority > holder.priority)
        )
        return min(claims, key=JobRun.rank, default=None)

    def _holders(self) -> list[JobRun]:
        """The jobs with long tasks, those with the weakest claim first."""
        runs = (run for run in self._runs.values() if run.long_task(at_any_cost=True))
        return sorted(runs, key=JobRun.rank, reverse=True)

    def _recall(self, run: JobRun, at_any_cost: bool) -> bool:
        if task_id := run.long_task(at_any_cost):
            run.recall(task_id)
            self._changed.add(run.id)
        return task_id is not None

    def _free_slots(self) -> int:
        """A task that no worker can take holds no slot."""
        if not self._workers_with:
            return self._slots - self._task_count()
        editions = {run.edition for run in self._runs.values()}
        return self._slots - sum(min(self._tasks_of(it), self._slots_for(it)) for it in editions)

    def _task_count(self) -> int:
        return sum(len(run.ledger.open_tasks) for run in self._runs.values())

    def _tasks_of(self, edition: Edition | None) -> int:
        return sum(len(it.ledger.open_tasks) for it in self._runs.values() if it.edition == edition)

    def _slots_for(self, edition: Edition | None) -> int:
        return min(self._slots, self._workers_with.get(edition, 0)) if edition else self._slots

    def _count_editions(self) -> None:
        editions = {run.edition for run in self._runs.values() if run.edition}
        members = Members(self._store.redis).alive() if editions else []
        self._workers_with = {it: sum(member.can_run(it) for member in members) for it in editions}
        for run in self._runs.values():
            if run.edition:
                is_stuck = self._slots and not self._workers_with[run.edition]
                obstacle = what_to_install(run.edition, members) if is_stuck else ""
                if obstacle != run.obstacle:
                    run.obstacle = obstacle
                    self._changed.add(run.id)

    def _count_cores(self) -> None:
        is_needed = any(run.is_timed for run in self._runs.values())
        self._slots_with_a_core = (
            Members(self._store.redis).workers_with_a_core() if is_needed else 0
        )

    def _ready_runs(self, making_way: Edition | None = None) -> list[JobRun]:
        full = {it for it in self._workers_with if self._tasks_of(it) >= self._slots_for(it)}
        full -= {making_way}
        runs = [run for run in self._runs.values() if not run.paused and run.edition not in full]
        timed = [run for run in self._runs.values() if run.is_timed]
        limit = min(self._slots, self._slots_with_a_core)
        if not all(run.is_timed for run in runs):
            limit = min(limit, max(self._slots - 1, 1))
        if sum(len(run.ledger.open_tasks) for run in timed) >= limit:
            runs = [run for run in runs if not run.is_timed]
        return [run for run in runs if not run.waits_for_a_result]

    def _lease_ended(self, name: TaskName, attempts: int, cause: str) -> None:
        if not self._is_open(name):
            return
        self._outbox.add(name)
        if attempts:
            _log.warning("task %s lost attempt %d: %s", name, attempts, cause)
            with self._failing_only(name.job):
                self._runs[name.job].note_crash(name.task, attempts, cause)

    def _resend_unclaimed(self, leased: set[TaskName]) -> None:
        overdue = time.monotonic() - _RESEND_SECONDS
        self._sent = {
            name: self._sent.get(name, overdue)
            for run in self._runs.values()
            for name in (TaskName(run.id, task_id) for task_id in run.ledger.open_tasks)
        }
        if len(leased) < self._slots:
            unclaimed = self._sent.keys() - leased
            self._outbox.update(name for name in unclaimed if self._sent[name] <= overdue)

    def _is_open(self, name: TaskName) -> bool:
        return name.job in self._runs and name.task in self._runs[name.job].ledger.open_tasks

    @contextmanager
    def _failing_only(self, job_id: str) -> Iterator[None]:
        """Whatever goes wrong in one job's planner ends that job, and no other."""
        try:
            yield
        except (redis.RedisError, Deposed):
            raise
        except UnknownJobError:
            self._runs.pop(job_id, None)
        except GameMissing as error:
            waiting = {"fields": {"obstacle": str(error)}, "writes": {}, "closed": []}
            self._fence.run("advance", job_id, for_lua(waiting))
        except Exception as error:
            message = str(error)
            if not isinstance(error, JobFailure):
                _log.exception("the planner of job %s failed", job_id)
                message = f"its planner raised {type(error).__name__}: {error}"
            self._runs.pop(job_id, None)
            step = {"fields": {}, "writes": {}, "closed": [], "ending": ["failed", message]}
            self._fence.run("advance", job_id, for_lua(step))
