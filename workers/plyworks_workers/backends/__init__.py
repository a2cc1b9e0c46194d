"""A back end carries a task's name to some free worker. It may lose or repeat a message."""

from collections.abc import Sequence
from typing import Literal, Protocol

from plyworks_workers.connection import RedisAddress
from plyworks_workers.leases import TaskName

BackendName = Literal["celery", "ray"]


class BackendLost(Exception):
    """This process can send nothing more through the back end, and has to start again."""


class Backend(Protocol):
    def send(self, names: Sequence[TaskName]) -> None:
        """Sends each name once, without waiting for a worker."""

    def tend(self, live_workers: int) -> int:
        """Does the back end's upkeep, and returns how many tasks can run at once."""


def open_backend(name: BackendName, address: RedisAddress) -> Backend:
    from plyworks_workers.backends.celery_queue import CeleryBackend

    return CeleryBackend(address)
