"""Adds a small book to a large file, and writes only the rows that change."""

import sqlite3
from contextlib import closing
from hashlib import sha256
from itertools import groupby
from pathlib import Path

import msgpack

from plyworks.books.contents import ENGINE, Contents, require_one_fingerprint, take_proofs
from plyworks.books.walk import Walk
from plyworks.kinds.book.dropout import Node
from plyworks.kinds.book.graph import Graph
from plyworks.kinds.book.index import FileNodes, blaming, edges_of, put_about
from plyworks_engine.errors import InputError
from plyworks_workers.books import abridged, schema
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import Book


def add_to(path: Path, name: str, additions: Book, job_id: str | None) -> None:
    """In one transaction. The file has the right index, and nobody else may have it open."""
    try:
        database = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)
    except sqlite3.Error as error:
        raise InputError(f"cannot write {name}: {error}") from None
    with closing(database), Book(database, name, any_rules=False) as book:
        require_one_fingerprint([book, additions])
        with blaming(book):
            _Addition(book, Contents.read(additions)).write(job_id)
            database.commit()


class _Addition:
    def __init__(self, book: Book, additions: Contents) -> None:
        self._book = book
        self._database = book.connection
        self._additions = additions
        self._nodes = FileNodes(book, additions.settings)

    def write(self, job_id: str | None) -> None:
        additions, graph = self._additions, self._nodes.graph()
        walked = list(Walk(additions.entries).children_first(additions.roots))
        for key, entry, _, _ in reversed(walked):  # So each new position finds a parent.
            if known := self._book.entry(key):
                self._take_proofs(graph, key, known, entry)
            else:
                self._add(graph, key, entry)
        graph.back_up()
        changed = dict(sorted(graph.unsaved().items()))
        old_roots = {it.key for it in self._nodes.roots()}
        roots = [(text,) for key, text in additions.roots.items() if key not in old_roots]
        if not (changed or roots):
            return
        self._database.executemany("INSERT INTO roots (position) VALUES (?)", roots)
        rows = [schema.to_row(node.entry) for node in changed.values()]
        self._database.executemany(schema.PUT_POSITION, rows)
        for key, node in changed.items():
            self._nodes.save_plan(key, node)
        self._update_choices(changed)
        about = self._book.about
        about = about._replace(
            engine=ENGINE,
            positions=graph.tally.positions,
            settings=additions.settings,
            digest=sha256(msgpack.packb([about.digest, roots, rows])).hexdigest(),
            proved=graph.tally.proved,
            added_by=job_id,
        )
        put_about(self._database, about)

    def _add(self, graph: Graph, key: int, entry: Entry) -> None:
        entry.unlink()
        graph.add(key, entry, None)
        self._database.execute(schema.PUT_POSITION, schema.to_row(entry))
        self._database.executemany(
            "INSERT OR IGNORE INTO edges VALUES (?, ?)", edges_of(key, entry)
        )
        for parent in sorted({it for it, _, _ in self._nodes.moves_to(key)}):
            graph.link(parent, key)
        for child in sorted(graph.present(entry.children)):
            graph.link(key, child)

    @staticmethod
    def _take_proofs(graph: Graph, key: int, known: Entry, entry: Entry) -> None:
        if (known.searched, known.own) != (entry.searched, entry.own):
            revised = Entry.load(graph.node(key).entry.dump())
            take_proofs(revised, entry)
            if (known.searched, known.own) != (revised.searched, revised.own):
                graph.replace(key, revised)

    def _update_choices(self, changed: dict[int, Node]) -> None:
        for number, keys in groupby(changed, abridged.bucket_of):
            old = self._book.choices(number)
            new = {key: abridged.choice_in(changed[key].entry) for key in keys}
            if any(old.get(key) != choice for key, choice in new.items()):
                self._database.execute(abridged.PUT_BUCKET, abridged.pack(number, old | new))
