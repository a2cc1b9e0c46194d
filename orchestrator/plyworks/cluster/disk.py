"""Keeps a local cluster's files usable after a power cut, on a full disk, and for months."""

import logging
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import redis

from plyworks.cluster.home import Home
from plyworks.store.health import server_facts
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

LARGEST_LOG_BYTES = 10 * 2**20

_FULL_BYTES = 2**16  # With less than this free, a disk counts as full.
_LEAST_RESERVE_BYTES = 8 * 2**20
_RESUMING_SECONDS = 10  # Redis tries to write again once a second.
_SNAPSHOT_CHECKSUM_BYTES = 8

_log = logging.getLogger(__name__)


def cut_zeroed_tail(home: Home) -> str | None:
    """Says what it did. Redis drops half a command by itself, but refuses a log with zeros."""
    path = _latest_log(home.redis_data)
    if path is None:
        return None
    with path.open("r+b") as log:
        size, end = path.stat().st_size, _end_before_zeros(log)
        log.seek(0)
        # A command never ends in a zero, but a snapshot's checksum can.
        if size - end <= (_SNAPSHOT_CHECKSUM_BYTES if log.read(5) == b"REDIS" else 0):
            return None
        copy = home.redis_data / f"{path.name}.before-{time.strftime('%Y%m%d-%H%M%S')}"
        try:
            shutil.copyfile(path, copy)
            kept = f"The log as it was is kept as {copy}"
        except OSError as error:
            copy.unlink(missing_ok=True)
            kept = f"No copy could be kept: {error.strerror}"
        log.truncate(end)
    return (
        f"Redis's log ended in {size - end:,} zero bytes, as after a power cut, and they were cut "
        f"off. The last moments' results are computed again, and a job submitted then is gone. "
        f"{kept}."
    )


def _latest_log(folder: Path) -> Path | None:
    """Redis 6.2 has one file, and later servers list theirs in order."""
    path = folder / "appendonly.aof"
    with suppress(FileNotFoundError):
        manifest = (folder / "appendonlydir" / "appendonly.aof.manifest").read_text()
        if names := re.findall(r"^file (\S+) .*\btype i\b", manifest, re.MULTILINE):
            path = folder / "appendonlydir" / names[-1]
    return path if path.exists() else None


def _end_before_zeros(file: BinaryIO) -> int:
    end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(end - 2**16, 0))
        if kept := len(file.read(end - start).rstrip(b"\0")):
            return start + kept
        end = start
    return 0


def rotate_log(home: Home) -> None:
    """By copying, since every part holds the file open."""
    with suppress(OSError):
        if home.log.stat().st_size > LARGEST_LOG_BYTES:
            try:
                shutil.copyfile(home.log, home.log.with_suffix(".old.log"))
            finally:
                os.truncate(home.log, 0)


class Reserve:
    """Room on the disk that is held back, for deleting jobs once the disk is full.

    A deletion must be logged like any write, and frees no room until the log has been rewritten.
    """

    def __init__(self, home: Home, connection: Redis) -> None:
        self._home = home
        self._redis = connection
        self._most_jobs = 0  # Since the log was last rewritten for lack of room.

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
        """Holds as much as a rewritten log needs. Without that, rewrites it after deletions."""
        with suppress(OSError, redis.RedisError):
            disk, jobs = shutil.disk_usage(self._home.path), self._redis.zcard(keys.JOBS)
            used = int(str(server_facts(self._redis).get("used_memory", 0)))
            wanted = min(max(used, _LEAST_RESERVE_BYTES), disk.total // 8)
            if disk.free > 3 * wanted:
                self._hold(wanted)
            elif jobs < self._most_jobs and self._can_write():
                self._redis.bgrewriteaof()
                _log.info("the disk is nearly full, so Redis rewrites its log")
                self._most_jobs = 0
            self._most_jobs = max(self._most_jobs, jobs)

    def _hold(self, size: int) -> None:
        with self._home.reserve.open("ab") as file:
            if file.tell() > 2 * size:
                file.truncate(size)
            elif file.tell() < size and hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, size)
            elif file.tell() < size:
                file.write(bytes(min(size - file.tell(), _LEAST_RESERVE_BYTES)))

    def _can_write(self) -> bool:
        return server_facts(self._redis).get("aof_last_write_status") != "err"
