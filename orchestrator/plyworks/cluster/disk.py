"""Manages a local cluster's disk space: it rotates the log, and keeps a reserve for a full disk."""

import logging
import os
import shutil
import time
from contextlib import suppress

import redis

from plyworks.cluster.home import Home, append_privately, copy_privately
from plyworks.store.health import server_facts
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

LARGEST_LOG_BYTES = 10 * 2**20

_FULL_BYTES = 2**16  # With less than this free, a disk counts as full.
_LEAST_RESERVE_BYTES = 8 * 2**20
_RESUMING_SECONDS = 10  # Redis tries to write again once a second.

_log = logging.getLogger(__name__)


def rotate_log(home: Home) -> None:
    """Copies and truncates a long log. Renaming would not do, since every part holds it open."""
    with suppress(OSError):
        if home.log.stat().st_size > LARGEST_LOG_BYTES:
            try:
                copy_privately(home.log, home.old_log)
            finally:
                os.truncate(home.log, 0)


class Reserve:
    """A file that reserves disk space, so that jobs can still be deleted on a full disk.

    Redis logs a deletion like any other write, and frees no space until it rewrites its log.
    """

    def __init__(self, home: Home, connection: Redis) -> None:
        self._home = home
        self._redis = connection
        self._most_jobs = 0  # Since the log was last rewritten for lack of room.
        self._has_failed_to_write = False

    def release_if_needed(self) -> None:
        if self._can_write() and shutil.disk_usage(self._home.path).free > _FULL_BYTES:
            return
        self._home.reserve.unlink(missing_ok=True)
        deadline = time.monotonic() + _RESUMING_SECONDS
        while not self._can_write() and time.monotonic() < deadline:
            if not shutil.disk_usage(self._home.path).free:
                return
            time.sleep(0.05)

    def tend(self) -> None:
        """Keeps the reserve as large as a rewritten log.

        If the disk has no room for that, it has Redis rewrite the log after jobs are deleted.
        """
        with suppress(OSError, redis.RedisError):
            disk, jobs = shutil.disk_usage(self._home.path), self._redis.zcard(keys.JOBS)
            used = int(str(server_facts(self._redis).get("used_memory", 0)))
            wanted = min(max(used, _LEAST_RESERVE_BYTES), disk.total // 8)
            if not self._can_write():
                self._has_failed_to_write = True
            elif disk.free > 3 * wanted:
                self._hold(wanted)
                if self._has_failed_to_write:  # That may have left a hole: see log_repair.py.
                    self._redis.bgrewriteaof()
                    self._has_failed_to_write = False
            elif jobs < self._most_jobs:
                self._redis.bgrewriteaof()
                _log.info("the disk is nearly full, so Redis rewrites its log")
                self._most_jobs = 0
            self._most_jobs = max(self._most_jobs, jobs)

    def _hold(self, size: int) -> None:
        with append_privately(self._home.reserve) as file:
            if file.tell() > 2 * size:
                file.truncate(size)
            elif file.tell() < size and hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, size)
            elif file.tell() < size:
                file.write(bytes(min(size - file.tell(), _LEAST_RESERVE_BYTES)))

    def _can_write(self) -> bool:
        return server_facts(self._redis).get("aof_last_write_status") != "err"
