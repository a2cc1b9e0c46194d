"""What can be fetched from a book job, at any moment of its life."""

import json
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from plyworks.books import exports, openings, polyglot, probing, puzzles, tree
from plyworks.books.contents import Contents
from plyworks.books.scratch import DiskEntries
from plyworks.inputs.where import Where
from plyworks.jobs.kind import Download
from plyworks.kinds.book import asking
from plyworks.kinds.book.fetching import needs_its_base
from plyworks.kinds.book.stored import StoredBook, why_outdated
from plyworks.records.notation import read_notation
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.api.match_position import round_of
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_workers.books.file import Book
from plyworks_workers.books.lookup import RootedLookup
from plyworks_workers.errors import ClusterError
from plyworks_workers.protocol.files import read_weights
from plyworks_workers.queue.task_store import RedisTaskStore

PUZZLE_SECONDS = 10

_PUZZLE_WAIT_SECONDS = 4 * PUZZLE_SECONDS
_QUICKLY_WRITTEN = 2_000  # Positions.

_puzzle_search = threading.Lock()  # One at a time, since each takes a core and a table.


def _file(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options)
    _require_whole(job)
    with _written(store, job) as book:
        yield from book.pieces()


def _additions(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options)
    with _written(store, job) as book:
        yield from book.pieces()


def _polyglot(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options)
    _require_usable(job)
    polyglot.require_chess(open_game(Variant(*job.settings["variant"])))
    with _written(store, job) as book:
        yield from polyglot.polyglot(book).pieces


def _json_lines(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options)
    _require_usable(job)
    with _written(store, job) as book:
        yield from exports.json_lines(book)


def _openings(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options, "count", "plies", "choice")
    count, plies = _number(options, "count"), _number(options, "plies")
    with _book(store, job) as book:
        wanted = openings.DEFAULT_COUNT if count is None else count
        suite = openings.best_openings(book, wanted, plies, options.get("choice", "auto"))
        yield from exports.opening_lines(book, suite)


def _probe(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options, "position", "armies", "moves", "match", "notation")
    _require_usable(job)
    asked = {name: it for name, it in options.items() if it}
    if "position" not in asked and "armies" not in asked:
        [root] = StoredBook(store.redis, job.id, job.settings).roots(at_most=1)
        asked["position"] = root.position
    yield json.dumps(asking.probe(store, job, asked)[0]).encode()


def _tree(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options, "position", "moves", "plies", "notation")
    plies, notation = _number(options, "plies"), read_notation(options.get("notation"))
    position, moves = options.get("position") or None, options.get("moves") or None
    with _book(store, job) as book:
        where = Where(book.game.name, position=position, moves=moves)
        start = round_of(probing.place_in(book, where)) if position or moves else None
        yield from exports.text_lines(tree.tree_lines(book, start, plies, notation))


def _puzzles(
    is_page: bool, store: JobStore, job: JobRecord, options: Mapping[str, str]
) -> Iterator[bytes]:
    _require_only(options, "count", "plies", "notation")
    count, plies = _number(options, "count"), _number(options, "plies")
    notation = read_notation(options.get("notation"))
    with _book(store, job) as book:
        source = book if isinstance(book, Book) else StoredBook(store.redis, job.id, job.settings)
        wanted = puzzles.DEFAULT_COUNT if count is None else count
        if not _puzzle_search.acquire(timeout=_PUZZLE_WAIT_SECONDS):
            raise ClusterError("other requests are searching for puzzles: try again later")
        try:
            chosen = puzzles.puzzles_among(book, source.entries(), wanted, plies, PUZZLE_SECONDS)
        finally:
            _puzzle_search.release()
        write = puzzles.as_html if is_page else puzzles.as_text
        yield from exports.text_lines(write(book, chosen, notation))


@contextmanager
def _book(store: JobStore, job: JobRecord) -> Iterator[RootedLookup]:
    """A small one is written first, so that it says exactly what its file would."""
    _require_usable(job)
    if StoredBook(store.redis, job.id, job.settings).totals().positions > _QUICKLY_WRITTEN:
        yield asking.open_book(store, job)
    else:
        with _written(store, job) as book:
            yield book


@contextmanager
def _written(store: JobStore, job: JobRecord) -> Iterator[Book]:
    """The job's book in a temporary file. It is consistent even if the job writes meanwhile."""
    with ExitStack() as stack:
        with tempfile.TemporaryDirectory(prefix="plyworks-") as folder:
            _contents(store, job).write(path := Path(folder) / "book")
            book = stack.enter_context(Book.open(path, "the book", any_rules=True))
        yield book  # Its name is gone already, so that a process that is killed leaves nothing.


def _contents(store: JobStore, job: JobRecord) -> Contents:
    settings = job.settings
    game, stored_book = (
        open_game(Variant(*settings["variant"])),
        StoredBook(store.redis, job.id, settings),
    )
    roots = {root.key: root.position for root in stored_book.roots()}
    entries = DiskEntries()
    entries.update((entry.key, entry) for entry in stored_book.entries())
    store.read(job.id)  # Raises if the job was deleted during the scan.
    contents = Contents(game, settings["type"], settings["build"], roots, entries)
    contents.fingerprint = stored_book.fingerprint
    if "weights" in settings:
        contents.weights = read_weights(
            RedisTaskStore(store.redis), job.id, settings["weights"]
        ).content
    contents.link()
    if not contents.entries:
        raise _no_position(job)
    return contents


def _no_position(job: JobRecord) -> InputError:
    return InputError(f"job {job.id} is {job.state}, and its book has no position")


def _require_positions(store: JobStore, job: JobRecord) -> None:
    if not StoredBook(store.redis, job.id, job.settings).totals().positions:
        raise _no_position(job)


def _require_values(store: JobStore, job: JobRecord) -> None:
    _require_usable(job)
    _require_positions(store, job)


def _is_excerpt(job: JobRecord) -> bool:
    return bool(job.settings.get("excerpt"))


def _is_whole(job: JobRecord) -> bool:
    return not _is_excerpt(job)


def _is_for_chess(job: JobRecord) -> bool:
    return _is_whole(job) and job.settings["variant"][0] == "chess"


def _require_whole(job: JobRecord) -> None:
    if _is_excerpt(job):
        raise InputError(f"job {job.id} {needs_its_base(job.id)}")


def _require_usable(job: JobRecord) -> None:
    """An outdated book can still be downloaded as a file, since that can be valued again."""
    _require_whole(job)
    if problem := why_outdated(job.id, job.settings):
        raise InputError(problem)


def _require_only(options: Mapping[str, str], *known: str) -> None:
    if unknown := [name for name in options if name not in known]:
        others = f"choose from {', '.join(known)}" if known else "this download has none"
        raise InputError(f"unknown option {unknown[0]!r:.60}: {others}")


def _number(options: Mapping[str, str], name: str) -> int | None:
    text = options.get(name)
    if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError(f"{name} must be a whole number below a billion, not {text!r:.60}")
    return None if text is None else int(text)


_of_the_values = partial(Download, is_offered=_is_whole, require_content=_require_values)

DOWNLOADS = {
    "book.sqlite": Download("application/vnd.sqlite3", _file, _is_whole, _require_positions),
    "additions.sqlite": Download("application/vnd.sqlite3", _additions, _is_excerpt),
    "book.jsonl": _of_the_values("application/x-ndjson", _json_lines),
    "book.bin": _of_the_values("application/octet-stream", _polyglot, is_offered=_is_for_chess),
    "openings.txt": _of_the_values("text/plain; charset=utf-8", _openings),
    "tree.txt": _of_the_values("text/plain; charset=utf-8", _tree),
    "puzzles.txt": _of_the_values("text/plain; charset=utf-8", partial(_puzzles, False)),
    "puzzles.html": _of_the_values("text/html; charset=utf-8", partial(_puzzles, True)),
    "probe.json": _of_the_values("application/json", _probe),
}
