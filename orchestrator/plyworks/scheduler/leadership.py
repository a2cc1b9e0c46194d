"""Wins the leader's lease, and renews it from a thread that a slow planner cannot delay."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from plyworks.store.scripts import Deposed, store_scripts
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue.connection import Redis

_LEAD_SECONDS = 5
_RENEWAL_SECONDS = 0.5


class Lapsed(Deposed):
    """The lease was not renewed in time. Redis may have been down, so no task is blamed."""


class Leadership:
    """One attempt to become the leader. It calls `beat` before every claim and renewal."""

    def __init__(
        self, redis: Redis, member_id: str, backend: str, beat: Callable[[], None]
    ) -> None:
        self.epoch = secrets.token_hex(8)
        self._scripts = store_scripts(redis)
        self._member_id = member_id
        self._backend = backend
        self._beat = beat
        self._renewed = time.monotonic()
        self._loss: Exception | None = None

    def claim(self, is_renewal: bool = False) -> bool:
        self._beat()
        terms = int(is_renewal), _LEAD_SECONDS * 1000, COMPATIBILITY, self._backend
        return bool(self._scripts.run("lead", self._member_id, self.epoch, *terms))

    @contextmanager
    def renewing(self) -> Iterator[None]:
        over = threading.Event()
        thread = threading.Thread(target=self._renew_until, args=[over], daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()

    def require(self) -> None:
        """Raises whatever has ended the lead."""
        if self._loss:
            raise self._loss
        if time.monotonic() - self._renewed > _LEAD_SECONDS:
            raise Lapsed

    def _renew_until(self, over: threading.Event) -> None:
        try:
            while not over.wait(_RENEWAL_SECONDS):
                if not self.claim(is_renewal=True):
                    raise Deposed
                self.require()
                self._renewed = time.monotonic()
        except Exception as error:
            self._loss = error
