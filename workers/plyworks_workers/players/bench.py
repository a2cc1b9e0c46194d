"""What players need from their surroundings. A worker's `TaskContext` is one such bench."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Protocol

from plyworks_workers.protocol.context import Stopped

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine


class Bench(Protocol):
    @property
    def stopped(self) -> threading.Event: ...

    def engine(self) -> Engine: ...

    def raise_if_stopped(self) -> None: ...


class LocalBench:
    """For games outside a cluster."""

    def __init__(self) -> None:
        self.stopped = threading.Event()
        self._engine: Engine | None = None

    def engine(self) -> Engine:
        if self._engine is None:
            from plyworks_engine.engine import Engine

            self._engine = Engine()
        self.raise_if_stopped()
        return self._engine

    def stop(self) -> None:
        """Ends the running game soon, with `Stopped`. Safe from any thread."""
        self.stopped.set()
        if self._engine is not None:
            self._engine.stop()

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise Stopped
