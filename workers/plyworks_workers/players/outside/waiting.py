"""Waiting for a bot, for a limited time, without ever blocking on it."""

from __future__ import annotations

import select
import time
from collections.abc import Container
from typing import Protocol

from plyworks_workers.players.errors import Misconduct
from plyworks_workers.protocol.context import Context

_STEP_SECONDS = 0.02
_STALL_SECONDS = 0.1


class Process(Protocol):
    """A bot's process, whose output must be read all through a wait."""

    @property
    def poller(self) -> select.poll:
        """It watches the outputs that are still open."""

    def read(self, ready: Container[int]) -> None: ...

    def raise_if_noisy(self) -> None: ...

    def raise_if_ended(self) -> None: ...


class Wait:
    """A time limit that counts only while this process is awake.

    A suspended worker or a sleeping machine therefore costs a bot no time.
    """

    def __init__(
        self, seconds: float, what: str, context: Context, process: Process | None = None
    ) -> None:
        """`what` is the awaited thing, as in "no WHAT within 3 s"."""
        self.elapsed = 0.0
        self._seconds = seconds
        self._what = what
        self._context = context
        self._process = process
        self._last = time.monotonic()

    @property
    def is_over(self) -> bool:
        return self.elapsed >= self._seconds

    def resume(self) -> None:
        """Restarts the clock, without counting the time since the last step."""
        self._last = time.monotonic()

    def step(self, descriptor: int | None = None, event: int = select.POLLIN) -> bool:
        """Reads the process's output for a moment, and says whether the descriptor is ready."""
        self._context.raise_if_stopped()
        left = self._seconds - self.elapsed
        if left <= 0:
            if self._process:
                self._process.raise_if_noisy()
            raise Misconduct("time", f"no {self._what} within {max(self._seconds, 0):.4g} s")
        timeout = min(_STEP_SECONDS, left)
        poller = self._process.poller if self._process else select.poll()
        if descriptor is None:
            ready = dict(poller.poll(1000 * timeout))
        else:
            poller.register(descriptor, event)
            try:
                ready = dict(poller.poll(1000 * timeout))
            finally:
                poller.unregister(descriptor)

        now = time.monotonic()
        if now - self._last < timeout + _STALL_SECONDS:
            self.elapsed += now - self._last
        self._last = now
        if self._process:
            self._process.read(ready)
        return descriptor in ready

    def until_ready(self, descriptor: int, event: int) -> None:
        while not self.step(descriptor, event):
            if self._process:
                self._process.raise_if_ended()

    def pause(self, seconds: float) -> None:
        end = self.elapsed + seconds
        while self.elapsed < end:
            self.step()
            if self._process:
                self._process.raise_if_ended()
