"""Writes a file whole or not at all, and over an existing one only when asked to."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from plyworks._text_files import FilePath
from plyworks_engine.errors import InputError


def require_writable(path: FilePath, overwrite: bool) -> Path:
    """For a check before long work, as well as at its end."""
    target = Path(os.path.expanduser(path))  # noqa: PTH111  (Path's raises for an unknown user.)
    try:
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder, so name a file in it")
        if target.is_file() and not overwrite:
            raise InputError(f"{path} exists already: choose another name, or add --overwrite")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return target


def save(pieces: Iterable[bytes], path: FilePath, overwrite: bool = False) -> None:
    target = require_writable(path, overwrite)
    try:
        if target.exists() and not target.is_file():  # A pipe or a device cannot be replaced.
            with target.open("wb") as stream:
                stream.writelines(pieces)
            return
        target = target.resolve()
        partial = target.with_name(f".{secrets.token_hex(6)}.partial")
        try:
            with partial.open("xb") as file:
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            require_writable(path, overwrite)  # Somebody may have made it meanwhile.
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
