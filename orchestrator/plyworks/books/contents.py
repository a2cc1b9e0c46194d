"""A whole book in memory, as a graph that can be merged with others and written out."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from plyworks_engine.api.game import Game, Position
from plyworks_engine.errors import InputError
from plyworks_workers.books import schema
from plyworks_workers.books.entry import GAME_OVER, Entry, key_of
from plyworks_workers.books.file import Book
from plyworks_workers.books.schema import About, BookType
from plyworks_workers.books.values import contradict, firmer, viewing_seats
from plyworks_workers.host.release import RELEASE


def position_key(position: Position) -> int:
    return key_of(position.canonical().position.text)


@dataclass
class Contents:
    game: Game
    type: BookType
    settings: dict[str, Any]
    roots: dict[int, str]  # Each root's text as it was given, by its key.
    entries: dict[int, Entry]
    fingerprint: str | None = None
    weights: bytes | None = None  # The file of trained weights that made its estimates.

    @classmethod
    def read(cls, book: Book) -> Self:
        roots = {position_key(root): root for root in book.roots()}
        entries = {entry.key: entry for entry in book.entries()}
        # Under other rules, a root may have another key or number of seats.
        has_roots = book.why_outdated() or all(
            key in entries and len(entries[key].own) == len(viewing_seats(root))
            for key, root in roots.items()
        )
        if len(entries) != book.about.positions or not has_roots:
            raise InputError(f"{book.name} is damaged: `plyworks book verify` says where")
        texts = {key: root.text for key, root in roots.items()}
        about = book.about
        return cls(
            book.game, about.type, about.settings, texts, entries, about.fingerprint, book.weights()
        )

    def link(self) -> None:
        """Links each move to the entry that it leads to, and backs up all values again.

        Only entries that the roots lead to are kept. They are ordered with children before parents.
        """
        entries = self.entries
        self.roots = {key: text for key, text in self.roots.items() if key in entries}
        values: dict[int, list[int]] = {}
        entered = set()
        stack = list(self.roots)
        while stack:
            key = stack[-1]
            if key in values:
                stack.pop()
                continue
            entry = entries[key]
            links = [(index, it) for index, it in enumerate(entry.children) if it in entries]
            if key not in entered:
                entered.add(key)
                stack += [child for _, child in links if child not in entered]
                continue
            entry.unlink()
            for index, child in links:
                if self.game.repeats and child not in values:
                    continue  # A link would make a cycle, so the searched value stays.
                if len(values.get(child, ())) != len(entry.own):
                    raise InputError("the book is damaged: `plyworks book verify` says where")
                entry.link(index, values[child], entries[child])
            values[key] = entry.value()
        self.entries = {key: entries[key] for key in values}

    @property
    def is_complete(self) -> bool:
        """Whether a proof has an entry for every position that it leads to.

        Any other book is complete.
        """
        return self.type != "proof" or all(
            child == GAME_OVER or child in self.entries
            for entry in self.entries.values()
            for child in entry.children
        )

    def to_bytes(self) -> bytes:
        """Serialises the book as a file. Call `link` first."""
        variant, size = self.game.variant, len(self.entries)
        engine = f"plyworks {RELEASE}"
        about = About(
            *variant, engine, self.type, self.is_complete, size, self.settings, self.fingerprint
        )
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(schema.SCHEMA)
            database.executemany(
                "INSERT INTO book VALUES (?, ?)",
                [(name, json.dumps(value)) for name, value in about._asdict().items()],
            )
            database.executemany("INSERT INTO roots VALUES (?, ?)", enumerate(self.roots.values()))
            if self.weights is not None:
                database.execute("INSERT INTO weights VALUES (?)", (self.weights,))
            columns = len(database.execute("SELECT * FROM positions").description)
            database.executemany(
                f"INSERT INTO positions VALUES ({', '.join('?' * columns)})",
                (schema.to_row(self.entries[key]) for key in sorted(self.entries)),
            )
            database.commit()
            return database.serialize()


def merge(books: Sequence[Book]) -> Contents:
    """Merges books. Proofs alone give a proof, and any other mixture gives an ordinary book."""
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
    """Refuses books made with different rules or weights. For a proof, only the rules matter."""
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
        if book.fingerprint != first.fingerprint and (first.analyst or book.analyst):
            makers = [f"{it.analyst or 'our own'}, {it.fingerprint}" for it in (first, book)]
            raise InputError(
                f"{first.name} and {book.name} were made by different engines, versions or options "
                f"({'; '.join(makers)}), so their estimates cannot be compared. `plyworks book "
                "extend BOOK --engine ENGINE` values a book again with that engine"
            )
        if book.fingerprint != first.fingerprint:
            raise InputError(
                f"{first.name} and {book.name} were made with different weights (fingerprints "
                f"{first.fingerprint} and {book.fingerprint}), so their estimates cannot be "
                "compared. `plyworks book extend BOOK --weights FILE` values a book again with "
                "those weights, and without --weights it brings shipped weights up to date"
            )


def _combined(first: Entry, second: Entry) -> Entry:
    """The more deeply searched of two entries, with the other's proved values added."""
    kept, other = sorted((first, second), key=lambda it: (it.partial, -it.depth, -it.nodes))
    take_proofs(kept, other)
    return kept


def take_proofs(kept: Entry, other: Entry) -> None:
    """Copies the proved values, and no estimates, from another entry of the same position."""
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
