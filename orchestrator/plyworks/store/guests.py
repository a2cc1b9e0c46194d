"""What a server does in Redis for a guest's worker, which may touch only the task that it holds."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from plyworks.store.errors import ForbiddenError
from plyworks.store.scripts import store_scripts
from plyworks_engine.errors import PlyworksError
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guest_results import read_result
from plyworks_workers.protocol.guests import is_for_guests, needs_book_record, needs_entry
from plyworks_workers.protocol.store import JobPart, JobPresence
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.leases import OFFERED, Lease, TaskName
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.scripts import Scripts
from plyworks_workers.queue.task_store import RedisTaskStore

_MOST_NODES_A_SECOND = 10**9  # Far beyond any one worker.
_SPARE_SECONDS = 1.0


class GuestWorker(NamedTuple):
    guest: str  # Its user's name.
    own_id: str

    @property
    def member_id(self) -> str:
        """It follows from the token's user, so that no guest can speak for another's worker."""
        return "guest-" + hashlib.sha256(f"{self.guest} {self.own_id}".encode()).hexdigest()[:24]


class NotHeld(PlyworksError):
    def __init__(self, name: TaskName) -> None:
        super().__init__(
            f"this worker does not hold the task {name}: it is somebody else's, has been taken "
            "back, or has ended"
        )


class HeldTask(NamedTuple):
    task: dict[str, Any]
    most_seconds: float  # That its worker can have spent on it.


class GuestProxy:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._scripts, self._own_scripts = Scripts(redis), store_scripts(redis)
        self._members, self._tasks = Members(redis), RedisTaskStore(redis)

    def beat(self, worker: GuestWorker, facts: Mapping[str, Any]) -> bool:
        """False if its token has as many other workers as it may."""
        is_admitted, leader = self._members.guest_heartbeat(worker.member_id, worker.guest, facts)
        if leader and leader.compatibility != COMPATIBILITY:  # It could claim no task.
            self.leave(worker, "")
            raise ClusterError(
                f"the server's version is {COMPATIBILITY} and the orchestrator's is "
                f"{leader.compatibility}: install the same release on both"
            )
        return is_admitted

    def presence(self, job_ids: Sequence[str]) -> list[JobPresence]:
        return self._tasks.presence(job_ids) if job_ids else []

    def leave(self, worker: GuestWorker, cause: str) -> None:
        self._members.dismiss(worker.member_id, cause)
        self._redis.zrem(keys.guests(worker.guest), worker.member_id)

    def offered(self, worker: GuestWorker) -> TaskName | None:
        """The task that was last offered to it, which it may have lost or finished since."""
        name = self._redis.hget(keys.OFFERS, worker.member_id)
        return TaskName.parse(name.decode()) if name else None

    def claim(self, worker: GuestWorker, name: TaskName) -> dict[str, Any] | None:
        """It may be repeated, since a reply can be lost."""
        lease = self._lease(worker, name)
        if (task := lease.claim()) is None:
            return None
        if not is_for_guests(task):
            lease.give_up("a guest runs only games and scored searches")
            return None
        return {"name": str(name), "task": task, "stall_seconds": lease.stall_seconds}

    def renew(self, worker: GuestWorker, name: TaskName) -> bool:
        return self._lease(worker, name).renew()

    def held(self, worker: GuestWorker, name: TaskName) -> HeldTask:
        reply = self._own_scripts.run("held_task", *name, worker.member_id)
        if reply is None:
            raise NotHeld(name)
        return HeldTask(records.unpack(reply[0]), max(reply[1], 0) / 1000 + _SPARE_SECONDS)

    def read(
        self, worker: GuestWorker, name: TaskName, job_id: str, part: JobPart, names: Sequence[str]
    ) -> list[bytes | None]:
        task = self.held(worker, name).task
        needs = needs_entry if job_id == name.job else needs_book_record
        if job_id != name.job and not self._redis.sismember(keys.job(name.job, "books"), job_id):
            raise _not_shown(
                f"job {job_id} is neither this task's job nor a book that it plays from"
            )
        for entry in names:
            if not needs(task, part, entry):
                raise _not_shown(f"this task has no use for {entry!r} in that job's {part}")
        return self._tasks.read(job_id, part, names)

    def commit(self, worker: GuestWorker, name: TaskName, body: bytes, cpu_seconds: float) -> None:
        """What it claims to have spent is cut down to what the lease's age allows."""
        task, most_seconds = self.held(worker, name)
        result = read_result(task, body)
        result["seconds"] = min(result.get("seconds", most_seconds), most_seconds)
        result["nodes"] = min(result["nodes"], round(most_seconds * _MOST_NODES_A_SECOND))
        if not self._lease(worker, name).commit(result, min(cpu_seconds, most_seconds)):
            raise NotHeld(name)

    def give_up(self, worker: GuestWorker, name: TaskName, cause: str, cpu_seconds: float) -> None:
        most_seconds = self.held(worker, name).most_seconds
        self._lease(worker, name).give_up(cause, min(cpu_seconds, most_seconds))

    def _lease(self, worker: GuestWorker, name: TaskName) -> Lease:
        return Lease(self._scripts, name, worker.member_id, OFFERED)


def _not_shown(cause: str) -> ForbiddenError:
    return ForbiddenError(f"a guest reads only what its task needs: {cause}", code="not_needed")
