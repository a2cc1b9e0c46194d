"""Joins books of one game into one."""

from collections.abc import Sequence

from plyworks.books.files.contents import Contents
from plyworks_engine.errors import InputError
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import Book
from plyworks_workers.books.values import contradict, firmer


def merge(books: Sequence[Book]) -> Contents:
    """Proofs join into a proof. Any other mixture is an ordinary book that knows all they did."""
    for book in books[1:]:
        book.require(books[0].game)
    only_proofs = all(book.about.type == "proof" for book in books)
    # The first book's settings stand, and so does its move wherever two proofs differ.
    first, *others = sorted(books, key=lambda it: (it.about.type == "proof", not it.about.complete))
    merged = Contents.read(first)
    for book in others:
        other = Contents.read(book)
        merged.roots |= {key: text for key, text in other.roots.items() if key not in merged.roots}
        for key, entry in other.entries.items():
            known = merged.entries.setdefault(key, entry)
            if known is not entry and not only_proofs:
                merged.entries[key] = _combined(known, entry)
    merged.link()
    return merged


def _combined(first: Entry, second: Entry) -> Entry:
    """The more deeply searched entry, with whatever the other has proved."""
    kept, other = sorted((first, second), key=lambda it: (it.partial, -it.depth, -it.nodes))
    if len(kept.own) != len(other.own):
        raise _disagreement(kept)
    places = {move: index for index, move in enumerate(kept.moves)}
    for view, (row, others) in enumerate(zip(kept.searched, other.searched, strict=True)):
        for move, value in zip(other.moves, others, strict=True):
            if move in places:
                row[places[move]] = _firmer(kept, value, row[places[move]])
        if (own := other.own[view]) is not None:
            kept_own = kept.own[view]
            kept.own[view] = own if kept_own is None else _firmer(kept, own, kept_own)
    return kept


def _firmer(entry: Entry, offered: int, kept: int) -> int:
    if contradict(offered, kept):
        raise _disagreement(entry)
    return firmer(offered, kept)


def _disagreement(entry: Entry) -> InputError:
    return InputError(
        f"the books have proved different things of {entry.position!r}, so one of them is damaged"
    )
