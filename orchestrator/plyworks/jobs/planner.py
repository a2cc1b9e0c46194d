"""`Planner`, which turns a job's results into its next tasks, and `Batches`, which sizes them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyworks.store.ledger import Ledger, Task

# Long enough that a task's few milliseconds of overhead do not count, and short enough to share.
TARGET_SECONDS = 0.3
GUEST_SECONDS = 10.0  # A guest is far away, and each of its results costs a host a check.
_LONGEST_SECONDS = 3.0
_TASKS_A_SECOND = 400  # Well within what one orchestrator sustains.


class Progress(NamedTuple):
    done: int
    total: int
    finished: bool
    detail: str = ""  # Such as the depth that one long search has reached.
    partial: float = 0.0  # Units' worth of work that is under way, for the finish time.
    seconds_left: float | None = None  # The planner's own guess. The job shows the sooner one.


class JobFailure(Exception):
    """Raised by a planner to fail its job with this message."""


class FinalFailure(JobFailure):
    """It follows from the job's own input, so resuming could only fail again."""


class Planner(ABC):
    """Turns a job's results into its next tasks.

    It can be dropped at any moment and built again from its ledger, so it keeps nothing that it
    does not save there. Its cost for each result must not grow with the job.
    """

    # Whether its tasks are games against the clock. They get no more slots than there are cores,
    # and since they hold them for minutes, they leave one free when other jobs wait.
    is_timed = False
    is_background = False  # Whether it gets only the workers that no other job wants.
    most_tasks: int | None = None  # At once, if its owner has set a limit.
    takes_guests = False  # If so, it has `guest_task`, `give_back`, `disown` and `stop_at`.
    disowns_all = False  # Whether one guest's results take all the others' with them.
    ships_code = False  # Whether its guests must be willing to run shipped bots.
    guest_batches = 0  # How many are with guests or being checked. Its job keeps this up to date.

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    @property
    def awaits_reports(self) -> bool:
        """Whether any of its tasks may report while it runs."""
        return False

    def catch_up(self) -> None:  # noqa: B027
        """Reads what clients have changed in the job, if it is of a kind that allows that."""

    def hear(self, task_id: str, task: Task, report: dict[str, Any]) -> None:
        """Takes in a running task's latest report, which it may have been given before."""
        raise NotImplementedError

    def long_task(self, at_any_cost: bool) -> str | None:
        """Returns a task that would keep its worker for long, and that can be recalled."""
        return None

    def recall(self, task_id: str) -> None:
        """Closes a task that `long_task` has named."""
        self.ledger.close_task(task_id)

    def guest_task(self, most: int, workers: int) -> Mapping[str, Any] | None:
        """Deals up to `most` items, and returns their task of games or searches, unopened.

        `workers` counts the hosts' and the guests'. The result comes to `absorb` only once it is
        checked, and then has the guest's name as `guest`.
        """
        return None

    def give_back(self, task: Task) -> None:
        """Takes back the items of a guest's task, to deal them again."""
        raise NotImplementedError

    def warn(self, text: str) -> None:  # noqa: B027
        """Adds to the warnings of the job's result, if that has any."""

    def salvage(self, guests: set[str]) -> Iterator[int]:
        """Puts by what `disown` will keep. It pauses now and then, and says how far it has got.

        The job does nothing else meanwhile. It may be dropped at any pause, and begun again.
        """
        return iter(())

    def disown(self, guests: set[str]) -> int:
        """Takes these guests' results out of the ledger. The planner is then built again.

        The job may have ended, and so lost its plan. Returns how many items it had got to.
        """
        raise NotImplementedError

    def stop_at(self, items: int) -> None:
        """Deals no item from this number on."""
        raise NotImplementedError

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
        """Names what the task works on, for the error message if it fails the job."""

    @abstractmethod
    def save(self) -> Progress:
        """Saves to the ledger whatever has changed."""


def items_of(task: Task) -> list[int]:
    """The numbers of a task's games or searches."""
    if task["type"] == "games":
        return list(task["games"])
    return [it["number"] for it in task["searches"]]


def with_items(task: Task, places: list[int]) -> Task:
    """A task of games or searches, with only those at these places."""
    return task | {task["type"]: [task[task["type"]][it] for it in places]}


def done_in(result: dict[str, Any]) -> int:
    """How many of its task's games or searches a result has."""
    return int(result.get("played") or len(result.get("answers") or result.get("digests", ())))


def task_seconds(slots: int) -> float:
    """Tasks are longer in a large cluster, where some worker always comes free soon anyway."""
    return min(max(TARGET_SECONDS, slots / _TASKS_A_SECOND), _LONGEST_SECONDS)


@dataclass
class Batches:
    """Hands out a job's numbered items in batches that each take a worker a moment.

    Its own size depends on the open tasks, and never on the number of items.
    """

    total: int
    largest: int
    dealt: int = 0
    returned: list[int] = field(default_factory=list)
    suspects: list[int] = field(default_factory=list)  # From a crashed batch: each goes alone.
    size: float = 1.0
    seconds: float = TARGET_SECONDS
    stop: int | None = None  # No item from here on is dealt. It is not stored.

    def deal(self, slots: int) -> list[int]:
        self.seconds = task_seconds(slots)
        if self.suspects:
            return [self.suspects.pop(0)]
        return self.deal_up_to(int(self.size), slots)

    def deal_up_to(self, most: int, slots: int) -> list[int]:
        end = self.total if self.stop is None else max(min(self.stop, self.total), self.dealt)
        # Batches shrink toward the end, so that the workers finish together.
        left = len(self.returned) + end - self.dealt
        size = min(most, math.ceil(left / (2 * slots - 1)))
        items, self.returned = self.returned[:size], self.returned[size:]
        first, self.dealt = self.dealt, min(self.dealt + size - len(items), end)
        return [*items, *range(first, self.dealt)]

    def note_pace(self, items: int, seconds: float) -> None:
        fitting = items * self.seconds / max(seconds, 1e-6)
        self.size = max(1.0, min((self.size + fitting) / 2, self.size * 4, self.largest))

    def give_back(self, items: list[int]) -> None:
        self.returned += items

    def take_apart(self, items: list[int]) -> bool:
        if len(items) > 1:
            self.suspects += items
        return len(items) > 1

    def dump(self) -> dict[str, Any]:
        return {name: it for name, it in vars(self).items() if name != "stop"}
