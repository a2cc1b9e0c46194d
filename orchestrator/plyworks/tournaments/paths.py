"""Replaces the paths that a user gives with what their files hold."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plyworks.inputs.text_files import read_text
from plyworks.inputs.where import Where, read_roster
from plyworks.tournaments.specification import NAMED_OPENINGS, choose
from plyworks_engine.errors import InputError
from plyworks_workers.books.file import Book, is_book
from plyworks_workers.host.paths import expanded


def load_files(fields: dict[str, Any], folder: Path, openings_needed: object) -> Path | None:
    """Changes `fields` in place, and returns the path of the openings if they came from a file."""
    roster, openings = (_path(fields.get(key), folder) for key in ("roster", "openings"))
    if roster and "\n" not in os.fspath(fields["roster"]):
        with _about("roster"):
            fields["roster"] = read_roster(roster)
    if openings is None:
        return None
    try:
        choose(fields["openings"], NAMED_OPENINGS)
        return None
    except ValueError as error:
        if not os.path.exists(openings):  # noqa: PTH110  (Path's raises for an overlong name.)
            raise InputError(f"openings: there is no file {openings}, and {error}") from None
    with _about("openings"):
        if _is_book(openings):
            fields["openings"] = _from_book(openings, fields, openings_needed)
        else:
            fields["openings"] = read_text(openings).split("\n")
    return openings


def name_openings(error: InputError, path: Path | None) -> InputError:
    """The error, with the file's name if it is about one of its lines."""
    message = str(error)
    if path is None or not message.startswith("openings"):
        return error
    return type(error)(f"openings {path}{message.removeprefix('openings')}")


def _path(value: object, folder: Path) -> Path | None:
    if not isinstance(value, str | os.PathLike):
        return None
    if "\0" in os.fspath(value):
        raise InputError(f"{value!r:.60} cannot be a path")
    path = folder / expanded(value)
    from_windows = folder / os.fspath(value).replace("\\", "/")
    return path if os.path.exists(path) else from_windows  # noqa: PTH110


def _is_book(path: Path) -> bool:
    try:
        if not path.is_file():  # A pipe can be read only once.
            return False
        with path.open("rb") as file:
            return is_book(file.read(100))
    except OSError:
        return False


def _from_book(path: Path, fields: dict[str, Any], needed: object) -> list[str]:
    from plyworks.books.files.openings import opening_suite

    game, rules, roster = (fields.get(key) for key in ("game", "rules", "roster"))
    if not isinstance(game, str) or not all(isinstance(it, str | None) for it in (rules, roster)):
        return []  # The specification's own check says what is wrong.
    rules = rules or ("official" if fields.get("match") else None)
    with Book.open(path) as book:
        book.require(Where(game, rules, roster).open_game())
        count = min(max(needed, 1), 200_000) if isinstance(needed, int) else 1
        return [opening.line for opening in opening_suite(book, count=count)]


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{key}: {error}") from None
