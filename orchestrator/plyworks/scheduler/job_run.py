"""One active job, as the leading orchestrator holds it in memory."""

import math
import time
from collections import deque
from collections.abc import Iterator, KeysView

from plyworks import kinds
from plyworks.jobs.planner import JobFailure, Progress
from plyworks.scheduler.game_versions import required_version
from plyworks.scheduler.guest_work import GuestWork
from plyworks.store.jobs import JobRecord, JobStore
from plyworks.store.ledger import Ledger
from plyworks.store.scripts import Fence
from plyworks_workers.host.watchdog import HUNG
from plyworks_workers.queue import keys

MAX_ATTEMPTS = 4
_BACKGROUND = -1_000  # Below any priority that a user can give.
_MOST_HANGS_IN_A_ROW = 8  # Each is slow, and a planner may replace a lost task a hundred times.
_WORK_FOR_A_WORKER_SECONDS = 60  # Less is not worth starting one for.


class JobRun:
    def __init__(self, store: JobStore, job: JobRecord, service: float) -> None:
        self.id = job.id
        self.owner = job.owner
        self.paused = job.state == "paused"
        self.service = service  # Seconds of workers' time, by which equal jobs take turns.
        self.waits_for_a_result = False
        self.has_had_a_worker = job.tasks > 0
        self.was_recalled = False
        self.game_version = required_version(store, job)
        self.obstacle = ""
        self.ledger = Ledger(store, job)
        self._store = store
        self._new_planner = kinds.find(job.kind).planner()
        self._planner = self._new_planner(self.ledger)
        self._guests = GuestWork(self.ledger, self._planner, job)
        self._may_take_guests = job.takes_guests
        self.ships_code = self._planner.ships_code
        # A job that was reopened only to replace a guest's results: its state and its error.
        self._ends_as: tuple[str, str] | None = None
        self._end_as(job.ends_as)
        # While guests' results are being taken out: whose they are, and the steps that are left.
        self._salvage: tuple[set[str], Iterator[int]] | None = None
        self._salvaged = 0
        self._has_caught_up = False
        self.is_timed = self._planner.is_timed
        self.is_background = self._planner.is_background
        self.priority = _BACKGROUND if self.is_background else job.priority
        self._reported_seconds: dict[str, float] = {}  # By running task. They are in `service`.
        self._history: deque[tuple[float, float]] = deque(maxlen=60)
        self._time_left: float | None = None
        self._first_served = time.monotonic()
        self._hangs = 0  # Since the last result.

    @property
    def takes_guests(self) -> bool:
        return self._may_take_guests and self._planner.takes_guests and not self.is_replacing

    @property
    def is_replacing(self) -> bool:
        """If so, the job has no tasks, and each `absorb_results` takes it one step further."""
        return self._salvage is not None

    @property
    def at_hosts(self) -> KeysView[str]:
        """The open tasks that hold a slot of the back end."""
        return self.ledger.at_hosts.keys()

    @property
    def at_guests(self) -> KeysView[str]:
        return self.ledger.at_guests.keys()

    def wanted_workers(self) -> int:
        """Only asking the planner shows how many it can use, so the figure grows by doubling."""
        held = len(self.at_hosts)
        if self.paused or self.waits_for_a_result or self.is_background:
            return held
        # A job with no end in sight is taken to last as long again.
        left = self._time_left
        left = time.monotonic() - self._first_served if left is None else left
        worthwhile = math.ceil(held * left / _WORK_FOR_A_WORKER_SECONDS)
        return max(held, min(worthwhile, 2 * held + 1, self._planner.most_tasks or worthwhile))

    def set_paused(self, paused: bool) -> None:
        if paused != self.paused:
            self.paused = paused
            self._history.clear()

    def open_task(self, slots: int) -> str | None:
        """For one of the cluster's own hosts. Checks of guests' results come first."""
        if self.is_replacing:
            self.waits_for_a_result = True
            return None
        task_id = self._guests.open_check(slots) or self._planner.open_task(slots)
        if task_id is None and self.at_guests and self._guests.relieve_a_guest():
            task_id = self._guests.open_check(slots) or self._planner.open_task(slots)
        self.waits_for_a_result = task_id is None
        self._has_caught_up = not (self.ledger.open_tasks or self._guests.holds_results)
        if task_id is not None:
            if not self.has_had_a_worker:
                self._first_served = time.monotonic()
            self.has_had_a_worker, self.was_recalled = True, False
        return task_id

    def open_guest_task(self, guest: str, slots: int) -> str | None:
        """`slots` counts the hosts' workers and the guests'. A job's first task is a host's."""
        is_open = self.takes_guests and self.has_had_a_worker and not self.paused
        return self._guests.open_task(guest, slots) if is_open else None

    def take_back(self, task_id: str) -> None:
        """Closes a guest's task, and has its items dealt again."""
        self._guests.take_back(task_id)
        self.waits_for_a_result = False

    def long_task(self, at_any_cost: bool) -> str | None:
        return self._planner.long_task(at_any_cost)

    def recall(self, task_id: str) -> None:
        self._planner.recall(task_id)
        self.waits_for_a_result, self.was_recalled = False, True

    def absorb_results(self) -> None:
        self.waits_for_a_result = False
        self._replace_results()
        if self.is_replacing:
            return
        self._planner.catch_up()
        if self._planner.awaits_reports:
            self._hear_reports()
        has_checked = False
        for task_id, result in self.ledger.committed_results():
            # An earlier result in this list may have made the task pointless.
            if task := self.ledger.open_tasks.get(task_id):
                self.ledger.consume_result(task_id)
                self._hangs = 0
                self.service += result["seconds"] - self._reported_seconds.pop(task_id, 0)
                if "guest" in task or "checks" in task:
                    self._guests.absorb(task_id, task, result)
                    has_checked |= "checks" in task
                else:
                    if self.takes_guests:
                        self._guests.note_hosts_pace(task, result)
                    self._planner.absorb(task_id, task, result)
        self._guests.take_back_the_overdue()
        if has_checked:  # A check may have convicted a guest.
            self._replace_results()

    def note_crash(self, task_id: str, attempts: int, cause: str) -> None:
        task = self.ledger.open_tasks[task_id]
        if "guest" in task:
            self.take_back(task_id)
            return
        if "checks" in task:
            self._guests.note_crash(task, attempts, cause)
            self.waits_for_a_result = False
            return
        self._hangs += cause.startswith(HUNG)
        if self._hangs >= _MOST_HANGS_IN_A_ROW:
            raise JobFailure(
                f"{self._hangs} tasks in a row have hung. The last was for "
                f"{self._planner.describe(task)}: {cause}"
            )
        if self._planner.take_apart(task):
            self.ledger.close_task(task_id)
            self.waits_for_a_result = False
        elif attempts >= MAX_ATTEMPTS:
            raise JobFailure(
                f"the task for {self._planner.describe(task)} was tried {attempts} times; "
                f"the last time, {cause}"
            )

    def store(self, fence: Fence) -> bool:
        """Stores what has changed, and returns whether the job goes on."""
        if self.is_replacing:
            detail = f"taking out a guest's results: {self._salvaged:,} read"
            return self.ledger.flush(fence, {"detail": detail} | self._guests.save(), wakes=True)
        progress = self._planner.save()
        fields = {"done": progress.done, "total": progress.total, "detail": progress.detail}
        fields |= self._guests.save()
        if self.game_version:
            fields["obstacle"] = self.obstacle
        is_finished = progress.finished and not (self.paused and self.is_background)
        ending = ("done", "") if is_finished else None
        if self._ends_as and (is_finished or self._has_caught_up):
            is_finished, ending = True, ending or self._ends_as
        self.ledger.relied_on = self._guests.relied_on() if is_finished else {}
        guesses = (self._seconds_left(progress), None if self.paused else progress.seconds_left)
        self._time_left = min((it for it in guesses if it is not None), default=None)
        goes_on = self.ledger.flush(fence, fields, self._time_left, ending)
        return goes_on and not is_finished

    def _replace_results(self) -> None:
        """The results count as replaced only at the last step, so a new leader begins again."""
        if not self._guests.has_had_guests:
            return
        if not self._ends_as and self._store.redis.hget(keys.job(self.id), "ends_as"):
            self._end_as(self._store.read(self.id).ends_as)  # A cancellation waits for this.
        disowned = self._guests.disowned()
        if not (guests := disowned.keys() & self._guests.relied_on()):
            self._guests.drop(disowned)
            return
        if not self._salvage or self._salvage[0] != guests:
            self._salvage = guests, self._planner.salvage(guests)
        if (salvaged := next(self._salvage[1], None)) is not None:
            self._salvaged = salvaged
            self._guests.close_all_tasks()
            return
        self._salvage = None
        self._guests.drop(disowned)
        stop = self.ledger.load_guest_state().get("stop", 0)
        self.ledger.save_guest_state("stop", max(stop, self._planner.disown(guests)))
        self._planner = self._new_planner(self.ledger)
        self._guests.go_on_with(self._planner)
        self._history.clear()
        self._has_caught_up = False
        self._end_as(self._ends_as)

    def _end_as(self, ending: tuple[str, str] | None) -> None:
        self._ends_as = ending
        if ending and (stop := self.ledger.load_guest_state().get("stop")) is not None:
            self._planner.stop_at(stop)

    def _hear_reports(self) -> None:
        before, self._reported_seconds = self._reported_seconds, {}
        for task_id, report in self.ledger.reports():
            if task := self.ledger.open_tasks.get(task_id):
                seconds = report.get("seconds") or before.get(task_id, 0)
                self._reported_seconds[task_id] = seconds
                # What a task did before this session is not held against its job.
                self.service += max(seconds - before.get(task_id, max(seconds - 1, 0)), 0)
                self._planner.hear(task_id, task, report)

    def _seconds_left(self, progress: Progress) -> float | None:
        """By the pace of the last minute or so, which follows workers as they come and go."""
        now, done = time.monotonic(), progress.done + progress.partial
        # The wait for the first result says little: it may include compiling or building.
        if self.paused or not (done and (self._history or self.ledger.open_tasks)):
            return None
        if not self._history or now - self._history[-1][0] >= 1:
            self._history.append((now, done))
        then, done_then = self._history[0]
        if done <= done_then:
            return None
        return max(progress.total - done, 0) * (now - then) / (done - done_then)
