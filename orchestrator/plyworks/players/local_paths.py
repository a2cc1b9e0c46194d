"""Resolves a player's command, folder and book on the submitter's machine."""

import base64
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from plyworks.inputs.book_names import is_book_name
from plyworks.inputs.text_files import READERS, FilePath
from plyworks.players.command_words import require_one_reading
from plyworks_engine.errors import InputError
from plyworks_workers.books.file import Book
from plyworks_workers.host.environment import expanded
from plyworks_workers.players.outside.environment import inherited


def _book_data(path: FilePath) -> str:
    with Book.open(path) as book:
        return base64.b64encode(book.for_a_player()).decode()


_FILES = (("book", "book_data", _book_data), ("weights", "weights", READERS["base64"]))


def files_in(folder: Path) -> Callable[[str], bool]:
    return lambda path: os.path.isfile(folder / path)  # noqa: PTH113  (Path's raises if overlong.)


def resolve_player_paths(entry: Any, folder: FilePath) -> Any:
    """Resolves the paths of a `[[players]]` entry against `folder`.

    Mistakes are left for the specification to report.
    """
    entry = {"python": entry} if callable(entry) else entry
    if not isinstance(entry, Mapping):
        return entry
    entry, folder = dict(entry), Path(folder).absolute()
    if callable(entry.get("python")):
        from plyworks.players.callables import with_its_pickle

        return with_its_pickle(entry)
    if isinstance(entry.get("command"), list | tuple):
        entry["command"] = [_text(word) for word in entry["command"]]
    if entry.keys() & {"source", "git", "rev"}:
        from plyworks.players.sources import with_its_files

        entry = with_its_files(entry, folder)
    elif entry.keys() & {"command", "python"} and "source_data" not in entry:
        if isinstance(cwd := _text(entry.get("cwd", ".")), str):
            entry["cwd"] = str(folder / expanded(cwd))
            require_one_reading("command", entry.get("command"), files_in(Path(entry["cwd"])))
        if isinstance(own := entry.get("env", {}), Mapping):
            entry["env"] = shell_environment() | dict(own)
    for key, filled, read in _FILES:
        if isinstance(path := _text(entry.get(key)), str):
            if key == "book" and is_book_name(entry[key]) and not (folder / path).is_file():
                continue  # The cluster says whether it has such a book.
            del entry[key]
            try:
                entry[filled] = read(folder / expanded(path))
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
