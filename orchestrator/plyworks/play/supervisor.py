"""Drives the games in progress: it ends timed phases, calls time, and plays the engine's moves.

The supervisor keeps no state. Redis says what is due, so it goes on after a restart, and several
servers may watch the same games.
"""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from redis import RedisError

from plyworks.play.duels.duel import Duel
from plyworks.play.engines import EngineLoader, new_engine, think
from plyworks.play.lobby.table import LobbyTable
from plyworks.play.session import EngineTurn, Session, UnknownSessionError
from plyworks.play.store import SessionStore

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_KINDS: dict[str, type[Session]] = {Duel.kind: Duel, LobbyTable.kind: LobbyTable}
_ROUND_SECONDS = 0.1
_THINKERS = 2
_REST_AFTER_A_FAULT = 30  # Seconds.

_log = logging.getLogger(__name__)


class SessionSupervisor:
    def __init__(self, store: SessionStore, loader: EngineLoader) -> None:
        self._store = store
        self._loader = loader
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._thinkers = ThreadPoolExecutor(_THINKERS, "thinker")
        self._engines: dict[int, Engine] = {}  # By thread.
        self._left_until: dict[str, float] = {}  # Games being thought about, or with a fault.

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        for engine in list(self._engines.values()):
            engine.stop()
        self._thinkers.shutdown(cancel_futures=True)

    def _watch(self) -> None:
        while not self._stopping.wait(_ROUND_SECONDS):
            with suppress(RedisError):  # Requests say so to the players, and the clocks wait.
                for kind, session_id in self._store.due():
                    if kind in _KINDS and time.monotonic() >= self._left_until.get(session_id, 0):
                        self._attend(_KINDS[kind], session_id)

    def _attend(self, kind: type[Session], session_id: str) -> None:
        try:
            session = self._store.update(kind, session_id, lambda it, now: it.advance(now))
            turn, due = session.engine_turn(), session.due() or 0
            if turn is None or self._loader.obstacle(turn.position.game.name):
                return
            if due <= self._store.now():
                self._left_until[session_id] = float("inf")
                self._thinkers.submit(self._reply, kind, session_id, turn)
        except Exception as error:
            self._note_fault(kind, session_id, error)

    def _reply(self, kind: type[Session], session_id: str, turn: EngineTurn) -> None:
        try:
            if threading.get_ident() not in self._engines:
                self._engines[threading.get_ident()] = new_engine()
            reply = think(self._engines[threading.get_ident()], turn)
            if not self._stopping.is_set():  # A search that was cut short is made again later.
                self._store.update(kind, session_id, lambda s, now: s.take_reply(turn, reply, now))
            del self._left_until[session_id]
        except Exception as error:
            self._note_fault(kind, session_id, error)

    def _note_fault(self, kind: type[Session], session_id: str, error: Exception) -> None:
        """One game's fault must not hold up the others."""
        self._left_until.pop(session_id, None)
        if isinstance(error, UnknownSessionError):
            self._store.forget_due(kind.kind, session_id)
        elif not isinstance(error, RedisError):
            self._left_until[session_id] = time.monotonic() + _REST_AFTER_A_FAULT
            _log.error("cannot go on with game %s: %r", session_id, error)
