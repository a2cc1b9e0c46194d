"""This host's bounded cache of built bots. Each is built once, however many workers want it.

A build has a folder and a lock file, which holds the build's size once it is complete. The builder
holds the lock exclusively, and users hold it shared. That needs flock itself, since filelock has no
shared flock. An empty file, KEY.USER.use, names each job that has used the build.
"""

import fcntl
import os
import weakref
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path

from plyworks_workers.host.environment import cache_folder
from plyworks_workers.players.outside import folders
from plyworks_workers.protocol.context import Context

MAX_BUILDS = 64
MAX_BYTES = 4 * 2**30


SOURCE, HOME = "source", "home"  # Within a build's folder.


class Build:
    """A build, which is not removed while this object lives. Bots write only to copies of it."""

    def __init__(self, folder: Path, descriptor: int) -> None:
        self.folder = folder
        self.home = folder / HOME
        self._copy: folders.WorkingCopy | None = None
        weakref.finalize(self, _let_go, folder.with_suffix(".lock"), descriptor)

    @property
    def is_as_built(self) -> bool:
        return self.folder.with_suffix(".stamp").read_text() == folders.stamp(self.folder)

    def working_copy(self) -> folders.WorkingCopy:
        """A copy for one process at a time.

        The last copy is reused if nothing was written to it.
        """
        if self._copy is None or not self._copy.is_untouched:
            self._copy = folders.WorkingCopy(self.folder)
        return self._copy


def obtain(key: str, make: Callable[[Path], None], context: Context, user: str | None) -> Build:
    """Returns the build, and makes it if need be. Without a `user`, it lasts only while held."""
    root = _root()
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder, lock = root / key, root / f"{key}.lock"
    while True:
        if user:
            (root / f"{key}.{user}.use").touch()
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
        context.stopped.wait(0.05)
        context.raise_if_stopped()


def users() -> set[str]:
    return {it.name.split(".")[1] for it in _root().glob("*.use")}


def forget(gone: Container[str]) -> None:
    """Forgets these users, and removes each build that is then neither used nor held."""
    used = set()
    for use in _root().glob("*.use"):
        key, user, _ = use.name.split(".")
        if user in gone:
            use.unlink(missing_ok=True)
        else:
            used.add(key)
    for lock in _root().glob("*.lock"):
        if lock.stem not in used:
            _remove_if_unused(lock)


def _root() -> Path:
    return cache_folder().absolute() / "builds"


def _let_go(lock: Path, descriptor: int) -> None:
    os.close(descriptor)
    _remove_if_unused(lock)


def _remove_if_unused(lock: Path) -> None:
    def is_used() -> bool:
        return any(lock.parent.glob(f"{lock.stem}.*.use"))

    with suppress(OSError), lock.open("r+b") as file:
        if not is_used() and _holds(lock, file.fileno(), fcntl.LOCK_EX) and not is_used():
            _remove(lock)


def _make(folder: Path, lock: Path, descriptor: int, make: Callable[[Path], None]) -> None:
    """Builds in the final folder, since a program may record where it was built."""
    os.truncate(descriptor, 0)
    folders.remove(folder)  # What a killed worker has left.
    try:
        folder.mkdir(exist_ok=True)
        make(folder)
        size = sum(path.lstat().st_size for path in (folder, *folder.rglob("*")))
        lock.with_suffix(".stamp").write_text(folders.stamp(folder))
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
    for path in {lock.with_suffix(""), *lock.parent.glob(f"{lock.stem}.*")} - {lock}:
        if path.is_dir():
            folders.remove(path)
        else:
            path.unlink(missing_ok=True)
    lock.unlink()


def _holds(lock: Path, descriptor: int, kind: int) -> bool:
    """Tries to take the lock. It also fails if the lock's file has been removed meanwhile."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        return os.path.samestat(lock.stat(), os.fstat(descriptor))
    except (BlockingIOError, FileNotFoundError):
        return False


def _size(descriptor: int) -> int:
    return int(os.pread(descriptor, 32, 0) or 0)
