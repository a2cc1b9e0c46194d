"""The guests' workers as the leader sees them: which are free, and which job each gets next.

No back end carries their tasks. The leader opens a task for one of them, and grants it the lease.
"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plyworks.scheduler.fair_order import FairOrder
from plyworks.scheduler.job_run import JobRun
from plyworks_workers.queue.leases import TaskName
from plyworks_workers.queue.members import Member

# For how long a guest gets no more of a job once it has lost a task. This doubles each time.
_FIRST_REST_SECONDS, _LONGEST_REST_SECONDS = 1.0, 600.0


class _Loan(NamedTuple):
    member_id: str
    guest: str


class _Rest(NamedTuple):
    seconds: float = 0.0
    until: float = 0.0


class _Job:
    def __init__(self, run: JobRun) -> None:
        self.run = run
        self.loans: dict[str, _Loan] = {}  # By task.
        self.rests: dict[str, _Rest] = {}  # By guest.


class GuestPool:
    def __init__(self) -> None:
        self.workers = 0
        self._free: dict[str, Member] = {}  # Whoever has waited longest comes first.
        self._members: dict[str, Member] = {}
        self._jobs: dict[str, _Job] = {}
        self._order = FairOrder()
        self._passed_over: set[str] = set()
        self._timed = Counter[str]()  # Tasks against the clock, by guest.

    @property
    def has_jobs(self) -> bool:
        return bool(self._jobs)

    def count(self, members: Sequence[Member]) -> None:
        """Takes note of who is there, and gives the jobs that were passed over another try."""
        self._members = {it.id: it for it in members}
        self.workers = len(members)
        busy = {loan.member_id for job in self._jobs.values() for loan in job.loans.values()}
        free = {it.id: it for it in members if not (it.job or it.id in busy)}
        self._free = {it: free[it] for it in self._free if it in free} | free
        for job_id in list(self._passed_over) if free else ():
            self.update(self._jobs[job_id].run)

    def update(self, run: JobRun) -> None:
        """Adds a job, or takes note of what has changed in it."""
        if not (run.takes_guests or run.at_guests or run.id in self._jobs):
            return
        job = self._jobs.get(run.id) or self._jobs.setdefault(run.id, _Job(run))
        for task_id in job.loans.keys() - run.at_guests:
            job.rests.pop(self._end_loan(job, task_id).guest, None)
        self._passed_over.discard(run.id)
        is_ready = run.takes_guests and not run.paused
        lane = (run.game_version, run.ships_code, run.is_timed) if is_ready else None
        self._order.update(run, len(run.at_guests), lane)

    def remove(self, job_id: str) -> None:
        if job := self._jobs.pop(job_id, None):
            for task_id in list(job.loans):
                self._end_loan(job, task_id)
            self._passed_over.discard(job_id)
            self._order.remove(job_id)

    def next_run(self) -> JobRun | None:
        """The job with the best claim, if any guest is free."""
        return next(iter(self._order.firsts()), None) if self._free else None

    def takers(self, run: JobRun) -> Iterator[Member]:
        """One free worker of each guest that could play this job."""
        rests, now, seen = self._jobs[run.id].rests, time.monotonic(), set[str]()
        for member in list(self._free.values()):
            if member.guest not in seen and self._suits(member, run):
                seen.add(member.guest)
                if rests.get(member.guest, _Rest()).until <= now:
                    yield member
                    if member.id in self._free:  # Another is asked first next time.
                        self._free[member.id] = self._free.pop(member.id)

    def pass_over(self, run: JobRun) -> None:
        """The job has nothing for the guests that are free."""
        self._passed_over.add(run.id)
        self._order.update(run, len(run.at_guests), None)

    def lend(self, run: JobRun, task_id: str, member_id: str) -> None:
        guest = run.ledger.open_tasks[task_id]["guest"]
        self._jobs[run.id].loans[task_id] = _Loan(member_id, guest)
        self._free.pop(member_id, None)
        self._timed[guest] += run.is_timed

    def take_back(self, run: JobRun, task_id: str) -> None:
        """Ends a loan that has brought no result."""
        job, now = self._jobs[run.id], time.monotonic()
        if task_id in job.loans:
            loan = self._end_loan(job, task_id)
            self._free.pop(loan.member_id, None)  # The next count shows if it is still there.
            # All the workers of a laptop go at once, which is one failure.
            if (rest := job.rests.get(loan.guest, _Rest())).until <= now:
                seconds = min(2 * rest.seconds or _FIRST_REST_SECONDS, _LONGEST_REST_SECONDS)
                job.rests[loan.guest] = _Rest(seconds, now + seconds)
        run.take_back(task_id)

    def tasks(self) -> set[TaskName]:
        jobs = (it.run for it in self._jobs.values())
        return {TaskName(run.id, task_id) for run in jobs for task_id in run.at_guests}

    def is_lent(self, name: TaskName) -> bool:
        """False for a task that an earlier leader has lent, until this one has heard to whom."""
        return name.task in self._jobs[name.job].loans

    def _suits(self, member: Member, run: JobRun) -> bool:
        version = run.game_version
        return (
            (version is None or member.game_code.get(version.game) == version.code)
            and (not run.ships_code or member.shipped_code == "sandbox")
            and (not run.is_timed or self._timed[member.guest] < member.cores)
        )

    def _end_loan(self, job: _Job, task_id: str) -> _Loan:
        loan = job.loans.pop(task_id)
        self._timed[loan.guest] -= job.run.is_timed
        if member := self._members.get(loan.member_id):
            self._free[member.id] = member
        return loan
