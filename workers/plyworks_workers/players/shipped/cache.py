"""This host's built bots: each made once, however many workers want it, and kept within a bound.

A build has a folder and a lock file, which holds its size once it is complete. Its maker has the
lock alone, and its users share it.
"""

import fcntl
import os
import shutil
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from plyworks_workers.players.bench import Bench
from plyworks_workers.queue.files import cache_folder

MAX_BUILDS = 64
MAX_BYTES = 4 * 2**30


class Build:
    """Its folder stays while anybody holds this."""

    def __init__(self, folder: Path, descriptor: int) -> None:
        self.folder = folder
        weakref.finalize(self, os.close, descriptor)


def obtain(key: str, make: Callable[[Path], None], bench: Bench) -> Build:
    root = cache_folder().absolute() / "builds"
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder, lock = root / key, root / f"{key}.lock"
    while True:
        descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            if _holds(lock, descriptor, fcntl.LOCK_SH) and _size(descriptor) and folder.is_dir():
                os.utime(descriptor)
                return Build(folder, os.dup(descriptor))
            if _holds(lock, descriptor, fcntl.LOCK_EX):
                if not (_size(descriptor) and folder.is_dir()):
                    _make(folder, lock, descriptor, make)
                    _forget_oldest(root)
                continue
        finally:
            os.close(descriptor)
        bench.stopped.wait(0.05)
        bench.raise_if_stopped()


def _make(folder: Path, lock: Path, descriptor: int, make: Callable[[Path], None]) -> None:
    """In its final place, since programs may remember where they were built."""
    os.truncate(descriptor, 0)
    shutil.rmtree(folder, ignore_errors=True)  # What a killed worker has left.
    try:
        folder.mkdir(exist_ok=True)
        make(folder)
        size = sum(path.lstat().st_size for path in (folder, *folder.rglob("*")))
    except BaseException:
        _remove(lock)
        raise
    os.pwrite(descriptor, str(size + 1).encode(), 0)


def _forget_oldest(root: Path) -> None:
    builds = []
    for lock in root.glob("*.lock"):
        with suppress(OSError, ValueError):
            builds.append((lock.stat().st_mtime_ns, int(lock.read_text() or 0), lock))
    count, total = len(builds), sum(size for _, size, _ in builds)
    for _, size, lock in sorted(builds):
        if count <= MAX_BUILDS and total <= MAX_BYTES:
            return
        with suppress(OSError), lock.open("r+b") as file:
            if _holds(lock, file.fileno(), fcntl.LOCK_EX):
                _remove(lock)
                count, total = count - 1, total - size


def _remove(lock: Path) -> None:
    os.truncate(lock, 0)
    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
    lock.unlink()


def _holds(lock: Path, descriptor: int, kind: int) -> bool:
    """False also if the file has been removed meanwhile."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        return os.path.samestat(lock.stat(), os.fstat(descriptor))
    except (BlockingIOError, FileNotFoundError):
        return False


def _size(descriptor: int) -> int:
    return int(os.pread(descriptor, 32, 0) or 0)
