"""A whole book, as a graph that can be merged with others and written out."""

import sqlite3
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from plyworks.books.scratch import DiskEntries
from plyworks.books.walk import Walk, sorted_keys
from plyworks_engine.api.game import Game, Position
from plyworks_engine.errors import InputError
from plyworks_workers.books import schema
from plyworks_workers.books.entry import GAME_OVER, Entry, key_of
from plyworks_workers.books.file import Book
from plyworks_workers.books.schema import About, BookType, Excerpt
from plyworks_workers.books.values import contradict, firmer, viewing_seats
from plyworks_workers.host.release import RELEASE

ENGINE = f"plyworks {RELEASE}"


def position_key(position: Position) -> int:
    return key_of(position.canonical().position.text)


class FileEntries(MutableMapping[int, Entry]):
    """A file's entries, read as they are asked for. They cannot be changed."""

    def __init__(self, book: Book) -> None:
        self._book = book

    def __getitem__(self, key: int) -> Entry:
        if (entry := self._book.entry(key)) is None:
            raise KeyError(key)
        return entry

    def __contains__(self, key: object) -> bool:
        return isinstance(key, int) and self._book.row(key) is not None

    def __iter__(self) -> Iterator[int]:
        return (key for (key,) in self._book.query("SELECT key FROM positions ORDER BY key"))

    def __len__(self) -> int:
        return self._book.about.positions

    def __setitem__(self, key: int, entry: Entry) -> None:
        raise TypeError("a file's entries are only read")

    def __delitem__(self, key: int) -> None:
        raise TypeError("a file's entries are only read")


@dataclass
class Contents:
    game: Game
    type: BookType
    settings: dict[str, Any]
    roots: dict[int, str]  # Each root's text as it was given, by its key.
    entries: MutableMapping[int, Entry]
    fingerprint: str | None = None
    weights: bytes | None = None  # The file of trained weights that made its estimates.
    excerpt: Excerpt | None = None  # Then some of its links lead to entries that it lacks.

    @classmethod
    def read(cls, book: Book, on_disk: bool = False) -> Self:
        entries: MutableMapping[int, Entry] = DiskEntries() if on_disk else {}
        entries.update((entry.key, entry) for entry in book.entries())
        return cls.with_entries(book, entries)

    @classmethod
    def with_entries(cls, book: Book, entries: MutableMapping[int, Entry]) -> Self:
        roots = {position_key(root): root for root in book.roots()}
        # Under other rules, a root may have another key or number of seats.
        has_roots = book.why_outdated() or all(
            key in entries and len(entries[key].own) == len(viewing_seats(root))
            for key, root in roots.items()
        )
        if len(entries) != book.about.positions or not has_roots:
            raise InputError(f"{book.name} is damaged: `plyworks book verify` says where")
        texts = {key: root.text for key, root in roots.items()}
        about = book.about
        made_by = about.fingerprint, book.weights()
        return cls(book.game, about.type, about.settings, texts, entries, *made_by, about.excerpt)

    @property
    def size(self) -> int:
        """For an excerpt, that of the whole book."""
        return self.excerpt.positions if self.excerpt else len(self.entries)

    def link(self) -> None:
        """Links each move to the entry that it leads to, and backs up all values again.

        Only entries that the roots lead to are kept. A move that would close a circle keeps its
        searched value.
        """
        entries, walk = self.entries, Walk(self.entries)
        self.roots = {key: text for key, text in self.roots.items() if key in entries}
        for key, entry, moves, closes_a_circle in walk.children_first(self.roots):
            children = [entries[entry.children[index]] for index in moves]
            is_odd = any(len(child.own) != len(entry.own) for child in children)
            if is_odd or (closes_a_circle and not self.game.repeats):
                raise InputError("the book is damaged: `plyworks book verify` says where")
            if moves or entry.links or entry.values != entry.searched:
                entry.unlink()
                for index, child in zip(moves, children, strict=True):
                    entry.link(index, child.value(), child)
                entries[key] = entry
        for key in walk.unreached():
            del entries[key]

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
        with closing(sqlite3.connect(":memory:")) as database:
            self._fill(database)
            return database.serialize()

    def write(self, path: Path) -> None:
        """The same, to a new temporary file."""
        with closing(open_temporary(path)) as database:
            self._fill(database)

    def _fill(self, database: sqlite3.Connection) -> None:
        variant, size = self.game.variant, len(self.entries)
        about = About(
            *variant, ENGINE, self.type, self.is_complete, size, self.settings, self.fingerprint
        )
        rows = (schema.to_row(self.entries[key]) for key in sorted_keys(self.entries))
        schema.write_tables(database, about, self.roots.values(), self.weights, rows)


def open_temporary(path: Path) -> sqlite3.Connection:
    """For a file that is thrown away unless it is finished, and so needs no journal."""
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    return database


def merge(books: Sequence[Book]) -> Contents:
    """Merges books. Proofs alone give a proof, and any other mixture gives an ordinary book."""
    require_one_fingerprint(books)
    only_proofs = all(book.about.type == "proof" for book in books)
    # The first book's settings stand, and so does its move wherever two proofs differ.
    first, *others = sorted(books, key=lambda it: (it.about.type == "proof", not it.about.complete))
    merged = Contents.read(first, on_disk=any(book.is_large for book in books))
    for book in others:
        roots = Contents.with_entries(book, FileEntries(book)).roots
        merged.roots |= {key: text for key, text in roots.items() if key not in merged.roots}
        for entry in book.checked_entries():
            if (known := merged.entries.get(key := entry.key)) is None:
                merged.entries[key] = entry
            elif not only_proofs:
                merged.entries[key] = _combined(known, entry)
    merged.link()
    return merged


def require_one_fingerprint(books: Sequence[Book]) -> None:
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
                f"{first.name} and {book.name} have different weights or pruning (fingerprints "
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
