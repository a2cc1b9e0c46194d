"""Runs an analysis job's real planner and real searches on workers that exist only in time.

One process does every task in turn. A task's length on the simulated clock is its node count at a
fixed speed, so any number of workers can be tried on any machine, with the same outcome.
"""

import math
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

from plyworks.analysis.report import report
from plyworks.jobs import kinds
from plyworks.store.jobs import Submission
from plyworks.store.ledger import Ledger
from plyworks_engine.engine import Engine
from plyworks_workers.queue import records
from plyworks_workers.queue.leases import RENEWAL_SECONDS
from plyworks_workers.tasks import run_task

TASK_OVERHEAD_SECONDS = 0.004


class MemoryLedger(Ledger):
    """Keeps in dictionaries, packed in the same way, what a ledger keeps in Redis."""

    def __init__(self, submission: Submission, redis: Any) -> None:
        self.job_id, self.redis, self._task_count = "simulated", redis, 0
        self.settings = records.unpack(records.pack(submission.settings))
        self._parts: dict[str, dict[str, bytes]] = {"plan": {}, "output": {}, "tasks": {}}
        self._saved = {part: {} for part in self._parts}
        self._parts["input"] = submission.inputs
        self._closed, self.open_tasks = [], {}
        self._store = cast(Any, self)

    def read_part(self, job_id: str, part: str, name: str) -> Any:
        return records.unpack(self._parts[part][name])

    def outputs(self, job_id: str) -> Iterator[tuple[str, Any]]:
        return iter(self._load("output").items())

    def store(self) -> None:
        for part, changes in self._saved.items():
            for name, value in changes.items():
                self._parts[part].pop(name, None)
                if value is not None:
                    self._parts[part][name] = records.pack(value)
        for task_id in self._closed:
            del self._parts["tasks"][task_id]
        self.discard_changes()
        self.open_tasks = self._load("tasks")

    def _load(self, part: str) -> dict[str, Any]:
        return {name: records.unpack(record) for name, record in self._parts[part].items()}


class _Bench:
    """A workbench with its own tables, and no memory of proved results."""

    def __init__(self, table_mb: int) -> None:
        self._engine = Engine(table_mb)
        self.stopped = threading.Event()
        nothing = dict.fromkeys(("load", "recall", "remember", "save"), lambda *_: None)
        self.proofs = SimpleNamespace(**nothing)

    def engine(self, fresh_job: str | None = None) -> Engine:
        return self._engine

    def raise_if_stopped(self) -> None:
        pass


@dataclass
class _Running:
    bench: _Bench
    task_id: str
    started: float
    ends: float
    result: dict[str, Any]


@dataclass(frozen=True)
class Simulated:
    result: dict[str, Any]
    seconds: float
    nodes: int
    tasks: int
    cancelled: int


def simulate(
    specification: Mapping[str, Any],
    workers: int,
    nodes_a_second: float = 1e6,
    *,
    table_mb: int = 128,
    redis: Any = None,
    rebuild_planner: bool = False,
) -> Simulated:
    """`redis` is where the planner remembers a split proof. A scored search needs none."""
    ledger = MemoryLedger(kinds.prepare("analyse", specification), redis)
    planner = kinds.create_planner("analyse", ledger)
    idle = [_Bench(table_mb) for _ in range(workers)]
    running: list[_Running] = []
    now, nodes, cancelled = 0.0, 0, 0
    while True:
        while idle and (task_id := planner.open_task(workers)):
            bench = idle.pop(0)  # As in a queue, the worker that has waited longest.
            task = records.unpack(records.pack(ledger.open_tasks[task_id]))
            result = records.unpack(records.pack(run_task(task, cast(Any, bench))))
            result["seconds"] = result["nodes"] / nodes_a_second
            ends = now + result["seconds"] + TASK_OVERHEAD_SECONDS
            running.append(_Running(bench, task_id, now, ends, result))
        progress = planner.save()
        if progress.finished or rebuild_planner:
            ledger.store()
        if progress.finished:
            job = SimpleNamespace(id=ledger.job_id, settings=ledger.settings)
            found = report(cast(Any, ledger), cast(Any, job))
            return Simulated(found, now, nodes, int(ledger.next_task_id), cancelled)
        if rebuild_planner:
            planner = kinds.create_planner("analyse", ledger)

        first = min(running, key=lambda it: it.ends)
        running.remove(first)
        idle.append(first.bench)
        now = first.ends
        if (task := ledger.open_tasks.get(first.task_id)) is None:
            cancelled += 1
            continue
        nodes += first.result["nodes"]
        ledger.close_task(first.task_id)
        planner.absorb(first.task_id, task, first.result | {"time": now})
        for other in running:
            if other.task_id not in ledger.open_tasks:  # It hears of that at its next renewal.
                renewals = math.ceil((now - other.started) / RENEWAL_SECONDS)
                other.ends = min(other.ends, max(now, other.started + renewals * RENEWAL_SECONDS))
