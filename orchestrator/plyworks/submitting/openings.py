"""Reads the book or the file that a job names as its `openings`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyworks.inputs.book_names import is_book_name
from plyworks.inputs.text_files import READERS
from plyworks.kinds.tournament.specification import NAMED_OPENINGS, choose
from plyworks.submitting.request import Request
from plyworks_engine.errors import InputError
from plyworks_workers.books.file import Book, is_book


def games_request(kind: str, arguments: Mapping[str, Any], folder: Path = Path()) -> Request:
    request = Request(kind, arguments, folder)
    if (path := request.path("openings")) is None:
        return request
    if is_book_name(request.fields["openings"]) and not Path(path).is_file():
        return request  # The cluster says whether it has such a book.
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
    from plyworks.kinds.tournament.book_openings import openings_from

    with Book.open(path) as book:
        return openings_from(book, fields)
