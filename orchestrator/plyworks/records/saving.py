"""Saves a file whole or not at all, after checking its name and its ending."""

import os
import re
import secrets
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from plyworks.inputs.text_files import FilePath
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded

_PROMISING_NOTHING = ("txt", "out", "log", "tmp", "dat", "part")
_NAME_OF_A_FORMAT = re.compile(r"[a-z][a-z0-9]{0,7}")

JSON_LINES = ("jsonl", "ndjson", "json")


def ending_of(path: str | None) -> str:
    """Empty if it names no format, as in `results`, `round.2` or mktemp's `tmp.Xa3kP0qLz9`."""
    ending = PurePath(path or "").suffix.lower().lstrip(".")
    is_format = _NAME_OF_A_FORMAT.fullmatch(ending) and ending not in _PROMISING_NOTHING
    return ending if is_format else ""


def require_ending(path: str | None, what: str, endings: Sequence[str], hint: str = "") -> None:
    if (ending := ending_of(path)) and ending not in endings:
        choices = " or ".join(f".{it}" for it in endings)
        raise InputError(
            f"{what} cannot be written as .{ending:.20}: end the file's name with {choices}{hint}"
        )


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
        _new_file_mode(target)  # This fails if the folder cannot be written.
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return target


def save(pieces: Iterable[bytes], path: FilePath, overwrite: bool) -> None:
    """A file that is replaced keeps its mode, so that a private file stays private."""
    # Every command imports this module, and few save.
    from plyworks_engine.system.atomic_files import FileReplacer

    target = check_target(path, overwrite)
    # The library's own `overwrite=False` needs hard links, which FAT drives do not have.
    writer = FileReplacer(target)
    try:
        mode = target.stat().st_mode if target.exists() else _new_file_mode(target)
        with writer.open() as file:
            with suppress(OSError):  # Some file systems have no modes.
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
            file.writelines(pieces)
            if not overwrite:
                writer.sync(file)  # This is slow, so it comes before the name is taken.
                target.touch(exist_ok=False)  # Of two writers, only one gets the name.
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _new_file_mode(target: Path) -> int:
    """Creates a trial file beside the target, to see which mode the user's umask gives it."""
    trial = target.with_name(f".{secrets.token_hex(4)}.partial")
    trial.touch(exist_ok=False)
    try:
        return trial.stat().st_mode
    finally:
        trial.unlink()


def _exists(path: FilePath) -> InputError:
    return InputError(f"{path} exists: choose another name, or replace it with --overwrite")
