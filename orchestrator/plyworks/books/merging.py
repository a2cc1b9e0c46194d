"""Joins books of one game into one."""

from collections.abc import Sequence
from itertools import pairwise

from plyworks.books.contents import Contents
from plyworks_engine.errors import InputError
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import Book
from plyworks_workers.books.values import contradict, firmer


def merge(books: Sequence[Book]) -> Contents:
    """Proofs join into a proof. Any other mixture is an ordinary book that knows all they did."""
    _require_one_fingerprint(books)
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


def _require_one_fingerprint(books: Sequence[Book]) -> None:
    """A proof holds no estimate, so only its rules matter."""
    with_estimates = [book for book in books if book.about.type != "proof"]
    for book in books:
        book.require(books[0].game)
        is_pooled = book in with_estimates and len(with_estimates) > 1
        if not book.proofs_hold or (is_pooled and book.fingerprint is None):
            raise InputError(
                f"{book.name} has no fingerprint, so its values may come from other rules or "
                f"weights than those of the other books. {book.how_to_value_again()}"
            )
    for first, book in pairwise(with_estimates):
        if book.fingerprint != first.fingerprint:
            raise InputError(
                f"{first.name} and {book.name} were made with different weights (fingerprints "
                f"{first.fingerprint} and {book.fingerprint}), so their estimates cannot be "
                "compared. `plyworks book extend BOOK --weights FILE` values a book again with "
                "those weights, and without --weights it brings shipped weights up to date"
            )


def _combined(first: Entry, second: Entry) -> Entry:
    """The more deeply searched entry, with whatever the other has proved."""
    kept, other = sorted((first, second), key=lambda it: (it.partial, -it.depth, -it.nodes))
    take_proofs(kept, other)
    return kept


def take_proofs(kept: Entry, other: Entry) -> None:
    """Gives an entry what another of the same position has proved, and none of its estimates."""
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


def _firmer(entry: Entry, offered: int, kept: int) -> int:
    if contradict(offered, kept):
        raise _disagreement(entry)
    return firmer(offered, kept)


def _disagreement(entry: Entry) -> InputError:
    return InputError(
        f"the books have proved different things of {entry.position!r}, so one of them is damaged"
    )
