"""Exports a book as JSON Lines, or as a suite of openings."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from plyworks.books.openings import DEFAULT_COUNT, Opening, best_openings
from plyworks.books.summary import fingerprint_line
from plyworks.records.streams import in_pieces
from plyworks_workers.books.file import Book
from plyworks_workers.books.lookup import RootedLookup, describe_moves, name_variant
from plyworks_workers.books.values import describe
from plyworks_workers.protocol.mate_claims import LARGEST_ESTIMATE

_LINE_FORMAT = 1


def opening_suite(
    book: RootedLookup, count: int = DEFAULT_COUNT, plies: int | None = None, choice: str = "auto"
) -> list[Opening]:
    return list(best_openings(book, count, plies, choice))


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
            **({"bound": "upper"} if "bound" in moves[0] else {}),
            "depth": entry.depth,
            "nodes": entry.nodes,
            "budget": entry.budget._asdict(),
            "moves": moves,
        }


def opening_lines(book: RootedLookup, suite: Iterable[Opening]) -> Iterator[bytes]:
    """Writes a suite that tournaments, `analyse --file` and `book build --file` can read."""
    yield f"# Openings for {name_variant(book.game)}. Values are for the seat to move.\n".encode()
    yield f"# {fingerprint_line(book.fingerprint)}\n".encode()
    for opening in suite:
        value = opening.proved or f"{opening.score:+}"
        distance = f" in {opening.plies}" if opening.plies else ""
        yield f"{opening.line}  # {value}{distance}\n".encode()


def epd_lines(suite: Iterable[Opening]) -> Iterator[bytes]:
    """A chess suite as other programs read it. `ce` is the score for the side to move."""
    for opening in suite:
        position, clock, number = opening.position.rsplit(" ", 2)
        score = "" if abs(opening.score) > LARGEST_ESTIMATE else f" ce {opening.score};"
        yield f"{position}{score} fmvn {number}; hmvc {clock};\n".encode()


def text_lines(lines: Iterable[str]) -> Iterator[bytes]:
    return in_pieces(f"{line}\n" for line in lines)
