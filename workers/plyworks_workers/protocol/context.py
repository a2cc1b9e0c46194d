"""What a task or a local game works with: the engine, the stop signal, and a task's store."""

from __future__ import annotations

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from plyworks_engine.compiler.loading import end_compilers, load_what_is_compiled
from plyworks_workers.protocol.files import fetch_weights
from plyworks_workers.protocol.proofs import ProofMemory
from plyworks_workers.protocol.store import TaskStore

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine
    from plyworks_engine.weights.tuning import Tuning


_LONGEST_COMPILE_SECONDS = 1_800


class Stopped(Exception):
    """The task is no longer wanted from this worker."""


class StopSignal(threading.Event):
    """Counts how often the task checks it, which shows the watchdog that the task has not hung."""

    task_thread = 0
    checks = 0

    def adopt(self) -> None:
        """Makes the calling thread the task's. Only its checks are counted."""
        self.task_thread = threading.get_ident()
        self.checks += 1

    def is_set(self) -> bool:
        if threading.get_ident() == self.task_thread:
            self.checks += 1
        return super().is_set()

    def wait(self, timeout: float | None = None) -> bool:
        return self.is_set() or super().wait(timeout)


class Context(ABC):
    """What games and players need from their surroundings: an engine, and a way to be stopped."""

    def __init__(self, stopped: threading.Event) -> None:
        self.stopped = stopped  # Set when the running work is no longer wanted.
        self._engine: Engine | None = None

    @abstractmethod
    def engine(self) -> Engine: ...

    def stop(self) -> None:
        """Ends the running work soon, with `Stopped`. Any thread may call this."""
        self.stopped.set()
        if self._engine is not None:
            self._engine.stop()

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise Stopped


class LocalContext(Context):
    """The context of games outside a cluster. It loads the engine when that is first needed."""

    def __init__(self) -> None:
        super().__init__(threading.Event())

    def engine(self) -> Engine:
        if self._engine is None:
            from plyworks_engine.engine import Engine

            self._engine = Engine()
        self.raise_if_stopped()
        return self._engine


class TaskContext(Context):
    """One lasts as long as its worker, so the engine and its tables serve many tasks."""

    stopped: StopSignal

    def __init__(self, store: TaskStore) -> None:
        super().__init__(StopSignal())
        self.store = store
        self.proofs = ProofMemory(store)
        self.activity = ""  # Something slow that a waiting user should be told of.
        self.task_name = ""  # "JOB:TASK".
        self.weights: str | None = None  # The digest of the weights that the task uses.
        self.spent_nodes = 0  # To charge the job with, if the task ends without a result.
        # A thread that saves a search's table once that is stopped. A leaving worker waits for it.
        self.saving: threading.Thread | None = None
        # Tells the running task's planner how far it has got, and whether that is urgent.
        self.report: Callable[[dict[str, Any], bool], None] = lambda report, is_urgent: None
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
        weights = fetch_weights(self.store, self.job_id, self.weights)
        if self._trained is None or self._trained.weights is not weights:
            self._trained = Tuning(weights)
        return self._trained

    def resume(self) -> None:
        self.stopped.clear()
        if self._engine is not None:
            self._engine.resume()

    def on_compiler_progress(self, progress: str) -> None:
        """A stopped task leaves the compilers running, for the next task to wait for."""
        if not self.activity:
            self._compiling_since = time.monotonic()
        self.activity = progress
        self.raise_if_stopped()
        if progress and time.monotonic() - self._compiling_since > _LONGEST_COMPILE_SECONDS:
            end_compilers()
            raise TimeoutError(f"compiling took more than {_LONGEST_COMPILE_SECONDS:,} s")

    def signs_of_life(self) -> object:
        """A value that changes while the task makes progress. Safe from any thread."""
        return self.stopped.checks, self._engine and self._engine.all_progress()
