"""The orchestrator's main loop: stand by, lead, and ride out whatever Redis does."""

import gc
import logging
import os
import signal
import threading
import time
from contextlib import suppress
from typing import NoReturn

import redis

from plyworks import kinds
from plyworks.scheduler.game_versions import GameOutdated
from plyworks.scheduler.leader_session import LeaderSession
from plyworks.scheduler.leadership import Lapsed, Leadership
from plyworks.store.jobs import JobStore
from plyworks.store.migrate import migrate
from plyworks.store.scripts import Deposed, Rewound
from plyworks.store.settings import read_settings
from plyworks_engine.games.installation import Installation
from plyworks_workers.backends import Backend, BackendChoice, open_backend
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.logs import Complaints
from plyworks_workers.host.watchdog import Vitals, watch
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import RedisAddress, explain
from plyworks_workers.queue.members import Members

_SWEEP_SECONDS = 0.5
_RETENTION_SECONDS = 2
_STALL_SECONDS = 60  # For one call of a planner, which every other job waits for.

_log = logging.getLogger(__name__)


class Orchestrator:
    def __init__(self, address: RedisAddress, choice: BackendChoice, member_id: str) -> None:
        self._address = address
        self._choice = choice
        self._backend: Backend | None = None
        self._member_id = member_id
        self._redis = address.connect()
        self._store = JobStore(self._redis)
        # A pool that no other thread uses is one connection. So in a failover, a session cannot
        # read from one server and write to another without its fence noticing.
        self._session_store = JobStore(address.connect())
        self._members = Members(self._redis)
        self._complaints = Complaints(_log)
        self._session: LeaderSession | None = None
        self._leaving = False

    def _leave_soon(self, *_: object) -> None:
        self._leaving = True

    def _leave_when_games_change(self, known: Installation) -> None:
        known.await_change()
        _log.info("the installed games have changed, so this orchestrator starts afresh")
        self._leave_soon()

    def run(self) -> None:
        known = Installation()
        threading.Thread(target=self._leave_when_games_change, args=[known], daemon=True).start()
        kinds.preload_planners()
        # A book's planner keeps many small objects, and the usual pace of collection makes
        # workers wait.
        gc.freeze()
        gc.set_threshold(50_000)
        threading.Thread(target=self._keep_retention, daemon=True).start()
        watch(self._vitals, self._leave_after_a_hang)
        try:
            while not self._leaving:
                self._stand_by_or_lead()
        finally:
            with suppress(redis.RedisError):
                if self._backend:
                    self._backend.close()
                self._members.dismiss(self._member_id)

    def _stand_by_or_lead(self) -> None:
        try:
            migrate(self._redis)
            if self._backend is None:
                self._backend = open_backend(self._choice, self._address, kinds.run_task)
                # Only now: until here SIGTERM may end us at once, and Ray sets a handler too.
                signal.signal(signal.SIGTERM, self._leave_soon)
            leadership = Leadership(self._redis, self._member_id, self._choice.name, self._beat)
            if leadership.claim():
                _log.info("leading, with %s and Redis at %s", self._choice.name, self._address)
                with leadership.renewing():
                    self._lead(
                        LeaderSession(self._session_store, self._backend, leadership.epoch),
                        leadership,
                    )
                return
            self._complaints.warn("standing by: another orchestrator leads")
        except Rewound:
            _log.warning("Redis has lost its latest writes, so that work is done again")
            return
        except GameOutdated as cause:  # Python cannot unload a package.
            _log.info("%s, so this orchestrator makes way for a fresh one", cause)
            self._leaving = True
            return
        except Lapsed:
            return
        except Deposed:
            _log.warning("another orchestrator has taken over")
        except redis.RedisError as error:
            self._complaints.warn(str(explain(error, self._address)))
        time.sleep(_SWEEP_SECONDS)

    def _lead(self, session: LeaderSession, leadership: Leadership) -> None:
        events: list[str] = []
        next_sweep = 0.0
        self._session = session
        try:
            while not self._leaving:
                session.handle([event for event in events if event != "*"])
                leadership.require()
                if time.monotonic() >= next_sweep or "*" in events:
                    next_sweep = time.monotonic() + _SWEEP_SECONDS
                    session.sweep()
                session.dispatch()
                events = self._await_events(next_sweep - time.monotonic())
        finally:
            self._session = None

    def _beat(self) -> None:
        note, session = self._backend.note if self._backend else "", self._session
        note = note or (session.game_problems if session else "")
        wanted = session.wanted_workers if session else 0
        self._members.heartbeat(self._member_id, "orchestrator", note, wanted_workers=wanted)

    def _await_events(self, seconds: float) -> list[str]:
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.blpop([keys.EVENTS], max(round(seconds, 3), 0.01))
        pipeline.lpop(keys.EVENTS, 1000)
        first, rest = pipeline.execute()
        events = [*(first[1:] if first else ()), *(rest or ())]
        return [event.decode() for event in dict.fromkeys(events)]

    def _keep_retention(self) -> NoReturn:
        """Whether or not it leads, since nobody can lead while Redis is full."""
        while True:
            time.sleep(_RETENTION_SECONDS)
            with suppress(redis.RedisError, ClusterError):  # The main loop reports these.
                migrate(self._redis)
                self._store.forget_uploads()
                settings = read_settings(self._redis)
                self._store.delete_expired(settings["keep_days"], settings["keep_jobs"])

    def _vitals(self) -> Vitals:
        session = self._session
        signs = (id(session), session.steps) if session else object()
        return Vitals(threading.main_thread().ident or 0, signs, _STALL_SECONDS)

    def _leave_after_a_hang(self, cause: str) -> NoReturn:
        with suppress(redis.RedisError, Deposed):
            if session := self._session:
                session.blame(cause)
            self._members.dismiss(self._member_id)
        os._exit(1)
