"""Copying, comparing and removing the folders that bots have written in."""

import hashlib
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path


class WorkingCopy:
    """One process's copy of a build. It is removed when this object is collected."""

    def __init__(self, original: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=f"{original.name}.copy-", dir=original.parent))
        weakref.finalize(self, remove, self.folder)
        shutil.copytree(original, self.folder, symlinks=True, dirs_exist_ok=True)
        self._stamp = stamp(self.folder)

    @property
    def is_untouched(self) -> bool:
        return stamp(self.folder) == self._stamp


def stamp(folder: Path) -> str:
    """A hash that changes when any file is written, added or removed, outside `__pycache__`."""
    digest = hashlib.sha256()
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        digest.update(repr(folders).encode())
        for name in sorted(files):
            with suppress(OSError):
                status = os.lstat(f"{parent}/{name}")
                digest.update(repr((name, status.st_size, status.st_ctime_ns)).encode())
    return digest.hexdigest()


def remove(folder: Path) -> None:
    """Removes a folder, including the read-only folders that tools such as Go leave."""
    with suppress(OSError):
        folder.chmod(0o700)
    for parent, folders, _ in os.walk(folder):
        for path in (Path(parent, it) for it in folders):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
