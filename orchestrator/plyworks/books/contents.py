"""A whole book in memory, as a graph that can be linked up and written out."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self

from plyworks_engine.api.game import Game, Position
from plyworks_engine.errors import InputError
from plyworks_workers.books import layout
from plyworks_workers.books.entry import GAME_OVER, Entry, key_of
from plyworks_workers.books.file import Book
from plyworks_workers.books.layout import About, BookType
from plyworks_workers.books.values import viewing_seats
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
        """Links every move that leads to an entry, and backs all values up afresh.

        Only what the roots lead to is kept, with each entry after all those that it leads to.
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
                    continue  # It would close a circle, so the move keeps its searched value.
                if len(values.get(child, ())) != len(entry.own):
                    raise InputError("the book is damaged: `plyworks book verify` says where")
                entry.link(index, values[child], entries[child])
            values[key] = entry.value()
        self.entries = {key: entries[key] for key in values}

    @property
    def is_complete(self) -> bool:
        """Whether a proof covers every position that it leads to. Other books always are."""
        return self.type != "proof" or all(
            child == GAME_OVER or child in self.entries
            for entry in self.entries.values()
            for child in entry.children
        )

    def to_bytes(self) -> bytes:
        """The book file. Call `link` first."""
        variant, size = self.game.variant, len(self.entries)
        engine = f"plyworks {RELEASE}"
        about = About(
            *variant, engine, self.type, self.is_complete, size, self.settings, self.fingerprint
        )
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(layout.SCHEMA)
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
                (layout.to_row(self.entries[key]) for key in sorted(self.entries)),
            )
            database.commit()
            return database.serialize()
