"""The engines that people play against: loading them in the background, and asking for a move."""

import threading
import time
from importlib import import_module
from random import Random
from typing import TYPE_CHECKING

from plyworks.play.session import EngineTurn, Reply
from plyworks_engine.api.capabilities import Match
from plyworks_engine.compiler.loading import compile_kernels, end_compilers, watched_by
from plyworks_engine.errors import PlyworksError
from plyworks_workers.players.move_choice import choose_move

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine


COMPILING = "The engine is being compiled, which only its first run has to do."
_STARTING = "The engine is starting."
_RETRY_SECONDS = 30

_TABLE_MB = 32


class EngineLoader:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notes: dict[str, str | None] = {}
        self._failures: dict[str, float] = {}
        self._is_closed = False

    def obstacle(self, game: str) -> str | None:
        """Why the game's engine cannot search yet, or None when it can. It never waits."""
        with self._lock:
            may_retry = time.monotonic() - self._failures.get(game, float("inf")) > _RETRY_SECONDS
            if game not in self._notes or may_retry:
                self._failures.pop(game, None)
                self._notes[game] = _STARTING
                threading.Thread(target=self._load, args=(game,), daemon=True).start()
            return self._notes[game]

    def has_failed(self, game: str) -> bool:
        return game in self._failures

    def close(self) -> None:
        self._is_closed = True
        end_compilers()

    def _load(self, game: str) -> None:
        def hear(progress: str) -> None:
            if self._is_closed:
                raise PlyworksError("it was stopped")
            self._notes[game] = COMPILING if progress else _STARTING

        try:
            with watched_by(hear):
                compile_kernels(game)
            import_module("plyworks_engine.engine")
            self._notes[game] = None
        except Exception as error:
            self._notes[game] = f"The engine cannot start: {error}"
            self._failures[game] = time.monotonic()


def new_engine() -> "Engine":
    from plyworks_engine.engine import Engine

    return Engine(_TABLE_MB)


def think(engine: "Engine", turn: EngineTurn) -> Reply:
    started = time.monotonic()
    match = turn.state if isinstance(turn.state, Match) else None
    move, _ = choose_move(
        engine, turn.position, turn.limits, Random(turn.seed), turn.variety, match, turn.history
    )
    return Reply(move, time.monotonic() - started)
