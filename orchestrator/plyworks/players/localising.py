"""Fills in what only the submitter's process knows of a player: its folder, its PATH, its book."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyworks.inputs.text_files import FilePath
from plyworks.jobs.request import READERS
from plyworks.players.commands import files_in, require_one_reading
from plyworks_engine.errors import InputError
from plyworks_workers.books.file import Book
from plyworks_workers.host.paths import expanded
from plyworks_workers.players.outside.variables import inherited


def localise_player(entry: Any, folder: FilePath) -> Any:
    """A `[[players]]` entry with paths taken from `folder`. Mistakes are left for its check."""
    if not isinstance(entry, Mapping):
        return entry
    entry, folder = dict(entry), Path(folder).absolute()
    if isinstance(entry.get("command"), list | tuple):
        entry["command"] = [_text(word) for word in entry["command"]]
    if entry.keys() & {"source", "git", "rev"}:
        from plyworks.players.sources import with_its_files

        entry = with_its_files(entry, folder)
    elif "command" in entry and "source_data" not in entry:
        if isinstance(cwd := _text(entry.get("cwd", ".")), str):
            entry["cwd"] = str(folder / expanded(cwd))
            require_one_reading("command", entry["command"], files_in(Path(entry["cwd"])))
        if isinstance(own := entry.get("env", {}), Mapping):
            entry["env"] = shell_environment() | dict(own)
    for key, filled in (("book", "book_data"), ("weights", "weights")):
        if isinstance(path := _text(entry.get(key)), str):
            del entry[key]
            try:
                entry[filled] = READERS["base64"](folder / expanded(path))
                if key == "book":  # Only here is its path known.
                    with Book.open(folder / expanded(path)) as book:
                        book.require_sound_pages()
            except ValueError as error:  # Also for a null character in the path.
                message = f"the {key} of player {entry.get('name')!r}: {error}"
                raise InputError(message).at(key) from None
    return entry


def shell_environment() -> dict[str, str]:
    # Our own folder comes last, so that `python` and `plyworks` work where the shell has neither.
    folders = [*os.get_exec_path(), str(Path(sys.executable).parent)]
    path = os.pathsep.join(dict.fromkeys(str(Path(each).absolute()) for each in folders))
    return inherited() | {"PATH": path}


def _text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value
