"""A book as text: its entries as JSON Lines, or a suite of openings."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from plyworks.books.openings import Opening
from plyworks.books.summary import fingerprint_line
from plyworks.records.pieces import in_pieces
from plyworks_workers.books.file import Book, name_variant
from plyworks_workers.books.lookup import describe_moves
from plyworks_workers.books.values import describe

_LINE_FORMAT = 1


def json_lines(book: Book) -> Iterator[bytes]:
    return (json.dumps(document).encode() + b"\n" for document in entry_documents(book))


def entry_documents(book: Book) -> Iterator[dict[str, Any]]:
    about = {"format": _LINE_FORMAT, "game": book.game.name, **book.game.describe()}
    about["fingerprint"] = book.fingerprint
    for entry in book.entries():
        moves = describe_moves(entry)
        yield about | {
            "position": entry.position,
            "seat": entry.seat,
            "best_move": moves[0]["move"],
            **describe(entry.value(), entry.seat),
            "depth": entry.depth,
            "nodes": entry.nodes,
            "budget": entry.budget._asdict(),
            "moves": moves,
        }


def opening_lines(book: Book, suite: Iterable[Opening]) -> Iterator[bytes]:
    """A file that tournaments, `analyse --file` and `book build --file` all read."""
    yield f"# Openings for {name_variant(book.game)}. Values are for the seat to move.\n".encode()
    yield f"# {fingerprint_line(book.fingerprint)}\n".encode()
    for opening in suite:
        value = opening.proved or f"{opening.score:+}"
        distance = f" in {opening.plies}" if opening.plies else ""
        yield f"{opening.line}  # {value}{distance}\n".encode()


def text_lines(lines: Iterable[str]) -> Iterator[bytes]:
    return in_pieces(f"{line}\n" for line in lines)
