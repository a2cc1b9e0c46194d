"""Wakes the requests of the guests that wait for a task. One subscription serves them all."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis

from plyworks.api.errors import Refusal
from plyworks.store.guests import GuestWorker
from plyworks_workers.protocol.guests import MOST_WORKERS
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

_PAUSE_SECONDS = 0.25
# A worker that has died leaves its request behind for a while.
_MOST_WAITING = 2 * MOST_WORKERS


class Offers:
    """Make it, and wait, on the event loop. It listens until the server stops."""

    def __init__(self, connection: Redis, stopping: threading.Event) -> None:
        self._redis, self._stopping = connection, stopping
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[str, asyncio.Event] = {}  # By member ID.
        self._counts = Counter[str]()  # By guest.
        threading.Thread(target=self._listen, daemon=True).start()

    @contextmanager
    def awaited_by(self, worker: GuestWorker) -> Iterator[asyncio.Event]:
        """The event is set when there may be an offer. Only a worker's latest request hears."""
        if self._counts[worker.guest] >= _MOST_WAITING:
            message = f"too many of {worker.guest}'s requests wait for a task"
            raise Refusal(429, message, {"Retry-After": "5"})
        member_id = worker.member_id
        self._waiting[member_id] = event = asyncio.Event()
        self._counts[worker.guest] += 1
        try:
            yield event
        finally:
            self._counts[worker.guest] -= 1
            if self._waiting.get(member_id) is event:
                del self._waiting[member_id]

    def _listen(self) -> None:
        with suppress(RuntimeError):  # The loop has been closed.
            while not self._stopping.is_set():
                try:
                    self._relay()
                except redis.RedisError:  # The guests' next heartbeats tell them of the outage.
                    time.sleep(_PAUSE_SECONDS)
            self._loop.call_soon_threadsafe(self._wake_all)

    def _relay(self) -> None:
        with self._redis.pubsub() as channel:
            channel.subscribe(keys.OFFERS)
            while not self._stopping.is_set():
                message = channel.get_message(timeout=_PAUSE_SECONDS)
                if message and message["type"] == "message":
                    self._loop.call_soon_threadsafe(self._wake, message["data"].decode())
                elif message:  # It has subscribed anew, and may have missed some.
                    self._loop.call_soon_threadsafe(self._wake_all)

    def _wake(self, member_id: str) -> None:
        if event := self._waiting.get(member_id):
            event.set()

    def _wake_all(self) -> None:
        for event in self._waiting.values():
            event.set()
