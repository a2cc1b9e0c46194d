"""The server's engine for the analysis board. No request gets more than a few seconds of it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from plyworks.inputs.where import Line
from plyworks.play.appraisal import Appraisal
from plyworks.play.errors import BusyError
from plyworks.play.loading import Loader
from plyworks.play.review import review_moves
from plyworks.play.thinking import new_engine
from plyworks_engine.api.game import Position

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

MOST_WAITING = 4  # Requests, with the one that is being worked on.

_SLICE_SECONDS = 0.3


class Study:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._places = threading.Semaphore(MOST_WAITING)
        self._turn = threading.Lock()
        self._engine: Engine | None = None
        self._appraisal = lru_cache(maxsize=128)(Appraisal)

    def values(self, position: Position) -> dict[str, Any]:
        """Asking again about the same position goes on from where the last answer stopped."""
        if note := self._loader.obstacle(position.game.name):
            return Appraisal.blank(position) | {"note": note}
        with self._using_engine() as engine:
            appraisal = self._appraisal(engine, position)
            appraisal.work(_SLICE_SECONDS)
            return appraisal.document() | {"note": None}

    def review(self, line: Line, skip: int) -> dict[str, Any]:
        """As many moves after the first `skip` as a slice of time allows."""
        entries: list[dict[str, Any]] = []
        note = self._loader.obstacle(line.positions[0].game.name)
        if note is None:
            with self._using_engine() as engine:
                deadline = time.monotonic() + _SLICE_SECONDS
                for entry in review_moves(engine, line, skip):
                    entries.append(entry)
                    if time.monotonic() >= deadline:
                        break
        return {"moves": entries, "finished": skip + len(entries) >= len(line.moves), "note": note}

    def stop(self) -> None:
        if self._engine:
            self._engine.stop()

    @contextmanager
    def _using_engine(self) -> Iterator["Engine"]:
        if not self._places.acquire(blocking=False):
            raise BusyError(f"the server's engine takes {MOST_WAITING} requests at a time")
        try:
            with self._turn:
                self._engine = self._engine or new_engine()
                yield self._engine
        finally:
            self._places.release()
