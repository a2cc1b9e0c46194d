"""Reads the book or the file that a job names as its `openings`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyworks.inputs.text_files import READERS
from plyworks.inputs.where import Where
from plyworks.kinds.tournament.specification import (
    DEFAULT_PAIRS,
    MAX_CONTESTANTS,
    MAX_OPENINGS,
    NAMED_OPENINGS,
    choose,
)
from plyworks.submitting.request import Request
from plyworks_engine.errors import InputError
from plyworks_workers.books.file import Book, is_book

# Which openings are best depends on how many are wanted, and an extension must go on with the same.
_BOOK_OPENINGS = 1000


def games_request(kind: str, arguments: Mapping[str, Any], folder: Path = Path()) -> Request:
    request = Request(kind, arguments, folder)
    if (path := request.path("openings")) is None:
        return request
    try:
        choose(request.fields["openings"], NAMED_OPENINGS)
        return request
    except ValueError as error:
        if not os.path.exists(path):  # noqa: PTH110  (Path's raises for an overlong name.)
            message = f"openings: there is no file {path}, and {error}"
            raise InputError(message).at("openings") from None
    if _is_book(Path(path)):
        request.read("openings", path, lambda it: _from_book(Path(it), request.fields))
    else:
        request.read("openings", path, READERS["lines"])
    return request


def _is_book(path: Path) -> bool:
    try:
        if not path.is_file():  # A pipe can be read only once.
            return False
        with path.open("rb") as file:
            return is_book(file.read(100))
    except OSError:
        return False


def _from_book(path: Path, fields: Mapping[str, Any]) -> list[str]:
    from plyworks.books.exports import opening_suite

    game, rules, roster = (fields.get(key) for key in ("game", "rules", "roster"))
    if not isinstance(game, str) or not all(isinstance(it, str | None) for it in (rules, roster)):
        return []  # The specification's own check says what is wrong.
    rules = rules or ("official" if fields.get("match") else None)
    with Book.open(path) as book:
        book.require(Where(game, rules, roster).open_game())
        least = _BOOK_OPENINGS if fields["kind"] in ("tournament", "tune") else 1
        count = min(max(_openings_needed(fields), least), MAX_OPENINGS)
        return [opening.line for opening in opening_suite(book, count=count)]


def _openings_needed(fields: Mapping[str, Any]) -> int:
    form = str(fields.get("format")).strip().lower()
    usual = DEFAULT_PAIRS.get(form, DEFAULT_PAIRS["round-robin"])
    pairs = fields.get("pairs", fields.get("games", usual))
    rounds = fields.get("rounds", MAX_CONTESTANTS.bit_length() if form == "swiss" else 1)
    if form == "knockout" and isinstance(players := fields.get("players"), list):
        rounds = max(len(players) - 1, 1)
    return pairs * rounds if isinstance(pairs, int) and isinstance(rounds, int) else 1
