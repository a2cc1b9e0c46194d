"""What can be fetched from a book job, at any moment of its life."""

import json
from collections.abc import Iterator, Mapping
from functools import partial

from plyworks.books import exports, polyglot, probing, puzzles, tree
from plyworks.books.contents import Contents
from plyworks.inputs.matches import follow
from plyworks.inputs.where import Where, own_roster
from plyworks.jobs.kind import Download
from plyworks.kinds.book.stored import StoredBook, why_outdated
from plyworks.records.notation import read_notation
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.api.match_position import round_of
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_workers.books.file import Book
from plyworks_workers.protocol.files import read_weights
from plyworks_workers.queue.task_store import RedisTaskStore

_PIECE_BYTES = 2**20


def _file(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options)
    return _in_pieces(_content(store, job))


def _polyglot(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options)
    with _book(store, job) as book:
        return _in_pieces(polyglot.polyglot(book).content)


def _is_for_chess(job: JobRecord) -> bool:
    return bool(job.settings["variant"][0] == "chess")


def _in_pieces(content: bytes) -> Iterator[bytes]:
    return (content[i : i + _PIECE_BYTES] for i in range(0, len(content), _PIECE_BYTES))


def _json_lines(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options)
    with _book(store, job) as book:
        yield from exports.json_lines(book)


def _openings(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options, "count", "plies", "choice")
    count, plies = _number(options, "count"), _number(options, "plies")
    with _book(store, job) as book:
        wanted = exports.DEFAULT_COUNT if count is None else count
        suite = exports.opening_suite(book, wanted, plies, options.get("choice", "auto"))
        yield from exports.opening_lines(book, suite)


def _probe(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    _require_only(options, "position", "armies", "moves", "match", "notation")
    _require_same_rules(job)
    stored_book = StoredBook(store.redis, job.id, job.settings)
    position, armies = options.get("position") or None, options.get("armies") or None
    if position is None and armies is None:
        position = stored_book.roots(at_most=1)[0].position
    game, rules, roster = job.settings["variant"]
    where = Where(game, rules, roster, armies, position, options.get("moves"))
    reached = follow(where, options.get("match") or None).positions[-1]
    found = probing.probe(stored_book, reached, read_notation(options.get("notation")))
    yield json.dumps(found | own_roster(reached.game)).encode()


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
    count, notation = _number(options, "count"), read_notation(options.get("notation"))
    with _book(store, job) as book:
        wanted = puzzles.DEFAULT_COUNT if count is None else count
        chosen = puzzles.choose_puzzles(book, wanted, _number(options, "plies"))
        write = puzzles.as_html if is_page else puzzles.as_text
        yield from exports.text_lines(write(book, chosen, notation))


def _book(store: JobStore, job: JobRecord) -> Book:
    _require_same_rules(job)
    return Book.from_bytes(_content(store, job))


def _require_same_rules(job: JobRecord) -> None:
    """An outdated book can still be downloaded as a file, since that can be valued again."""
    if problem := why_outdated(job.id, job.settings):
        raise InputError(problem)


def _content(store: JobStore, job: JobRecord) -> bytes:
    """Builds the book file. It is consistent even if the job writes during the scan."""
    settings = job.settings
    game, stored_book = (
        open_game(Variant(*settings["variant"])),
        StoredBook(store.redis, job.id, settings),
    )
    roots = {root.key: root.position for root in stored_book.roots()}
    entries = {entry.key: entry for entry in stored_book.entries()}
    store.read(job.id)  # Raises if the job was deleted during the scan.
    contents = Contents(game, settings["type"], settings["build"], roots, entries)
    contents.fingerprint = stored_book.fingerprint
    if "weights" in settings:
        contents.weights = read_weights(
            RedisTaskStore(store.redis), job.id, settings["weights"]
        ).content
    contents.link()
    if not contents.entries:
        raise InputError(f"job {job.id} is {job.state}, and its book has no position")
    return contents.to_bytes()


def _require_only(options: Mapping[str, str], *known: str) -> None:
    if unknown := [name for name in options if name not in known]:
        others = f"choose from {', '.join(known)}" if known else "this download has none"
        raise InputError(f"unknown option {unknown[0]!r:.60}: {others}")


def _number(options: Mapping[str, str], name: str) -> int | None:
    text = options.get(name)
    if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError(f"{name} must be a whole number below a billion, not {text!r:.60}")
    return None if text is None else int(text)


DOWNLOADS = {
    "book.sqlite": Download("application/vnd.sqlite3", _file),
    "book.jsonl": Download("application/x-ndjson", _json_lines),
    "book.bin": Download("application/octet-stream", _polyglot, _is_for_chess),
    "openings.txt": Download("text/plain; charset=utf-8", _openings),
    "tree.txt": Download("text/plain; charset=utf-8", _tree),
    "puzzles.txt": Download("text/plain; charset=utf-8", partial(_puzzles, False)),
    "puzzles.html": Download("text/html; charset=utf-8", partial(_puzzles, True)),
    "probe.json": Download("application/json", _probe),
}
