"""What a task works with: this process's engine, Redis, and the memory of proved results."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from plyworks_engine.compilation import load_what_is_compiled
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.proofs import ProofMemory

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine


class Stopped(Exception):
    """The task is no longer wanted from this worker."""


class Workbench:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self.proofs = ProofMemory(redis)
        self.stopped = threading.Event()  # Set when the running task is no longer wanted.
        self.activity = ""  # Something slow that a waiting user should be told of.
        self.task_name = ""  # "JOB:TASK".
        self.spent_nodes = 0  # To charge the job with, if the task ends without a result.
        # Tells the running task's planner how far it has got, and whether that is urgent.
        self.report: Callable[[dict[str, Any], bool], None] = lambda report, is_urgent: None
        self._engine: Engine | None = None
        self._loaded_games: set[str] = set()
        self._tables_owner: str | None = None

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
        return self._engine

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
        self.activity = progress
        self.raise_if_stopped()
