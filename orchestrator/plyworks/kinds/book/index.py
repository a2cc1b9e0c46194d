"""A large book file's index, through which the planner's graph works on the file itself."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgpack

from plyworks.books.contents import FileEntries, open_temporary, position_key
from plyworks.books.walk import Walk
from plyworks.kinds.book.dropout import PRICING, Node, price_of_a_point
from plyworks.kinds.book.graph import Graph
from plyworks.kinds.book.stored import RootName, Standing, Totals
from plyworks_engine.errors import InputError
from plyworks_workers.books import abridged, schema
from plyworks_workers.books.entry import GAME_OVER, Entry
from plyworks_workers.books.file import Book
from plyworks_workers.books.schema import About

_PARENTS = """
SELECT key, children, json_extract(valuation, '$.links') FROM edges
JOIN positions ON key BETWEEN parent << 32 AND (parent << 32) + 4294967295 WHERE child = ?
"""
_PUT_PLAN = "REPLACE INTO plans VALUES (?, ?)"


def pricing_of(settings: Mapping[str, Any]) -> str | None:
    """What a book's costs depend on. A proof has none."""
    width = settings.get("width")
    return f"{PRICING} {width:g}" if isinstance(width, int | float) and 0 <= width <= 1 else None


def is_priced(book: Book, settings: Mapping[str, Any]) -> bool:
    return book.has_index and book.about.pricing == pricing_of(settings)


class FileNodes:
    """What `Graph` reads. A position without links has no stored plan, since its entry says all."""

    def __init__(self, book: Book, settings: Mapping[str, Any]) -> None:
        self._book = book
        self.point = price_of_a_point(settings["width"])
        self._roots = [RootName(position_key(it), it.text, it.seat) for it in book.roots()]

    def graph(self) -> Graph:
        return Graph(self, self.point, self._book.game.repeats)

    def roots(self) -> list[RootName]:
        return self._roots

    def totals(self) -> Totals:
        return Totals(self._book.about.positions, self._book.about.proved or 0)

    def standings(self) -> list[Standing | None]:
        nodes = (self.node(self._entry(root.key)) for root in self._roots)
        return [Standing(it.value, it.entry.nodes, it.costs) for it in nodes]

    def positions(self, wanted: Iterable[int]) -> dict[int, Any]:
        found = {}
        for key, entry in self._book.entries_at(wanted).items():
            node = self.node(entry)
            node.parents = [(it, index) for it, index, is_link in self.moves_to(key) if is_link]
            found[key] = node.dump()
        return found

    def moves_to(self, key: int) -> Iterator[tuple[int, int, bool]]:
        """For each move that leads there: its position's key, its index, and if it is linked."""
        for parent, children, links in list(self._book.query(_PARENTS, key >> 32)):
            for index, child in enumerate(schema.keys_in(children)):
                if child == key:
                    yield parent, index, index in json.loads(links)

    def node(self, entry: Entry) -> Node:
        row = next(self._book.query("SELECT content FROM plans WHERE key = ?", entry.key), None)
        if row:
            return Node(entry, self.point, msgpack.unpackb(row[0]))
        if entry.links:
            raise self._book.damaged("its index is incomplete")
        node = Node(entry, self.point)
        node.refresh()
        return node

    def save_plan(self, key: int, node: Node) -> None:
        if node.entry.links:
            parents, node.parents = node.parents, []  # The edges give them.
            self._book.connection.execute(_PUT_PLAN, (key, msgpack.packb(node.dump()[1:])))
            node.parents = parents

    def price(self) -> None:
        """Works out every plan afresh."""
        unclaimed: dict[int, Node] = {}  # Those whose first parent is still to come.
        walk, roots = Walk(FileEntries(self._book)), [it.key for it in self._roots]
        for key, entry, moves, _ in walk.children_first(roots, only_links=True):
            if len(moves) != len(entry.links):
                raise self._book.damaged(f"the links of {entry.position!r} are wrong")
            entry.unlink()  # As the planner first meets it.
            node = Node(entry, self.point)
            children = {
                it: unclaimed.pop(it) if it in unclaimed else self.node(self._entry(it))
                for it in {entry.children[index] for index in moves}
            }
            for index in moves:
                node.take_from(children[entry.children[index]], index)
            node.ply = min((it.ply - 1 for it in children.values()), default=0)
            node.refresh()
            self.save_plan(key, node)
            unclaimed[key] = node

    def _entry(self, key: int) -> Entry:
        if (entry := self._book.entry(key)) is None:
            raise self._book.damaged("a position is missing")
        return entry


def edges_of(key: int, entry: Entry) -> set[tuple[int, int]]:
    return {(child >> 32, key >> 32) for child in entry.children if child != GAME_OVER}


def put_about(database: sqlite3.Connection, about: About) -> None:
    database.execute("DELETE FROM book")
    database.executemany("INSERT INTO book VALUES (?, ?)", about.rows())


def write_index(path: Path, name: str, settings: Mapping[str, Any] | None = None) -> None:
    """Gives a temporary file its index, with costs for these settings, or else for its own."""
    with closing(open_temporary(path)) as database, Book(database, name, any_rules=False) as book:
        settings = book.about.settings if settings is None else settings
        pricing = pricing_of(settings)
        with blaming(book):
            drops = "".join(f"DROP TABLE IF EXISTS {it};" for it in schema.INDEX_TABLES)
            database.executescript(f"{drops} {schema.INDEX} PRAGMA user_version = {schema.FORMAT};")
            database.execute("CREATE TEMP TABLE unsorted (child, parent)")
            digest = sha256(json.dumps(book.about).encode())

            def noted(entries: Iterable[Entry]) -> Iterator[Entry]:
                for entry in entries:
                    digest.update(msgpack.packb(entry.dump()))
                    if pricing:
                        edges = edges_of(entry.key, entry)
                        database.executemany("INSERT INTO unsorted VALUES (?, ?)", edges)
                    yield entry

            database.executemany(
                abridged.PUT_BUCKET, abridged.buckets(noted(book.checked_entries()))
            )
            database.execute("INSERT OR IGNORE INTO edges SELECT * FROM unsorted ORDER BY 1, 2")
            if pricing:
                FileNodes(book, settings).price()
            [(proved,)] = book.query("SELECT count(proved) FROM positions")
            indexed = book.about._replace(digest=digest.hexdigest(), proved=proved, pricing=pricing)
            put_about(database, indexed)
            database.commit()


@contextmanager
def blaming(book: Book) -> Iterator[None]:
    """Only what is read of a large file is checked, so damage shows as parts that do not fit."""
    try:
        yield
    except InputError:
        raise
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot write {book.name}: {error}") from None
    except (sqlite3.DatabaseError, LookupError, TypeError, ValueError) as error:
        raise book.damaged("its entries and its index do not fit together") from error
