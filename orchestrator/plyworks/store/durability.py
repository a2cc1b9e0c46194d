"""Waits for Redis's disk before a user is told that a change was made.

With `appendfsync always`, every lease and result would wait for the disk too, and a full disk would
end Redis. WAITAOF needs Redis 7.2, and takes up to a second. So a Redis that was set up for it is
switched to `always` for one write, whose fsync covers all earlier ones, and is then switched back.
"""

from contextlib import suppress

import redis

from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

# The `syslog-ident` by which a Redis permits this. Nobody else's configuration is ever changed.
PERMITTING_IDENT = "plyworks-acknowledged"

_SYNCING = keys.PREFIX + "syncing"
# This leaves nothing behind, and opens with a deletion so that a full Redis accepts it.
_WRITE = "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[1], 1) redis.call('DEL', KEYS[1])"
_SLOW_DISK_TRIES = 10


def await_disk(connection: Redis) -> None:
    """Returns once all that Redis has accepted so far would outlast a power cut."""
    if not _permits_switching(connection):
        return
    connection.ping()  # A Redis whose disk is full refuses this, and would exit if it was switched.
    for _ in range(_SLOW_DISK_TRIES):
        with suppress(redis.TimeoutError):
            if _write_with_fsync(connection):
                _switch_back(connection)
                return
    raise redis.TimeoutError("its disk has not confirmed the change, which may still take effect")


def _permits_switching(connection: Redis) -> bool:
    try:
        return PERMITTING_IDENT in connection.config_get("syslog-ident").values()
    except redis.ResponseError:  # A hosted Redis forbids CONFIG.
        return False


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
