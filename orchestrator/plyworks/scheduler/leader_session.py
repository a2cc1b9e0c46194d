"""The orchestrator's state from winning the leader's lease until it loses it.

After any error the whole session is dropped, and the next one reads its jobs from Redis again.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import redis

from plyworks.jobs.planner import FinalFailure, JobFailure
from plyworks.scheduler.game_versions import GameMissing, GameOutdated, what_to_install
from plyworks.scheduler.guest_pool import GuestPool
from plyworks.scheduler.job_run import JobRun
from plyworks.scheduler.run_queue import RunQueue
from plyworks.store.errors import UnknownJobError
from plyworks.store.jobs import JobStore
from plyworks.store.scripts import Deposed, Fence, for_lua
from plyworks_engine.games import is_outdated
from plyworks_workers.backends import Backend
from plyworks_workers.queue import keys
from plyworks_workers.queue.leases import LIFETIME_SECONDS, TaskName
from plyworks_workers.queue.members import GameVersion, Members

# How long a message may go unclaimed while a worker is free, before it counts as lost.
_RESEND_SECONDS = 2.0
# How long holders of expired leases get to come back, once Redis has.
_GRACE_SECONDS = 2.0
# How long one sweep may load planners, so that a new leader soon serves some of its jobs.
_LOADING_SECONDS = 1.0
# How long a worker is kept from background jobs after another job has used it. That one is likely
# to want it again, and a recall takes up to a quarter of a second.
_RESERVE_SECONDS = 1.0
# The leader hears of jobs through events. These limit the polling that makes up for lost events.
_JOBS_COUNTED_A_SECOND = 2_000
_JOBS_VISITED_A_SWEEP = 100
_GUESTS_ASKED = 3  # A job may have nothing for one guest, and yet something for another.

_log = logging.getLogger(__name__)


class LeaderSession:
    """It opens no more tasks than workers can run, so each free worker gets the top job's task."""

    def __init__(self, store: JobStore, backend: Backend, epoch: str) -> None:
        self.wanted_workers = 0
        self.game_problems = ""  # Why jobs of plug-ins wait although there are workers.
        self.steps = 0  # The watchdog takes it for a hang when this stops rising.
        self._store = store
        self._fence = Fence(store.redis, epoch)
        self._backend = backend
        self._began = time.monotonic()
        self._slots = 0
        self._slots_with_a_core = 0
        self._workers_with: dict[GameVersion, int] = {}
        self._obstacles: dict[GameVersion, str] = {}
        self._unopened: dict[str, str] = {}  # By job, why its game cannot be opened here.
        self._runs = RunQueue()
        self._guests = GuestPool()
        self._current_job: str | None = None  # The job whose planner runs at this moment.
        self._next_load = 0.0
        self._reserved = 0  # Workers.
        self._reserved_until = 0.0
        self._is_demand_stale = False
        self._unvisited: list[str] = []
        self._replacing: set[str] = set()  # Busy, although they have no tasks.
        self._changed: set[str] = set()
        self._outbox: set[TaskName] = set()
        self._sent: dict[TaskName, float] = {}

    def sweep(self) -> None:
        """Repairs whatever a lost event or message left undone."""
        self.steps += 1
        steady = round((time.monotonic() - self._began) * 1000)
        reply = self._fence.run("sweep", steady, _GRACE_SECONDS * 1000, LIFETIME_SECONDS * 1000)
        live_workers, leases, ended = reply
        self._slots = self._backend.tend(live_workers)
        self._load_active_jobs()
        self._visit_busy_jobs()
        self._count_cores()
        self._count_game_versions()
        problems = {*self._unopened.values(), *self._obstacles.values()} - {""}
        self.game_problems = "; ".join(sorted(problems)) if self._slots else ""
        for lease, attempts, cause in ended:
            self._lease_ended(TaskName.parse(lease.decode()), attempts, cause.decode())
        leased, lent = {TaskName.parse(it.decode()) for it in leases}, self._guests.tasks()
        self._resend_unclaimed(leased - lent)
        self._learn_borrowers(leased & lent)
        self._take_back(lent - leased)
        self._guests.count(Members(self._store.redis).guests() if self._guests.has_jobs else [])
        self._is_demand_stale = True

    def handle(self, events: list[str]) -> None:
        self._refresh_each([event for event in events if ":" not in event])
        self._outbox.update(TaskName.parse(event) for event in events if ":" in event)
        if not self._slots_with_a_core:
            self._count_cores()
        if self._game_versions() - self._workers_with.keys():
            self._count_game_versions()

    def dispatch(self) -> None:
        """Fills the free workers, stores every change, and only then sends the messages."""
        self._recall_the_surplus()
        self._open_tasks()
        self._make_way()
        offers = self._open_guest_tasks()
        while self._changed:
            job_id = self._changed.pop()
            with self._failing_only(job_id):
                run = self._runs.get(job_id)
                if run and not run.store(self._fence):
                    self._remove(job_id)
            self._open_tasks()
        if offers:
            self._fence.run("offer", LIFETIME_SECONDS * 1000, *offers)
        by_version: dict[GameVersion | None, list[TaskName]] = {}
        for name in self._outbox:
            if run := self._run_with(name):
                by_version.setdefault(run.game_version, []).append(name)
                self._sent[name] = time.monotonic()
        self._outbox.clear()
        self._reserve_workers()
        for game_version, names in by_version.items():
            if game_version is None or self._workers_with.get(game_version):
                self._backend.send(names, game_version)
        if self._is_demand_stale:  # Only now is it known which jobs had no task for a free worker.
            self._count_demand()

    def blame(self, cause: str) -> None:
        """Fails the job whose planner is running, if any is. The watchdog's thread calls it."""
        if job_id := self._current_job:
            self._fail(job_id, f"its planner failed: {cause}")

    def _load_active_jobs(self) -> None:
        if time.monotonic() < self._next_load:
            return
        states = {
            it.decode(): state for it, state in self._store.redis.hgetall(keys.ACTIVE).items()
        }
        self._unopened = {it: why for it, why in self._unopened.items() if it in states}
        loading_ends = time.monotonic() + _LOADING_SECONDS
        for job_id in self._runs.ids() - states.keys():
            self._remove(job_id)
        for job_id, state in states.items():
            run = self._runs.get(job_id)
            if not run and time.monotonic() > loading_ends:
                return
            if not run or run.paused != (state == b"paused"):
                self._refresh(job_id, state)
        if len(states) > _JOBS_VISITED_A_SWEEP:
            self._next_load = time.monotonic() + len(states) / _JOBS_COUNTED_A_SECOND

    def _visit_busy_jobs(self) -> None:
        self._unvisited = self._unvisited or [*self._runs.busy, *self._replacing]
        self._refresh_each(self._unvisited[:_JOBS_VISITED_A_SWEEP])
        del self._unvisited[:_JOBS_VISITED_A_SWEEP]

    def _refresh_each(self, job_ids: Sequence[str]) -> None:
        states = self._store.redis.hmget(keys.ACTIVE, job_ids) if job_ids else []
        for job_id, state in zip(job_ids, states, strict=True):
            self._refresh(job_id, state)

    def _refresh(self, job_id: str, state: bytes | None) -> None:
        if state is None:
            self._remove(job_id)
            return
        with self._failing_only(job_id):
            if not (run := self._runs.get(job_id)):
                # A new job starts with the least service of any, so it is owed no catching up.
                run = JobRun(self._store, self._store.read(job_id), self._runs.least_service())
                run.obstacle = self._obstacles.get(run.game_version, "") if run.game_version else ""
                self._update(run)
                self._unopened.pop(job_id, None)
            run.set_paused(state == b"paused")
            run.absorb_results()
            self._changed.add(job_id)

    def _open_tasks(self) -> None:
        while self._free_slots() > 0 and (ready := self._ready_runs()):
            self._open_task(ready[0])

    def _open_task(self, run: JobRun) -> bool:
        task_id = None
        with self._failing_only(run.id):
            if task_id := run.open_task(self._slots_for(run.game_version)):
                self._outbox.add(TaskName(run.id, task_id))
            self._changed.add(run.id)
        return task_id is not None

    def _open_guest_tasks(self) -> list[str]:
        """Returns a member, a job and a task for each offer that is to be made."""
        offers: list[str] = []
        slots = self._slots + self._guests.workers
        while run := self._guests.next_run():
            task_id = None
            with self._failing_only(run.id):
                for member in islice(self._guests.takers(run), _GUESTS_ASKED):
                    self._changed.add(run.id)
                    if task_id := run.open_guest_task(member.guest, slots):
                        self._guests.lend(run, task_id, member.id)
                        offers += member.id, run.id, task_id
                        break
            if task_id is None and self._runs.get(run.id):
                self._guests.pass_over(run)
        return offers

    def _learn_borrowers(self, names: set[TaskName]) -> None:
        """Finds out to whom an earlier leader has lent these tasks."""
        unknown = [it for it in names if self._runs.get(it.job) and not self._guests.is_lent(it)]
        holders = self._store.redis.hmget(keys.HOLDERS, list(map(str, unknown))) if unknown else []
        for name, holder in zip(unknown, holders, strict=True):
            if holder and (run := self._runs.get(name.job)):
                self._guests.lend(run, name.task, holder.decode().partition(" ")[0])

    def _take_back(self, names: set[TaskName]) -> None:
        # A commit ends a lease too, and its event may be still to come.
        self._refresh_each(list({it.job for it in names}))
        for job_id, task_id in names:
            if (run := self._runs.get(job_id)) and task_id in run.at_guests:
                _log.info("task %s:%s is taken back from its guest", job_id, task_id)
                with self._failing_only(job_id):
                    self._guests.take_back(run, task_id)
                    self._changed.add(job_id)

    def _recall_the_surplus(self) -> None:
        """Recalls a paused job's long tasks, and those for which there is no worker any more."""
        for run in self._runs.holders():
            while run.paused and self._recall(run, at_any_cost=True):
                pass
        # The last task stays open, so that a crash which it causes counts as a failed attempt.
        while self._free_slots() < 0 and self._runs.tasks.total() > 1:
            if not any(self._recall(run, at_any_cost=False) for run in self._runs.holders()):
                return

    def _make_way(self) -> None:
        for holder in self._runs.holders():
            while self._runs.get(holder.id) and (claimant := self._better_claim(holder)):
                # Only a job that does have a task is worth disturbing a search for.
                if self._open_task(claimant):
                    self._recall(holder, at_any_cost=claimant.priority > holder.priority)

    def _better_claim(self, holder: JobRun) -> JobRun | None:
        claims = (
            run
            for run in self._ready_runs(holder.game_version)
            if self._runs.must_make_way(holder, run)
            and holder.long_task(run.priority > holder.priority)
        )
        return next(claims, None)

    def _recall(self, run: JobRun, at_any_cost: bool) -> bool:
        if task_id := run.long_task(at_any_cost):
            run.recall(task_id)
            self._update(run)
            self._changed.add(run.id)
        return task_id is not None

    def _free_slots(self) -> int:
        """A task that no worker can take holds no slot."""
        if not self._workers_with:
            return self._slots - self._runs.tasks.total()
        game_versions = {needs.game_version for needs in self._runs.jobs}
        return self._slots - sum(
            min(self._tasks_of(it), self._slots_for(it)) for it in game_versions
        )

    def _tasks_of(self, game_version: GameVersion | None) -> int:
        return sum(
            tasks for needs, tasks in self._runs.tasks.items() if needs.game_version == game_version
        )

    def _slots_for(self, game_version: GameVersion | None) -> int:
        return (
            min(self._slots, self._workers_with.get(game_version, 0))
            if game_version
            else self._slots
        )

    def _game_versions(self) -> set[GameVersion]:
        return {needs.game_version for needs in self._runs.jobs if needs.game_version}

    def _count_game_versions(self) -> None:
        game_versions = self._game_versions()
        members = Members(self._store.redis).alive() if game_versions else []
        self._workers_with = {
            it: sum(member.can_run(it) for member in members) for it in game_versions
        }
        for game_version, workers in self._workers_with.items():
            if not workers and is_outdated(game_version.game):  # The workers have started afresh.
                raise GameOutdated(f"the game {game_version.game!r} has changed")
        before = self._obstacles
        self._obstacles = {
            game_version: what_to_install(game_version, members)
            if self._slots and not workers
            else ""
            for game_version, workers in self._workers_with.items()
        }
        for run in self._runs if self._obstacles != before else ():
            if run.game_version and run.obstacle != self._obstacles[run.game_version]:
                run.obstacle = self._obstacles[run.game_version]
                self._changed.add(run.id)

    def _count_cores(self) -> None:
        is_needed = any(needs.is_timed for needs in self._runs.jobs)
        self._slots_with_a_core = (
            Members(self._store.redis).workers_with_a_core() if is_needed else 0
        )

    def _count_demand(self) -> None:
        busy = self._runs.busy.values()
        unpaused = sum(jobs for it, jobs in self._runs.unpaused.items() if not it.is_background)
        without_a_worker = unpaused - sum(not (run.paused or run.is_background) for run in busy)
        self.wanted_workers = without_a_worker + sum(run.wanted_workers() for run in busy)
        self._backend.want(self.wanted_workers)
        self._is_demand_stale = False

    def _ready_runs(self, making_way: GameVersion | None = None) -> list[JobRun]:
        """The jobs that could have the next worker, the best claim first."""
        full = {it for it in self._workers_with if self._tasks_of(it) >= self._slots_for(it)}
        full -= {making_way}
        limit = min(self._slots, self._slots_with_a_core)
        others = (it for it in +self._runs.unpaused if not (it.is_timed or it.is_background))
        if any(it.game_version not in full for it in others):
            limit = min(limit, max(self._slots - 1, 1))
        has_cores = sum(tasks for it, tasks in self._runs.tasks.items() if it.is_timed) < limit
        firsts = self._runs.firsts()
        return [
            it
            for it in firsts
            if it.game_version not in full
            and (has_cores or not it.is_timed)
            and (not it.is_background or self._has_an_idle_worker())
        ]

    def _has_an_idle_worker(self) -> bool:
        """None is idle beside games against the clock, which a search would slow down."""
        tasks = +self._runs.tasks
        in_background = sum(count for it, count in tasks.items() if it.is_background)
        is_spare = in_background + self._reserved < self._slots or not self._reserved
        return is_spare and not any(it.is_timed for it in tasks)

    def _reserve_workers(self) -> None:
        used = sum(tasks for it, tasks in self._runs.tasks.items() if not it.is_background)
        if used >= self._reserved or time.monotonic() > self._reserved_until:
            self._reserved, self._reserved_until = used, time.monotonic() + _RESERVE_SECONDS

    def _lease_ended(self, name: TaskName, attempts: int, cause: str) -> None:
        if not (run := self._run_with(name)):
            return
        self._outbox.add(name)
        if attempts:
            _log.warning("task %s lost attempt %d: %s", name, attempts, cause)
            with self._failing_only(name.job):
                run.note_crash(name.task, attempts, cause)

    def _resend_unclaimed(self, leased: set[TaskName]) -> None:
        overdue = time.monotonic() - _RESEND_SECONDS
        self._sent = {
            name: self._sent.get(name, overdue)
            for run in self._runs.busy.values()
            for name in (TaskName(run.id, task_id) for task_id in run.at_hosts)
        }
        if len(leased) < self._slots:
            unclaimed = self._sent.keys() - leased
            self._outbox.update(name for name in unclaimed if self._sent[name] <= overdue)

    def _run_with(self, name: TaskName) -> JobRun | None:
        """The task's job, if the task is still open and is for the back end."""
        run = self._runs.get(name.job)
        return run if run and name.task in run.at_hosts else None

    def _update(self, run: JobRun) -> None:
        self._runs.update(run)
        self._guests.update(run)
        (self._replacing.add if run.is_replacing else self._replacing.discard)(run.id)

    def _remove(self, job_id: str) -> None:
        self._runs.remove(job_id)
        self._guests.remove(job_id)
        self._replacing.discard(job_id)

    @contextmanager
    def _failing_only(self, job_id: str) -> Iterator[None]:
        """Wraps every change to a job, so that an error in its planner fails only that job."""
        self.steps += 1
        self._current_job = job_id
        try:
            yield
        except (redis.RedisError, Deposed, GameOutdated):
            raise
        except UnknownJobError:
            self._remove(job_id)
        except GameMissing as error:
            self._unopened[job_id] = str(error)
            waiting = {"fields": {"obstacle": str(error)}, "writes": {}, "closed": []}
            self._fence.run("advance", job_id, for_lua(waiting))
        except Exception as error:
            message = str(error)
            if not isinstance(error, JobFailure):
                _log.exception("the planner of job %s failed", job_id)
                message = f"its planner raised {type(error).__name__}: {error}"
            self._remove(job_id)
            self._fail(job_id, message, isinstance(error, FinalFailure))
        finally:
            self._current_job = None
        if run := self._runs.get(job_id):
            self._update(run)

    def _fail(self, job_id: str, message: str, is_final: bool = False) -> None:
        ending = ["failed", message, is_final]
        step = {"fields": {}, "writes": {}, "closed": [], "ending": ending}
        self._fence.run("advance", job_id, for_lua(step))
