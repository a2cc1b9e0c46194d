"""Carries a courier's batches between a team's hosts, over a Redis channel that stores nothing."""

import threading
import time
from contextlib import suppress

import redis

from plyworks_engine.search.courier import Courier
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

_LONGEST_WAIT_SECONDS = 0.1
_RETRY_SECONDS = 0.5


class Relay:
    """Two threads of their own, so that a slow or absent Redis holds up no search."""

    def __init__(self, connection: Redis, team: str, courier: Courier, over: threading.Event):
        self._redis, self._channel = connection, keys.team(team)
        self._courier, self._over = courier, over
        self._turn = threading.Lock()
        self._speak_now = threading.Event()
        for work in (self._listen, self._speak):
            threading.Thread(target=work, daemon=True).start()

    def _listen(self) -> None:
        while not self._over.is_set():
            with suppress(redis.RedisError), self._redis.pubsub() as batches:
                batches.subscribe(self._channel)
                while not self._over.is_set():
                    if message := batches.get_message(timeout=_LONGEST_WAIT_SECONDS):
                        self._hear(message["data"] if message["type"] == "message" else b"")
            self._over.wait(_RETRY_SECONDS)

    def _hear(self, batch: bytes) -> None:
        with self._turn:
            is_from_a_newcomer = self._courier.incoming(batch, time.monotonic())
        if is_from_a_newcomer or not batch:
            self._speak_now.set()

    def _speak(self) -> None:
        self._speak_now.wait(_RETRY_SECONDS)  # For the subscription, so as to hear the replies.
        while not self._over.is_set():
            self._speak_now.clear()
            started = time.monotonic()
            with self._turn:
                batch = self._courier.outgoing(started)
            try:
                if batch:
                    self._redis.publish(self._channel, batch)
            except redis.RedisError:
                self._over.wait(_RETRY_SECONDS)
            self._speak_now.wait(started + self._courier.period - time.monotonic())
