"""What of a book file travels with the job that extends it.

A few positions are added to a large book in one round. So they are chosen here, from the file, and
the job gets only the lines that lead to them.
"""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plyworks.books.contents import FileEntries
from plyworks.books.summary import MAIN_LINES
from plyworks.kinds.book.graph import Graph
from plyworks.kinds.book.growth import order_for
from plyworks.kinds.book.index import FileNodes, blaming, is_priced, write_index
from plyworks.kinds.book.specification import BookSpecification
from plyworks.kinds.book.submission import OneRound, one_round
from plyworks_engine.errors import InputError
from plyworks_workers.books import schema
from plyworks_workers.books.file import Book
from plyworks_workers.books.schema import Excerpt

MAX_WHOLE_BYTES = 2**30

_SHOWN_MOVES = 4 * MAIN_LINES  # Of a root. Mirror images count only once in a result.


def whole_book(book: Book) -> bytes:
    [(size,)] = book.query(
        "SELECT total(length(position) + length(moves) + length(children) + length(valuation)) "
        "FROM positions"
    )
    if size > MAX_WHOLE_BYTES:
        raise InputError(
            f"{book.name} would have to travel whole with this job, and its positions take more "
            f"than the limit of {MAX_WHOLE_BYTES:,} bytes. Add at most a tenth of its size at a "
            "time, or build another book and merge the two"
        )
    book.require_sound_pages()
    if not book.has_index:
        return b"".join(book.pieces())
    return book.copy(book.query("SELECT * FROM positions"), source=book.checksum())


def excerpt_for(spec: BookSpecification, book: Book) -> bytes | None:
    """None if the job needs the whole book."""
    if (wanted := one_round(spec, book)) is None:
        return None
    with _priced(book, wanted.settings) as priced, blaming(priced):
        return _excerpt(priced, wanted, book.checksum())


def _excerpt(book: Book, wanted: OneRound, checksum: str) -> bytes | None:
    nodes = FileNodes(book, wanted.settings)
    graph, roots = nodes.graph(), [it.key for it in nodes.roots()]
    leaves = graph.cheapest_leaves(wanted.leaves, wanted.leaves, FileEntries(book))
    if len(leaves) < wanted.leaves:
        return None
    keys = _with_ancestors(graph, [*wanted.touched, *(it.parent for it in leaves.values())])
    keys.update(roots, *(_main_lines(graph, root) for root in roots[:MAIN_LINES]))
    orders = [(*leaf, order_for(graph, key, leaf).effort) for key, leaf in leaves.items()]
    rows = (schema.to_row(graph.node(key).entry) for key in sorted(keys))
    excerpt = Excerpt(*nodes.totals(), orders)
    return book.copy(rows, positions=len(keys), source=checksum, excerpt=excerpt)


def _with_ancestors(graph: Graph, keys: Iterable[int]) -> set[int]:
    found, unread = set(keys), list(keys)
    while unread:
        parents = {key for key, _ in graph.node(unread.pop()).parents} - found
        found |= parents
        unread += parents
    return found


def _main_lines(graph: Graph, root: int) -> set[int]:
    found: set[int] = set()
    for index in graph.node(root).entry.ranking()[:_SHOWN_MOVES]:
        entry = graph.node(root).entry
        while index in entry.links and (key := entry.children[index]) not in found:
            found.add(key)
            entry = graph.node(key).entry
            index = entry.best_index()
    return found


@contextmanager
def _priced(book: Book, settings: Mapping[str, Any]) -> Iterator[Book]:
    """The book, or else a temporary copy that has the right index."""
    if is_priced(book, settings):
        yield book
        return
    with tempfile.TemporaryDirectory(prefix="plyworks-") as folder:
        book.copy_to(copy := Path(folder) / "book")
        write_index(copy, book.name, settings)
        with Book.open(copy, book.name) as priced:
            yield priced
