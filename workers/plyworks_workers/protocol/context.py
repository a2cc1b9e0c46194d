"""What a task works with: this process's engine, Redis, and the memory of proved results."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from plyworks_engine.compiler.loading import end_compilers, load_what_is_compiled
from plyworks_workers.protocol.files import fetch_weights
from plyworks_workers.protocol.proofs import ProofMemory
from plyworks_workers.queue.connection import Redis

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine
    from plyworks_engine.weights.tuning import Tuning

_LONGEST_COMPILE_SECONDS = 1_800


class Stopped(Exception):
    """The task is no longer wanted from this worker."""


class StopSignal(threading.Event):
    """A task that keeps looking at it has not hung, even if it only waits for a bot."""

    task_thread = 0
    looks = 0

    def adopt(self) -> None:
        """Only the calling thread's looks count."""
        self.task_thread = threading.get_ident()
        self.looks += 1

    def is_set(self) -> bool:
        if threading.get_ident() == self.task_thread:
            self.looks += 1
        return super().is_set()

    def wait(self, timeout: float | None = None) -> bool:
        return self.is_set() or super().wait(timeout)


class TaskContext:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self.proofs = ProofMemory(redis)
        self.stopped = StopSignal()  # Set when the running task is no longer wanted.
        self.activity = ""  # Something slow that a waiting user should be told of.
        self.task_name = ""  # "JOB:TASK".
        self.weights: str | None = None  # The digest of the running task's.
        self.spent_nodes = 0  # To charge the job with, if the task ends without a result.
        # Tells the running task's planner how far it has got, and whether that is urgent.
        self.report: Callable[[dict[str, Any], bool], None] = lambda report, is_urgent: None
        self._engine: Engine | None = None
        self._loaded_games: set[str] = set()
        self._compiling_since = 0.0
        self._trained: Tuning | None = None
        self._tables_owner: str | None = None

    @property
    def job_id(self) -> str:
        return self.task_name.partition(":")[0]

    def prepare(self, game: str) -> None:
        """Loads what is compiled of the game. A search has the rest compiled, if it needs it."""
        if game in self._loaded_games:
            return
        load_what_is_compiled(game)
        if self._engine is None:
            from plyworks_engine.engine import Engine

            self._engine = Engine()
        self._loaded_games.add(game)

    def engine(self, fresh_job: str | None = None) -> Engine:
        """The engine. For a fresh job, its tables hold nothing from any other job."""
        assert self._engine is not None
        self.raise_if_stopped()
        if fresh_job not in (None, self._tables_owner):
            self._engine.clear()
        self._tables_owner = fresh_job
        self._engine.tune(self._tuning())
        return self._engine

    def _tuning(self) -> Tuning:
        from plyworks_engine.weights.tuning import AS_SHIPPED, Tuning

        if self.weights is None:
            return AS_SHIPPED
        weights = fetch_weights(self.redis, self.job_id, self.weights)
        if self._trained is None or self._trained.weights is not weights:
            self._trained = Tuning(weights)
        return self._trained

    def stop(self) -> None:
        """Ends the running task soon. Safe from any thread."""
        self.stopped.set()
        if self._engine is not None:
            self._engine.stop()

    def resume(self) -> None:
        self.stopped.clear()
        if self._engine is not None:
            self._engine.resume()

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise Stopped

    def hear_compiler(self, progress: str) -> None:
        """A stopped task leaves the compilers running, for the next task to wait for."""
        if not self.activity:
            self._compiling_since = time.monotonic()
        self.activity = progress
        self.raise_if_stopped()
        if progress and time.monotonic() - self._compiling_since > _LONGEST_COMPILE_SECONDS:
            end_compilers()
            raise TimeoutError(f"compiling took more than {_LONGEST_COMPILE_SECONDS:,} s")

    def signs_of_life(self) -> object:
        """It changes for as long as the running task gets on. Safe from any thread."""
        return self.stopped.looks, self._engine and self._engine.all_progress()
