"""One active job, as the leading orchestrator holds it in memory."""

import math
import time
from collections import deque

from plyworks import kinds
from plyworks.jobs.planner import JobFailure, Progress
from plyworks.scheduler.game_versions import required_version
from plyworks.store.jobs import JobRecord, JobStore
from plyworks.store.ledger import Ledger
from plyworks.store.scripts import Fence
from plyworks_workers.host.watchdog import HUNG

MAX_ATTEMPTS = 4
_BACKGROUND = -1_000  # Below any priority that a user can give.
_MOST_HANGS_IN_A_ROW = 8  # Each is slow, and a planner may replace a lost task a hundred times.
_WORK_FOR_A_WORKER_SECONDS = 60  # Less is not worth starting one for.


class JobRun:
    def __init__(self, store: JobStore, job: JobRecord, service: float) -> None:
        self.id = job.id
        self.paused = job.state == "paused"
        self.service = service  # Seconds of workers' time, by which equal jobs take turns.
        self.waits_for_a_result = False
        self.has_had_a_worker = job.tasks > 0
        self.was_recalled = False
        self.game_version = required_version(store, job)
        self.obstacle = ""
        self.ledger = Ledger(store, job)
        self._planner = kinds.find(job.kind).planner()(self.ledger)
        self.is_timed = self._planner.is_timed
        self.is_background = self._planner.is_background
        self.priority = _BACKGROUND if self.is_background else job.priority
        self._reported_seconds: dict[str, float] = {}  # By running task. They are in `service`.
        self._history: deque[tuple[float, float]] = deque(maxlen=60)
        self._time_left: float | None = None
        self._first_served = time.monotonic()
        self._hangs = 0  # Since the last result.

    def rank(self) -> tuple[int, int, float]:
        """The job with the lowest gets the next free worker."""
        return -self.priority, len(self.ledger.open_tasks), self.service

    def wanted_workers(self) -> int:
        """Only asking the planner shows how many it can use, so the figure grows by doubling."""
        held = len(self.ledger.open_tasks)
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
        task_id = self._planner.open_task(slots)
        self.waits_for_a_result = task_id is None
        if task_id is not None:
            if not self.has_had_a_worker:
                self._first_served = time.monotonic()
            self.has_had_a_worker, self.was_recalled = True, False
        return task_id

    def long_task(self, at_any_cost: bool) -> str | None:
        return self._planner.long_task(at_any_cost)

    def recall(self, task_id: str) -> None:
        self._planner.recall(task_id)
        self.waits_for_a_result, self.was_recalled = False, True

    def absorb_results(self) -> None:
        self.waits_for_a_result = False
        self._planner.catch_up()
        if self._planner.awaits_reports:
            self._hear_reports()
        for task_id, result in self.ledger.committed_results():
            # An earlier result in this list may have made the task pointless.
            if task := self.ledger.open_tasks.get(task_id):
                self.ledger.consume_result(task_id)
                self._hangs = 0
                self.service += result["seconds"] - self._reported_seconds.pop(task_id, 0)
                self._planner.absorb(task_id, task, result)

    def note_crash(self, task_id: str, attempts: int, cause: str) -> None:
        task = self.ledger.open_tasks[task_id]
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
        progress = self._planner.save()
        fields = {"done": progress.done, "total": progress.total, "detail": progress.detail}
        if self.game_version:
            fields["obstacle"] = self.obstacle
        is_finished = progress.finished and not (self.paused and self.is_background)
        ending = ("done", "") if is_finished else None
        guesses = (self._seconds_left(progress), None if self.paused else progress.seconds_left)
        self._time_left = min((it for it in guesses if it is not None), default=None)
        goes_on = self.ledger.flush(fence, fields, self._time_left, ending)
        return goes_on and not is_finished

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
