"""A worker's hold on one task: claimed, renewed while it runs, and ended by one commit."""

import secrets
import threading
from typing import Any, NamedTuple

from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.queue.scripts import Scripts

LIFETIME_SECONDS = 8
DEFAULT_STALL_SECONDS = 300
OFFERED = "offer"  # The token of a lease that the leader has granted to a guest.

_RENEWALS_A_SECOND = 1_000  # From the whole cluster, within these bounds for each lease:
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 2.0


class TaskName(NamedTuple):
    """All that a message carries. As text it is "JOB:TASK"."""

    job: str
    task: str

    def __str__(self) -> str:
        return f"{self.job}:{self.task}"

    @classmethod
    def parse(cls, text: str) -> "TaskName":
        job, _, task = text.partition(":")
        return cls(job, task)


class Lease:
    def __init__(self, scripts: Scripts, name: TaskName, member_id: str, token: str = "") -> None:
        self.name = name
        self.stall_seconds = DEFAULT_STALL_SECONDS  # The cluster's setting, as of the claim.
        self._leases = 0
        self._scripts = scripts
        self._holder = f"{member_id} {token or secrets.token_hex(8)}"
        self._charged = (0, 0)  # Nodes and microseconds, which reports have added to the job's.
        self._charging = threading.Lock()

    @property
    def pause(self) -> float:
        """Seconds until the next renewal is due."""
        pause = self._leases / _RENEWALS_A_SECOND
        return min(max(pause, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)

    def claim(self) -> dict[str, Any] | None:
        """The task, unless it is finished, cancelled or held by another."""
        reply = self._scripts.run(
            "claim", *self.name, self._holder, LIFETIME_SECONDS * 1000, COMPATIBILITY
        )
        if reply is None:
            return None
        task, self._leases, stall_seconds = reply
        self.stall_seconds = int(stall_seconds or DEFAULT_STALL_SECONDS)
        return dict(records.unpack(task))

    def renew(self) -> bool:
        """Whether the task is still wanted from this holder."""
        lifetime = LIFETIME_SECONDS * 1000
        self._leases = int(self._scripts.run("renew", str(self.name), self._holder, lifetime))
        return self._leases > 0

    def report(self, report: dict[str, Any], cpu_seconds: float, is_urgent: bool) -> None:
        """Tells the planner how far the task has got. An urgent report wakes it."""
        with self._charging:
            nodes, microseconds = self._uncharged(report.get("nodes", 0), cpu_seconds)
            packed, holder = records.pack(report), self._holder
            if self._scripts.run(
                "report", *self.name, holder, packed, nodes, microseconds, int(is_urgent)
            ):
                self._charged = self._charged[0] + nodes, self._charged[1] + microseconds

    def commit(self, result: dict[str, Any], cpu_seconds: float) -> bool:
        """Whether this was the task's first result."""
        with self._charging:
            spent = self._uncharged(result["nodes"], cpu_seconds)
            packed = records.pack(result)
            return bool(self._scripts.run("commit", *self.name, packed, *spent, self._holder))

    def give_up(self, cause: str = "", cpu_seconds: float = 0, nodes: int = 0) -> None:
        """With a cause, the task loses an attempt."""
        with self._charging:
            spent = self._uncharged(nodes, cpu_seconds)
            self._scripts.run("give_up", *self.name, self._holder, cause, *spent)

    def _uncharged(self, nodes: int, cpu_seconds: float) -> tuple[int, int]:
        return max(nodes - self._charged[0], 0), max(round(cpu_seconds * 1e6) - self._charged[1], 0)
