"""What the scheduler needs of a job's planner."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from plyworks.store.ledger import Ledger, Task


class Progress(NamedTuple):
    done: int
    total: int
    finished: bool
    detail: str = ""  # Such as the depth that one long search has reached.
    partial: float = 0.0  # Units' worth of work that is under way, for the finish time.


class JobFailure(Exception):
    """Raised by a planner to fail its job with this message."""


class Planner(ABC):
    """Turns a job's results into its next tasks.

    It can be dropped at any moment and built again from its ledger, so it keeps nothing that it
    does not save there. Its cost for each result must not grow with the job.
    """

    # Whether its tasks are games against the clock. They get no more slots than there are cores,
    # and since they hold them for minutes, they leave one free when other jobs wait.
    is_timed = False
    most_tasks: int | None = None  # At once, if its owner has set a limit.

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    @property
    def awaits_reports(self) -> bool:
        """Whether any of its tasks may report while it runs."""
        return False

    def hear(self, task_id: str, task: Task, report: dict[str, Any]) -> None:
        """Takes in a running task's latest report, which it may have been given before."""
        raise NotImplementedError

    def long_task(self, at_any_cost: bool) -> str | None:
        """One that would keep its worker for long, and that the job can do without for now."""
        return None

    def recall(self, task_id: str) -> None:
        """Closes a task that `long_task` has named."""
        self.ledger.close_task(task_id)

    @abstractmethod
    def open_task(self, slots: int) -> str | None:
        """Opens a task for a worker that is free now, or returns None until another result is in.

        `slots` is how many tasks the cluster runs at once.
        """

    @abstractmethod
    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        """Takes in the result of a task, which has just been closed."""

    @abstractmethod
    def take_apart(self, task: Task) -> bool:
        """Takes back a crashed task's items, to try them one at a time. False for a single item."""

    @abstractmethod
    def describe(self, task: Task) -> str:
        """What the task works on, for the error of a job that it failed."""

    @abstractmethod
    def save(self) -> Progress:
        """Saves to the ledger whatever has changed."""
