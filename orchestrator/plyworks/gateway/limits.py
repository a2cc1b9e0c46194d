"""How much a server takes from its clients. docs/http.md states the same figures."""

import time
from typing import NamedTuple

BODY_BYTES = 2**20  # Of any request but a job's submission.
BODY_SILENCE_SECONDS = 20
NESTING = 32
OPEN_STREAMS = 500
PAGE_JOBS = 500

_REMEMBERED_CLIENTS = 10_000


class Limits(NamedTuple):
    job_bytes: int = 16 * 2**20
    requests_per_second: int = 400
    jobs_per_minute: int = 600


class Allowance:
    """A token bucket for each client. One who has run out may borrow, and then has to wait."""

    def __init__(self, per_second: float, burst: float, longest_wait: float = 0) -> None:
        from cachetools import LRUCache  # Every command imports this module for its figures.

        self._per_second = per_second
        self._burst = burst
        self.longest_wait = longest_wait
        self._buckets: LRUCache[str, tuple[float, float]] = LRUCache(_REMEMBERED_CLIENTS)

    def take(self, client: str, now: float | None = None) -> float:
        """Seconds until the client's turn. Beyond `longest_wait`, it has been given no turn."""
        now = time.monotonic() if now is None else now
        tokens, then = self._buckets.get(client, (self._burst, now))
        tokens = min(tokens + (now - then) * self._per_second, self._burst)
        wait = max(1 - tokens, 0) / self._per_second
        self._buckets[client] = (tokens - 1 if wait <= self.longest_wait else tokens, now)
        return wait
