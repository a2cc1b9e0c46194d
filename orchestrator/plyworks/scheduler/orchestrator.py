"""The orchestrator's main loop: stand by, lead, and ride out whatever Redis does."""

import gc
import logging
import secrets
import signal
import time
from contextlib import suppress

import redis

from plyworks.jobs import kinds
from plyworks.scheduler.term import Term
from plyworks.store.fence import Deposed, Rewound
from plyworks.store.health import require_known_layout
from plyworks.store.jobs import JobStore
from plyworks.store.scripts import store_scripts
from plyworks.store.settings import read_settings
from plyworks_workers.backends import Backend, BackendChoice, open_backend
from plyworks_workers.host.logs import Complaints
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import RedisAddress, explain
from plyworks_workers.queue.members import Members

_SWEEP_SECONDS = 0.5
_LEAD_SECONDS = 5
_RETENTION_SECONDS = 2

_log = logging.getLogger(__name__)


class Orchestrator:
    def __init__(self, address: RedisAddress, choice: BackendChoice, member_id: str) -> None:
        self._address = address
        self._choice = choice
        self._backend: Backend | None = None
        self._member_id = member_id
        self._redis = address.connect()
        self._store = JobStore(self._redis)
        self._scripts = store_scripts(self._redis)
        self._members = Members(self._redis)
        self._complaints = Complaints(_log)
        self._leaving = False

    def _leave_soon(self, *_: object) -> None:
        self._leaving = True

    def run(self) -> None:
        kinds.preload_planners()
        # A book's planner keeps many small objects, and the usual pace of collection makes
        # workers wait.
        gc.freeze()
        gc.set_threshold(50_000)
        try:
            while not self._leaving:
                self._stand_by_or_lead()
        finally:
            with suppress(redis.RedisError):
                if self._backend:
                    self._backend.close()
                self._members.dismiss(self._member_id)

    def _stand_by_or_lead(self) -> None:
        epoch = secrets.token_hex(8)
        try:
            require_known_layout(self._redis)
            if self._backend is None:
                self._backend = open_backend(self._choice, self._address)
                # Only now: until here SIGTERM may end us at once, and Ray sets a handler too.
                signal.signal(signal.SIGTERM, self._leave_soon)
            if self._hold_the_lead(epoch):
                _log.info("leading, with %s and Redis at %s", self._choice.name, self._address)
                self._lead(Term(self._store, self._backend, epoch), epoch)
                return
            self._complaints.warn("standing by: another orchestrator leads")
        except Rewound:
            _log.warning("Redis has lost its latest writes, so that work is done again")
            return
        except Deposed:
            _log.warning("another orchestrator has taken over")
        except redis.RedisError as error:
            self._complaints.warn(str(explain(error, self._address)))
        time.sleep(_SWEEP_SECONDS)

    def _lead(self, term: Term, epoch: str) -> None:
        events: list[str] = []
        renewed = time.monotonic()
        next_sweep = next_retention = 0.0
        while not self._leaving:
            now = time.monotonic()
            term.handle([event for event in events if event != "*"])
            if now >= next_sweep or "*" in events:
                # So long a gap may have been Redis's, and a new term charges no task for it.
                if now - renewed > _LEAD_SECONDS:
                    return
                if not self._hold_the_lead(epoch, renewing=True):
                    raise Deposed
                renewed, next_sweep = now, now + _SWEEP_SECONDS
                term.sweep()
            term.dispatch()
            if now >= next_retention:
                next_retention = now + _RETENTION_SECONDS
                self._apply_retention()
            events = self._await_events(next_sweep - time.monotonic())

    def _hold_the_lead(self, epoch: str, renewing: bool = False) -> bool:
        note = self._backend.note if self._backend else ""
        self._members.heartbeat(self._member_id, "orchestrator", note)
        terms = (_LEAD_SECONDS * 1000, COMPATIBILITY, self._choice.name)
        return bool(self._scripts.run("lead", self._member_id, epoch, int(renewing), *terms))

    def _await_events(self, seconds: float) -> list[str]:
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.blpop([keys.EVENTS], max(round(seconds, 3), 0.01))
        pipeline.lpop(keys.EVENTS, 1000)
        first, rest = pipeline.execute()
        events = [*(first[1:] if first else ()), *(rest or ())]
        return [event.decode() for event in dict.fromkeys(events)]

    def _apply_retention(self) -> None:
        settings = read_settings(self._redis)
        if settings["keep_days"] or settings["keep_jobs"]:
            self._store.delete_expired(settings["keep_days"], settings["keep_jobs"])
