"""From the arguments of Python and the command line, which name files, to a book job."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from plyworks.inputs.text_files import MAX_FILE_BYTES, FilePath, read_text
from plyworks.inputs.where import Where, read_roster
from plyworks.records.reading import recorded_rules
from plyworks_engine.errors import InputError
from plyworks_workers.books.file import Book
from plyworks_workers.host.paths import expanded

if TYPE_CHECKING:
    from plyworks.gateway.job import Job

MAX_BASE_BYTES = 256 * 2**20


def book_specification(
    game: str,
    *,
    rules: str | None = None,
    roster: FilePath | None = None,
    moves: str | Sequence[str] | None = None,
    file: FilePath | None = None,
    roots: Iterable[str] | None = None,
    games: FilePath | Job | list[str] | None = None,
    base: FilePath | None = None,
    **others: Any,
) -> dict[str, Any]:
    """Rules and a roster that are not given are the base's, or else the rules are the games'."""
    if file is not None and roots is not None:
        raise InputError("give either a file or roots, not both")
    lines = roots if file is None else read_text(file)
    specification = {
        "kind": "book",
        "game": game,
        "rules": rules,
        "roster": read_roster(roster),
        "moves": list(moves) if isinstance(moves, tuple) else moves,
        "roots": lines.split("\n") if isinstance(lines, str) else lines and list(lines),
        "games": None if games is None else _game_records(games),
        **others,
    }
    if base is not None:
        specification |= _continuing(base, game, rules, specification["roster"])
    elif rules is None and specification["games"]:
        is_kamisado = game.strip().lower() == "kamisado"
        specification["rules"] = recorded_rules(specification["games"]) if is_kamisado else None
    return specification


def _continuing(base: FilePath, game: str, rules: str | None, roster: str | None) -> dict[str, Any]:
    with Book.open(base) as book:
        own = book.game.variant
        is_same_game = game.strip().lower() == own.game
        if is_same_game:
            rules, roster = rules or own.rules, roster or own.roster
        book.require(Where(game, rules, roster).open_game())
    path = expanded(base)
    if path.stat().st_size > MAX_BASE_BYTES:
        raise InputError(
            f"{base} is too large to extend: the limit is {MAX_BASE_BYTES:,} bytes. Build another "
            "book and merge the two"
        )
    return {"rules": rules, "roster": roster, "base": base64.b64encode(path.read_bytes()).decode()}


def _game_records(source: FilePath | Job | list[str]) -> list[str]:
    if isinstance(source, list):
        return source
    if isinstance(source, str | os.PathLike):
        return read_text(source).split("\n")
    content = bytearray()
    for piece in source.download("games.jsonl"):
        content += piece
        if len(content) > MAX_FILE_BYTES:
            raise InputError(
                f"the games of job {source.id} are more than {MAX_FILE_BYTES:,} bytes: export "
                "some with `plyworks games`, and give that file"
            )
    return content.decode().split("\n")
