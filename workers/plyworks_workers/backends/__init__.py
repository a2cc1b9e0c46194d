"""A back end carries a task's name to some free worker. It may lose or repeat a message."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from plyworks_workers.queue.connection import RedisAddress
from plyworks_workers.queue.leases import TaskName
from plyworks_workers.queue.members import GameVersion

if TYPE_CHECKING:
    from plyworks_workers.tasks import TaskFunction

BackendName = Literal["celery", "ray"]


class BackendChoice(NamedTuple):
    name: BackendName
    ray_address: str = ""  # The head's HOST:PORT.
    ray_is_ours: bool = False
    ray_folder: str = ""  # That of the node beside the orchestrator, through which it reaches Ray.


class Backend(Protocol):
    note: str  # What keeps workers from taking tasks, if the back end knows of anything.

    def send(self, names: Sequence[TaskName], game_version: GameVersion | None = None) -> None:
        """Sends each name once, to a worker with that version of the game. It never waits."""

    def tend(self, live_workers: int) -> int:
        """Does the back end's upkeep, and returns how many tasks can run at once."""

    def want(self, workers: int) -> None:
        """Tells any autoscaler how many workers the jobs could keep busy."""

    def close(self) -> None:
        """Hands back any tasks that end when this process does."""


def open_backend(
    choice: BackendChoice, address: RedisAddress, run_kind_task: TaskFunction | None = None
) -> Backend:
    """Ray starts its own workers, so its back end brings them `run_kind_task`."""
    if choice.name == "ray":
        from plyworks_workers.backends.ray.driver import RayBackend

        return RayBackend(choice, address, run_kind_task)

    from plyworks_workers.backends.celery import CeleryBackend

    return CeleryBackend(address)
