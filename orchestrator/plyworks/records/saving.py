"""Writes a file whole or not at all, and over another only when asked to."""

import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from plyworks.inputs.text_files import FilePath
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded


def check_target(path: FilePath, overwrite: bool) -> Path:
    """Refuses a path that `save` would, so that nobody waits for a job to learn of it."""
    target = Path(os.path.realpath(expanded(path)))
    try:
        if target.is_dir():
            raise InputError(f"{path} is a folder: give the name of a file")
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is not an ordinary file: give the name of one")
        if target.exists() and not overwrite:
            raise _exists(path)
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {target.parent}")
        trial = _partial_path(target)
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return target


def save(pieces: Iterable[bytes], path: FilePath, overwrite: bool) -> None:
    target = check_target(path, overwrite)
    partial = _partial_path(target)
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # What replaces a private file is private too.
                shutil.copymode(target, partial)
            for piece in pieces:
                file.write(piece)
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            partial.replace(target)
        else:
            _rename_unless_taken(partial, target)
        sync_folder(target.parent)
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def _rename_unless_taken(partial: Path, target: Path) -> None:
    try:
        target.hardlink_to(partial)  # Unlike a rename, this fails if the name is taken.
    except OSError:
        if target.exists():
            raise FileExistsError from None
        partial.rename(target)  # The file system has no hard links.


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Not every file system can.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _partial_path(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")


def _exists(path: FilePath) -> InputError:
    return InputError(f"{path} exists: choose another name, or replace it with --overwrite")
