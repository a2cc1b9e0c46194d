"""A worker's link to its cluster. The cluster's own hosts have Redis, and a guest has HTTPS."""

from collections.abc import Mapping
from typing import Any, Protocol, cast

import redis

from plyworks_workers.protocol.store import TaskStore
from plyworks_workers.queue.connection import RedisAddress, explain
from plyworks_workers.queue.leases import Lease, TaskName
from plyworks_workers.queue.members import Members, Role, reason_to_refuse
from plyworks_workers.queue.scripts import Scripts
from plyworks_workers.queue.task_store import RedisTaskStore

HEARTBEAT_SECONDS = 1.0


class Hold(Protocol):
    """A lease as its worker uses it. `Lease` says what each part means."""

    name: TaskName
    stall_seconds: int

    @property
    def pause(self) -> float: ...

    def claim(self) -> dict[str, Any] | None: ...

    def renew(self) -> bool: ...

    def report(self, report: dict[str, Any], cpu_seconds: float, is_urgent: bool) -> None: ...

    def commit(self, result: dict[str, Any], cpu_seconds: float) -> object: ...

    def give_up(self, cause: str, cpu_seconds: float, nodes: int) -> None: ...


class Link(Protocol):
    """Through an outage, its methods and its leases raise `store.error`."""

    heartbeat_seconds: float

    @property
    def store(self) -> TaskStore: ...

    def lease(self, name: TaskName, token: str) -> Hold: ...

    def beat(self, takes_tasks: bool, note: str, facts: Mapping[str, Any]) -> str:
        """Says that the worker is alive. Returns why it may take no tasks, if it may not."""

    def leave(self, cause: str) -> None:
        """With a cause, the worker's task has ended badly."""

    def explain(self, error: Exception) -> str:
        """An outage in the user's terms."""


class RedisLink:
    heartbeat_seconds = HEARTBEAT_SECONDS

    def __init__(self, address: RedisAddress, backend: str, member_id: str, node: str = "") -> None:
        connection = address.connect()
        self.store = RedisTaskStore(connection)
        self._address, self._backend = address, backend
        self._member_id, self._node = member_id, node
        self._scripts, self._members = Scripts(connection), Members(connection)

    def lease(self, name: TaskName, token: str) -> Lease:
        return Lease(self._scripts, name, self._member_id, token)

    def beat(self, takes_tasks: bool, note: str, facts: Mapping[str, Any]) -> str:
        role: Role = "worker" if takes_tasks else "waiting"
        leader = self._members.heartbeat(self._member_id, role, note, node=self._node, **facts)
        return reason_to_refuse(leader, self._backend)

    def leave(self, cause: str) -> None:
        self._members.dismiss(self._member_id, cause)

    def explain(self, error: Exception) -> str:
        return str(explain(cast(redis.RedisError, error), self._address))
