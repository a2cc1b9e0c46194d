"""Carries a courier's batches between a team's hosts, over a Redis channel that stores nothing."""

import threading
import time
from contextlib import suppress

import redis

from plyworks_engine.search import layout
from plyworks_engine.search.courier import Courier
from plyworks_engine.search.hub import Hub
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

_LONGEST_WAIT_SECONDS = 0.1
_RETRY_SECONDS = 0.5
# Each batch takes a core from a search for a moment, so a host with few members sends fewer.
_NODES_A_BATCH, _LONGEST_PERIOD = 20_000, 0.01


class Relay:
    """Two threads of their own, so that a slow or absent Redis holds up no search."""

    def __init__(
        self, connection: Redis, team: str, hub: Hub, courier: Courier, over: threading.Event
    ) -> None:
        self._redis, self._channel = connection, keys.team(team)
        self._words, self._courier, self._over = hub.words, courier, over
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
        started, nodes = time.monotonic(), self._words[layout.HUB_NODES]
        while not self._over.is_set():
            self._speak_now.clear()
            before, started = started, time.monotonic()
            told, nodes = nodes, self._words[layout.HUB_NODES]
            worthwhile = (started - before) * _NODES_A_BATCH / max(nodes - told, 1)
            with self._turn:
                batch = self._courier.outgoing(started)
            try:
                if batch:
                    self._redis.publish(self._channel, batch)
            except redis.RedisError:
                self._over.wait(_RETRY_SECONDS)
            period = max(self._courier.period, min(worthwhile, _LONGEST_PERIOD))
            self._speak_now.wait(started + period - time.monotonic())
