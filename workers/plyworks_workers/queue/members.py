"""Who is in the cluster: each worker and orchestrator keeps a heartbeat in Redis."""

import os
import secrets
import socket
from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from plyworks_engine.system.cores import usable_cores, usable_megabytes
from plyworks_workers.host.release import COMPATIBILITY, RELEASE
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guests import MOST_WORKERS
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.scripts import Scripts

# A "waiting" member is a worker that takes no tasks yet, and its note says why. A "guest" is a
# worker on a lent machine, whose heartbeat the server keeps for it.
Role = Literal["orchestrator", "worker", "waiting", "guest"]
_OWN_ROLES: tuple[Role, ...] = ("orchestrator", "worker", "waiting")

# A supervisor names the member that it starts, so that it can report that member's death.
MEMBER_VARIABLE = "PLYWORKS_MEMBER"


class Member(NamedTuple):
    id: str
    role: Role
    host: str
    pid: int
    cores: int  # Of its host.
    release: str
    note: str
    job: str | None
    leads: bool
    games: Mapping[str, str] = {}  # A worker's, with their versions.
    game_code: Mapping[str, str] = {}  # A hash of each one's code and version.
    broken_games: Mapping[str, str] = {}  # With the cause.
    node: str = ""  # Ray's name for its host.
    shipped_code: str = ""  # A worker's policy toward it.
    megabytes: int = 0  # Of memory that it may use.
    wanted_workers: int = 0  # How many a leading orchestrator's jobs could keep busy.
    bots: list[str] | None = None  # The names in a worker's own list, if they are known.
    guest: str = ""  # The user whose token a guest's worker has shown.

    def can_run(self, game_version: "GameVersion") -> bool:
        return self.role == "worker" and self.game_code.get(game_version.game) == game_version.code


class GameVersion(NamedTuple):
    """One version of a plug-in's game. Every worker has the built-in games, so they need none."""

    game: str
    code: str  # Its hash.


class Leader(NamedTuple):
    """What the latest orchestrator in charge needs of its workers."""

    compatibility: str
    backend: str


def new_member_id() -> str:
    return secrets.token_hex(8)


def reason_to_refuse(leader: Leader | None, backend: str) -> str:
    """Why a worker of this release and back end cannot work for the leader, if it cannot."""
    if leader and leader.compatibility != COMPATIBILITY:
        return (
            f"a worker takes no tasks: its version is {COMPATIBILITY} and the orchestrator's is "
            f"{leader.compatibility}. Install the same release on both"
        )
    if leader and leader.backend != backend:
        return (
            f"a worker takes no tasks: it uses {backend} and the orchestrator uses "
            f"{leader.backend}. Start it with --backend {leader.backend}"
        )
    return ""


class Members:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._scripts = Scripts(redis)

    def heartbeat(
        self, member_id: str, role: Role, note: str = "", **facts: object
    ) -> Leader | None:
        record = {
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "cores": usable_cores(),
            "megabytes": usable_megabytes(),
            "release": RELEASE,
            "note": note,
        }
        return _leader(
            self._scripts.run("heartbeat", member_id, role, records.pack(record | facts))
        )

    def guest_heartbeat(
        self, member_id: str, guest: str, facts: Mapping[str, object]
    ) -> tuple[bool, Leader | None]:
        """Also says whether the worker is admitted, since one user may have only so many."""
        known = {"guest": guest, "host": f"guest:{guest}", "pid": 0, "release": RELEASE}
        record = records.pack({**facts, **known})
        reply = self._scripts.run("heartbeat", member_id, "guest", record, guest, MOST_WORKERS)
        return reply is not None, reply and _leader(reply)

    def leader(self) -> Leader | None:
        return _leader(self._redis.hmget(keys.LEADER, Leader._fields))

    def dismiss(self, member_id: str, cause: str = "") -> None:
        """With a cause, its task loses an attempt. Without, the task is just handed back."""
        self._scripts.run("dismiss", member_id, cause)

    def alive(self) -> list[Member]:
        """The members on the cluster's own hosts."""
        return self._alive_as(*_OWN_ROLES)

    def guests(self) -> list[Member]:
        """The workers on lent machines. Each takes tasks, and has a `job` once one is offered."""
        return self._alive_as("guest")

    def has_guests(self) -> bool:
        """Cheap however many there are. The leader's sweep forgets those that have gone."""
        return bool(self._redis.exists(keys.GUESTS_ALIVE))

    def _alive_as(self, *roles: Role) -> list[Member]:
        members = [
            Member(
                id=member_id.decode(),
                role=role.decode(),
                job=lease.decode().partition(":")[0] or None,
                leads=bool(leads),
                **{
                    name: it
                    for name, it in records.unpack(record).items()
                    if name in Member._fields
                },
            )
            for member_id, role, record, lease, leads in self._scripts.run("members", *roles)
        ]
        return sorted(members, key=lambda member: (member.host, member.pid))

    def workers_with_a_core(self) -> int:
        hosts = Counter((it.host, it.cores) for it in self.alive() if it.role == "worker")
        return sum(min(workers, cores) for (_, cores), workers in hosts.items())


def _leader(fields: list[bytes]) -> Leader | None:
    return Leader(*(it.decode() for it in fields)) if fields[0] else None
