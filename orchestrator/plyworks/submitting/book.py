"""Builds a book job's request from Python or command-line arguments, which may name files."""

import base64
import os
from typing import Any

from plyworks.inputs.text_files import MAX_FILE_BYTES, FilePath
from plyworks.inputs.where import Where
from plyworks.jobs.specification import Queueing
from plyworks.kinds.book.specification import BookSpecification
from plyworks.records.reading import recorded_rules
from plyworks.submitting.request import Request
from plyworks_engine.errors import InputError, placed
from plyworks_workers.books.file import Book


def book_request(
    game: str, *, base: FilePath | None = None, whole: bool = False, **arguments: Any
) -> Request:
    """Reads the files that the arguments name. `games` may also be a `Job`.

    The rules and the roster default to those of the base book. Without one, the rules default to
    those of the games. With `whole`, all of the base travels even if the job needs only a part.
    """
    request = Request("book", {"game": game, **arguments})
    fields, name = request.fields, game.strip().lower()
    if hasattr(job := arguments.get("games", ""), "download"):
        fields["games"], request.files["games"] = _game_records(job), f"job {job.id}"
    if base is not None:
        with Book.open(base, any_rules=True) as book:
            own = book.game.variant
            if name == own.game:
                inherited = {"rules": own.rules, "roster": own.roster}.items()
                fields |= {key: it for key, it in inherited if it and not fields.get(key)}
            book.require(Where(game, fields.get("rules"), fields.get("roster")).open_game())
            request.files["base"] = os.fspath(base)
            content = request.send(lambda given: _travelling(book, given, whole))
        fields["base"] = base64.b64encode(content).decode()
    elif "rules" not in fields and fields.get("games") and Where(game).game_class().rule_sets:
        with placed("games"):
            fields["rules"] = recorded_rules(fields["games"])
    return request


def _travelling(book: Book, fields: dict[str, Any], whole: bool) -> bytes:
    from plyworks.kinds.book.excerpts import excerpt_for, whole_book

    if whole or not book.is_large or "engine" in fields:
        return whole_book(book)
    given = {key: it for key, it in fields.items() if key not in ("kind", *Queueing.model_fields)}
    return excerpt_for(BookSpecification.check(given | {"base": ""}), book) or whole_book(book)


def _game_records(source: Any) -> str:
    content = bytearray()
    for piece in source.download("games.jsonl"):
        content += piece
        if len(content) > MAX_FILE_BYTES:
            raise InputError(
                f"the games of job {source.id} are more than {MAX_FILE_BYTES:,} bytes: export "
                "some with `plyworks games`, and give that file"
            )
    return content.decode()
