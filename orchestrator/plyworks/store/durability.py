"""Waits for Redis's disk before a user is told that a change was made.

With `appendfsync always`, every lease and result would wait for the disk too, and a full disk would
end Redis. WAITAOF needs Redis 7.2, and takes up to a second. So a Redis that was set up for it is
switched to `always` for one write, whose fsync covers all earlier ones, and is then switched back.

A machine that has joined a local cluster may not switch anything, and asks its `DiskKeeper`.
"""

import secrets
import time
from contextlib import suppress

import redis

from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import REPLY_SECONDS, Redis

# The `syslog-ident` by which a Redis permits this. Nobody else's configuration is ever changed.
PERMITTING_IDENT = "plyworks-acknowledged"

_SYNCING = keys.PREFIX + "syncing"
# This leaves nothing behind, and opens with a deletion so that a full Redis accepts it.
_WRITE = "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[1], 1) redis.call('DEL', KEYS[1])"
_SLOW_DISK_TRIES = 10
_UNCONFIRMED = "its disk has not confirmed the change, which may still take effect"
# Channels, which also work in a full Redis. A request is the end of the name of its answer's.
_REQUESTS = keys.PREFIX + "sync"
_ANSWERS = keys.PREFIX + "synced:"


def await_disk(connection: Redis) -> None:
    """Returns once all that Redis has accepted so far would outlast a power cut."""
    try:
        names = connection.config_get("syslog-ident").values()
    except redis.ResponseError:  # CONFIG is forbidden to a joined machine, and on a hosted Redis.
        _ask_keeper(connection)
    else:
        if PERMITTING_IDENT in names:
            _sync(connection)


class DiskKeeper:
    """Waits for the disk on behalf of the clients that may not use CONFIG."""

    def __init__(self, connection: Redis) -> None:
        self._redis = connection
        self._requests = connection.pubsub(ignore_subscribe_messages=True)

    def listen(self) -> None:
        """After each start of Redis. It returns once clients can see that somebody listens."""
        self._requests.reset()
        self._requests.subscribe(_REQUESTS)
        self._requests.get_message(timeout=REPLY_SECONDS)

    def serve(self, seconds: float) -> None:
        """Answers requests for so long. Those that wait together share one fsync."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            asking: list[bytes] = []
            while len(asking) < 1_000 and (request := self._requests.get_message(timeout=left)):
                asking.append(request["data"])
                left = 0
            if asking:
                _sync(self._redis)
            for name in asking:
                self._redis.publish(_ANSWERS.encode() + name, "")


def _ask_keeper(connection: Redis) -> None:
    try:
        [(_, keepers)] = connection.pubsub_numsub(_REQUESTS)
    except redis.ResponseError:
        return
    if not keepers:
        return
    name = secrets.token_hex(12)
    with connection.pubsub() as answers:
        answers.subscribe(_ANSWERS + name)
        for _ in range(1 + _SLOW_DISK_TRIES):
            # The first message confirms the subscription, so no answer can slip by after it.
            message = answers.get_message(timeout=REPLY_SECONDS)
            if message and message["type"] == "message":
                return
            connection.ping()  # A Redis whose disk is full says so, and the keeper says nothing.
            connection.publish(_REQUESTS, name)
    raise redis.TimeoutError(_UNCONFIRMED)


def _sync(connection: Redis) -> None:
    connection.ping()  # A Redis whose disk is full refuses this, and would exit if it was switched.
    for _ in range(_SLOW_DISK_TRIES):
        with suppress(redis.TimeoutError):
            if _write_with_fsync(connection):
                _switch_back(connection)
                return
    raise redis.TimeoutError(_UNCONFIRMED)


def _write_with_fsync(connection: Redis) -> bool:
    """False if another client switched back in between. A full Redis would refuse a MULTI."""
    with connection.pipeline(transaction=False) as steps:
        steps.config_set("appendfsync", "always")
        steps.eval(_WRITE, 1, _SYNCING)
        steps.config_get("appendfsync")
        return "always" in steps.execute()[-1].values()


def _switch_back(connection: Redis) -> None:
    """A client that has written since the WATCH may still need its fsync, and switches back itself.

    After any other failure, Redis is only slower until the next change.
    """
    with suppress(redis.RedisError), connection.pipeline() as steps:
        steps.watch(_SYNCING)
        steps.multi()
        steps.config_set("appendfsync", "everysec")
        steps.execute()
