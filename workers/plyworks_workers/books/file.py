"""Reads a book file. It needs only the referee, so it never loads Numba."""

from __future__ import annotations

import json
import os
import re
import shlex
import sqlite3
import struct
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from hashlib import sha256
from pathlib import Path
from typing import IO, Any, Self, get_args

from cachetools import LRUCache

from plyworks_engine.api.game import Game, Position, Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import is_built_in, open_game
from plyworks_engine.games.fingerprints import Fingerprint, difference, rules_fingerprint
from plyworks_workers.books import abridged, locks, schema
from plyworks_workers.books.entry import Entry, key_of
from plyworks_workers.books.lookup import Found, RootedLookup
from plyworks_workers.books.schema import About, BookType, DamagedEntryError, Excerpt
from plyworks_workers.host.environment import expanded

_MAGIC = b"SQLite format 3\0"
# From the start of the file: the page size, the number of pages, user_version, application_id.
_HEADER = struct.Struct(">16xH10xI28xI4xI28x")
_FINGERPRINT = re.compile(r"[0-9a-f]+-[0-9a-f]+")
_CACHE_KB = 8_192  # Enough for the inner pages of a million positions.
_CACHED_BUCKETS = 128

_CHECKSUM_DIGITS = 12
_PIECE_BYTES = 2**20


def pieces_of(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    return iter(lambda: stream.read(_PIECE_BYTES), b"")


def checksum_of(pieces: Iterable[bytes]) -> str:
    digest = sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()[:_CHECKSUM_DIGITS]


def is_book(first_bytes: bytes) -> bool:
    """Whether a file that begins so is meant as a book, and not as text."""
    return first_bytes.startswith(_MAGIC)


class Book(RootedLookup):
    """A book, open for reading by one thread at a time.

    One that was made under other rules opens only with `any_rules`, and its values are then wrong.
    """

    def __init__(self, connection: sqlite3.Connection, name: str, any_rules: bool) -> None:
        self.name = name
        self.connection = connection
        self._header = b""
        self._stream: IO[bytes] | None = None  # It holds the lock.
        self._choices: LRUCache[int, dict[int, abridged.Choice]] = LRUCache(_CACHED_BUCKETS)
        try:
            self._first(f"PRAGMA cache_size = -{_CACHE_KB}")
            [(self.format,)] = self.query("PRAGMA user_version")
            self.about = self._read_about()
            self.fingerprint = self.about.fingerprint
            self.analyst = self.about.settings.get("analyst")
            self.is_proof = self.about.type == "proof"
            self.game = self._open_game()
            self._change_of_rules = change_of_rules(self.fingerprint, self.game)
            if not any_rules:
                self.require_same_rules()
        except InputError:
            self.close()
            raise

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], name: str | None = None, *, any_rules: bool = False
    ) -> Self:
        """The book stays as it is while it is open: whoever adds to it then writes a new file."""
        try:
            with ExitStack() as stack:
                file = Path(os.path.realpath(expanded(path)))
                stream = stack.enter_context(locks.for_reading(file))
                header = stream.read(_HEADER.size)
                _check_header(header, os.fstat(stream.fileno()).st_size, str(path))
                address = f"{file.as_uri()}?mode=ro&immutable=1"
                connection = sqlite3.connect(address, uri=True, check_same_thread=False)
                book = cls(connection, name or str(path), any_rules)
                book._header, book._stream = header, stream
                stack.pop_all()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise InputError(f"cannot read {path}: {error}") from None
        return book

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "the book", *, any_rules: bool = False) -> Self:
        _check_header(content[: _HEADER.size], len(content), name)
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        connection.deserialize(content)
        return cls(connection, name, any_rules)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()
        if self._stream:
            self._stream.close()

    def __del__(self) -> None:
        self.close()

    @property
    def is_large(self) -> bool:
        return self.about.positions >= schema.LARGE

    @property
    def has_index(self) -> bool:
        return self.about.digest is not None

    def checksum(self) -> str:
        """Of the file. With an index it is not read: SQLite's header counts every change."""
        if self.about.digest is None:
            return checksum_of(self.pieces())
        return checksum_of([self._header, self.about.digest.encode()])

    def pieces(self) -> Iterator[bytes]:
        """The file as it was opened, even if another has taken its name since."""
        assert self._stream, "the book is not in a file"
        return pieces_of(self._stream)

    def copy_to(self, path: Path) -> None:
        try:
            with path.open("wb") as file:
                file.writelines(self.pieces())
        except OSError as error:
            raise InputError(f"cannot copy {self.name} to {path}: {error.strerror}") from None

    def for_a_player(self) -> bytes:
        """A file that gives the same moves. A large book's is abridged."""
        if self.is_large:
            return self.copy((), is_abridged=True)
        self.require_sound_pages()
        return b"".join(self.pieces())

    def copy(self, rows: Iterable[Sequence[Any]], **changes: Any) -> bytes:
        """A file without an index, with these rows for its positions and a changed `About`."""
        no_index: dict[str, Any] = dict.fromkeys(("digest", "proved", "pricing", "added_by"))
        about = self.about._replace(**no_index | changes)
        roots = (text for (text,) in self.query("SELECT position FROM roots ORDER BY number"))
        with closing(sqlite3.connect(":memory:")) as database:
            if about.is_abridged:  # A large book's buckets would each take a page of 4 KB.
                database.execute("PRAGMA page_size = 32768")
            weights = None if about.is_abridged else self.weights()
            schema.write_tables(database, about, roots, weights, rows)
            if about.is_abridged:
                database.execute(schema.CHOICES)
                database.executemany(abridged.PUT_BUCKET, self._buckets())
                database.commit()
            return database.serialize()

    def require_same_rules(self) -> None:
        if problem := self.why_outdated():
            raise InputError(problem)

    def why_outdated(self) -> str | None:
        """Says so, with the remedy, if the game's code has changed since the book was made."""
        change = self._change_of_rules
        return change and f"{self.name} was made with {change}. {self.how_to_value_again()}"

    def how_to_value_again(self) -> str:
        path = shlex.quote(self.name) if os.path.isfile(self.name) else "BOOK"  # noqa: PTH113
        size = "" if self.about.type == "proof" else f" --positions {self.about.positions}"
        engine = " --engine ENGINE" if self.analyst else ""
        return f"`plyworks book extend {path}{size}{engine}` values its positions again"

    @property
    def proofs_hold(self) -> bool:
        """Whether it is known to be of today's rules. Those of our own games never change."""
        if self.fingerprint is None:
            return is_built_in(self.game.name)
        return self._change_of_rules is None

    def weights(self) -> bytes | None:
        """The file of trained weights that the book was built with."""
        if self.format < schema.TABLES["weights"]:
            return None
        (content,) = next(self.query("SELECT content FROM weights"), (None,))
        if not isinstance(content, bytes | None):
            raise self.damaged("its weights are unreadable")
        return content

    def require_sound_pages(self) -> None:
        """Quick, and enough for most of what disks and copies do to a file."""
        ((verdict,),) = self.query("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise self.damaged(verdict.splitlines()[-1].rstrip("."))

    def require_readable(self) -> None:
        """Reads every entry. Whether they are true is for `verify` to say."""
        self.require_sound_pages()
        if self.about.is_abridged:
            if not all(map(abridged.is_sound, self.query("SELECT * FROM choices"))):
                raise self.damaged("its index is unreadable")
            return
        deque(self.checked_entries(), maxlen=0)

    def checked_entries(self) -> Iterator[Entry]:
        """All the entries, and then an error if some are missing."""
        found = 0
        for entry in self.entries():
            found += 1
            yield entry
        if found != self.about.positions:
            raise self.damaged(f"it has {found:,} of its {self.about.positions:,} positions")

    def roots(self) -> list[Position]:
        rows = list(self.query("SELECT position FROM roots ORDER BY number"))
        try:
            roots = [self.game.parse_position(str(text)) for (text,) in rows]
        except InputError as error:
            raise self.damaged(f"one of its roots is wrong ({error})") from None
        if not roots:
            raise self.damaged("it has no roots")
        return roots

    def entry(self, key: int) -> Entry | None:
        row = self.row(key)
        return None if row is None else self.read_row(row)

    def entries(self) -> Iterator[Entry]:
        return map(self.read_row, self.query("SELECT * FROM positions ORDER BY key"))

    def row(self, key: int) -> tuple[Any, ...] | None:
        return self._first("SELECT * FROM positions WHERE key = ?", key)

    def read_row(self, row: Sequence[Any]) -> Entry:
        try:
            return schema.from_row(row)
        except ValueError as error:
            raise DamagedEntryError(
                f"{self.name} is damaged: the entry of {row[1]!r:.200} is unreadable ({error})"
            ) from None

    def query(self, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        try:
            cursor = self.connection.execute(sql, parameters)
            while rows := cursor.fetchmany(64):
                yield from rows
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self.damaged(str(error)) from None

    def _first(self, sql: str, *parameters: object) -> tuple[Any, ...] | None:
        try:
            row: tuple[Any, ...] | None = self.connection.execute(sql, parameters).fetchone()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self.damaged(str(error)) from None
        return row

    def _entry_of(self, text: str) -> Entry | None:
        if not self.about.is_abridged:
            return super()._entry_of(text)
        key = key_of(text)
        choice = self.choices(abridged.bucket_of(key)).get(key)
        try:
            return abridged.as_entry(text, choice) if choice else None
        except (TypeError, ValueError, OverflowError):
            raise self.damaged("its index is unreadable") from None

    def _buckets(self) -> Iterator[tuple[Any, ...]]:
        if self.has_index:
            return self.query("SELECT * FROM choices")
        return abridged.buckets(self.checked_entries())

    def choices(self, bucket: int) -> dict[int, abridged.Choice]:
        if bucket not in self._choices:
            row = self._first("SELECT * FROM choices WHERE bucket = ?", bucket)
            try:
                self._choices[bucket] = abridged.unpack(row) if row else {}
            except ValueError:
                raise self.damaged("its index is unreadable") from None
        return self._choices[bucket]

    def _line_after(self, found: Found, position: Position) -> Iterable[str]:
        """Follows the stored keys and best moves, which is quicker than reading entries."""
        if self.about.is_abridged or self.game.repeats:
            return super()._line_after(found, position)
        if found.best_index not in found.entry.links:
            return ()
        key, move = found.entry.children[found.best_index], found.best_move
        line = []
        while row := self._first(
            "SELECT best_move, moves, children FROM positions WHERE key = ?", key
        ):
            position = position.after(move)
            canonical = position.canonical()
            self.require_legal([row[0]], canonical.position)
            line.append(move := canonical.from_canonical(row[0]))
            try:
                (key,) = struct.unpack_from("<q", row[2], 8 * row[1].split().index(row[0]))
            except (AttributeError, TypeError, ValueError, struct.error):
                raise self.damaged(f"the entry of {position.text!r} is unreadable") from None
        return line

    def _read_about(self) -> About:
        # A view in a table's place could compute for ever.
        tables = {it for (it,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")}
        due = [table for table, since in schema.TABLES.items() if since <= max(self.format, 1)]
        stored = dict(self.query("SELECT name, value FROM book")) if "book" in tables else {}
        due += schema.INDEX_TABLES if "digest" in stored else ()
        due += ["choices"] if "is_abridged" in stored else ()
        if missing := [table for table in due if table not in tables]:
            raise self.damaged(f"it has no table {missing[0]!r}")
        if self.format < 2:
            stored["fingerprint"] = "null"
        try:
            about = About(**{it: json.loads(stored[it]) for it in About._fields if it in stored})
            if about.excerpt is not None:
                size, proved, leaves = about.excerpt
                leaves = [(int(key), int(move), effort) for key, move, effort in leaves]
                about = about._replace(excerpt=Excerpt(int(size), int(proved), leaves))
        except (TypeError, ValueError, OverflowError, RecursionError):
            raise self.damaged("its description is unreadable") from None
        texts = [about.game, about.rules or "", about.roster or "", about.engine]
        texts += [about.digest or "", about.source or ""]
        if not (
            all(isinstance(text, str) for text in texts)
            and (about.fingerprint is None or _FINGERPRINT.fullmatch(str(about.fingerprint)))
            and about.type in get_args(BookType)
            and isinstance(about.positions, int)
            and (about.digest is None or isinstance(about.proved, int))
            and isinstance(about.settings, dict)
            and isinstance(about.settings.get("analyst", ""), str)
        ):
            raise self.damaged("its description is unreadable")
        return about

    def _open_game(self) -> Game:
        try:
            return open_game(Variant(self.about.game, self.about.rules, self.about.roster))
        except InputError as error:
            raise InputError(f"{self.name} is a book that cannot be used here: {error}") from None

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.name} is damaged: {cause}. Fetch or copy it again")


def change_of_rules(fingerprint: str | None, game: Game) -> str | None:
    """In words, if values with this fingerprint were made under other rules than the game's."""
    if fingerprint is None:
        return None
    then = Fingerprint.parse(fingerprint)
    if then.rules == (rules := rules_fingerprint(game)):
        return None
    return difference(then, then._replace(rules=rules))


def _check_header(header: bytes, size: int, name: str) -> None:
    if size == 0:
        raise InputError(f"{name} is empty, and not a book")
    if not _MAGIC.startswith(header[: len(_MAGIC)]):
        raise InputError(f"{name} is not a book: `plyworks book build` makes one")
    if len(header) < _HEADER.size:
        raise InputError(f"{name} is truncated: it has only {size} bytes. Fetch or copy it again")
    page_size, pages, version, application = _HEADER.unpack(header)
    if application != schema.APPLICATION_ID:
        raise InputError(f"{name} is not a book, but the SQLite database of another program")
    if version > schema.FORMAT:
        raise InputError(
            f"{name} is a book in the newer format {version}, and this release reads up to "
            f"format {schema.FORMAT}: upgrade Plyworks"
        )
    whole = pages * (65_536 if page_size == 1 else page_size)
    if size < whole:
        raise InputError(
            f"{name} is truncated: it has {size:,} of its {whole:,} bytes. Fetch or copy it again"
        )
