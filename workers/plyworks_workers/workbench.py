"""What a task works with: this process's engine, Redis, and the memory of proved results."""

from __future__ import annotations

import subprocess
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from plyworks_engine.compilation import compile_kernels, is_compiled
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
        self._compilers: dict[str, subprocess.Popen[bytes]] = {}
        self._tables_owner: str | None = None

    def prepare(self, game: str) -> None:
        """Makes the game's kernels ready, so that no search is charged for that."""
        if game in self._loaded_games:
            return
        if not is_compiled(game):
            self._compile_apart(game)
        compile_kernels(game)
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

    def _compile_apart(self, game: str) -> None:
        # A process never gives back the compiler's memory. A stopped task leaves the compiler
        # running, for the next task of that game to wait for.
        if game not in self._compilers:
            code = f"import sys, {compile_kernels.__module__} as c; c.compile_kernels(sys.argv[1])"
            self._compilers[game] = subprocess.Popen([sys.executable, "-P", "-c", code, game])
        self.activity = f"compiling the {game} engine, which only the first run has to do"
        try:
            while self._compilers[game].poll() is None:
                if self.stopped.wait(0.1):
                    raise Stopped
        finally:
            self.activity = ""
        del self._compilers[game]
