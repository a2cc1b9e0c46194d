"""Deals out a job's numbered items in batches that each take a worker a moment."""

import math
from dataclasses import dataclass, field
from typing import Any

# Long enough that a task's few milliseconds of overhead do not count, and short enough to share.
TARGET_SECONDS = 0.3
_LONGEST_SECONDS = 3.0
_TASKS_A_SECOND = 400  # Well within what one orchestrator sustains.


def task_seconds(slots: int) -> float:
    """Tasks are longer in a large cluster, where some worker always comes free soon anyway."""
    return min(max(TARGET_SECONDS, slots / _TASKS_A_SECOND), _LONGEST_SECONDS)


@dataclass
class Batches:
    """Its size depends on the tasks that are out, and never on the number of items."""

    total: int
    largest: int
    dealt: int = 0
    returned: list[int] = field(default_factory=list)
    suspects: list[int] = field(default_factory=list)  # From a crashed batch: each goes alone.
    size: float = 1.0
    seconds: float = TARGET_SECONDS

    def deal(self, slots: int) -> list[int]:
        self.seconds = task_seconds(slots)
        if self.suspects:
            return [self.suspects.pop(0)]
        # Batches shrink toward the end, so that the workers finish together.
        left = len(self.returned) + self.total - self.dealt
        size = min(int(self.size), math.ceil(left / (2 * slots - 1)))
        items, self.returned = self.returned[:size], self.returned[size:]
        first, self.dealt = self.dealt, min(self.dealt + size - len(items), self.total)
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
        return dict(vars(self))
