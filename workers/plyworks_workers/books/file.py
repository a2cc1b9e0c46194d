"""Reads a book file. It needs only the referee, so it never loads Numba."""

from __future__ import annotations

import json
import os
import re
import shlex
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from typing import Any, Self, get_args

from plyworks_engine.api.game import Game, Position, Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import is_built_in, open_game
from plyworks_engine.games.fingerprints import Fingerprint, difference, rules_fingerprint
from plyworks_workers.books import schema
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.lookup import Lookup
from plyworks_workers.books.schema import About, BookType, DamagedEntryError
from plyworks_workers.host.environment import expanded

_MAGIC = b"SQLite format 3\0"
# From the start of the file: the page size, the number of pages, user_version, application_id.
_HEADER = struct.Struct(">16xH10xI28xI4xI28x")
_FINGERPRINT = re.compile(r"[0-9a-f]+-[0-9a-f]+")


def is_book(first_bytes: bytes) -> bool:
    """Whether a file that begins so is meant as a book, and not as text."""
    return first_bytes.startswith(_MAGIC)


class Book(Lookup):
    """A book, open for reading by one thread at a time.

    One that was made under other rules opens only with `any_rules`, and its values are then wrong.
    """

    def __init__(self, connection: sqlite3.Connection, name: str, any_rules: bool) -> None:
        self.name = name
        self._connection = connection
        try:
            [(self.format,)] = self.query("PRAGMA user_version")
            self.about = self._read_about()
            self.fingerprint = self.about.fingerprint
            self.analyst = self.about.settings.get("analyst")
            self.game = self._open_game()
            if not any_rules:
                self.require_same_rules()
        except InputError:
            self.close()
            raise

    @classmethod
    def open(
        cls, path: str | os.PathLike[str], name: str | None = None, *, any_rules: bool = False
    ) -> Self:
        file = expanded(path)
        try:
            with file.open("rb") as stream:
                _check_header(stream.read(_HEADER.size), file.stat().st_size, str(path))
            # Books are replaced whole and never changed in place, so a reader needs no locks.
            address = f"{file.resolve().as_uri()}?mode=ro&immutable=1"
            connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise InputError(f"cannot read {path}: {error}") from None
        return cls(connection, name or str(path), any_rules)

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
        self._connection.close()

    def require(self, game: Game) -> None:
        """Refuses a book whose values would be wrong in this game."""
        if game.identity != self.game.identity:
            raise InputError(
                f"{self.name} is a book for {name_variant(self.game)}, and not for "
                f"{name_variant(game)}"
            )

    def require_same_rules(self) -> None:
        if problem := self.why_outdated():
            raise InputError(problem)

    def why_outdated(self) -> str | None:
        """Says so, with the remedy, if the game's code has changed since the book was made."""
        change = change_of_rules(self.fingerprint, self.game)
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
        return change_of_rules(self.fingerprint, self.game) is None

    def weights(self) -> bytes | None:
        """The file of trained weights that the book was built with."""
        if self.format < schema.TABLES["weights"]:
            return None
        (content,) = next(self.query("SELECT content FROM weights"), (None,))
        if not isinstance(content, bytes | None):
            raise self._damaged("its weights are unreadable")
        return content

    def require_sound_pages(self) -> None:
        """Quick, and enough for most of what disks and copies do to a file."""
        ((verdict,),) = self.query("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise self._damaged(verdict.splitlines()[-1].rstrip("."))

    def require_readable(self) -> None:
        """Reads every entry. Whether they are true is for `verify` to say."""
        self.require_sound_pages()
        found = sum(1 for _ in self.entries())
        if found != self.about.positions:
            raise self._damaged(f"it has {found:,} of its {self.about.positions:,} positions")

    def roots(self) -> list[Position]:
        """The positions that the book grew from, as they were given."""
        rows = list(self.query("SELECT position FROM roots ORDER BY number"))
        try:
            roots = [self.game.parse_position(str(text)) for (text,) in rows]
        except InputError as error:
            raise self._damaged(f"one of its roots is wrong ({error})") from None
        if not roots:
            raise self._damaged("it has no roots")
        return roots

    def default_start(self) -> Position:
        """Where moves are played from: the game's start, or in a game with none the first root."""
        try:
            return self.game.start()
        except InputError:
            return self.roots()[0]

    def entry(self, key: int) -> Entry | None:
        row = self.row(key)
        return None if row is None else self.read_row(row)

    def entries(self) -> Iterator[Entry]:
        return map(self.read_row, self.query("SELECT * FROM positions"))

    def row(self, key: int) -> tuple[Any, ...] | None:
        return next(self.query("SELECT * FROM positions WHERE key = ?", key), None)

    def read_row(self, row: Sequence[Any]) -> Entry:
        try:
            return schema.from_row(row)
        except ValueError as error:
            raise DamagedEntryError(
                f"{self.name} is damaged: the entry of {row[1]!r:.200} is unreadable ({error})"
            ) from None

    def query(self, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        try:
            cursor = self._connection.execute(sql, parameters)
            while rows := cursor.fetchmany(64):
                yield from rows
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._damaged(str(error)) from None

    def _read_about(self) -> About:
        # A view in a table's place could compute for ever.
        tables = {it for (it,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")}
        due = [table for table, since in schema.TABLES.items() if since <= max(self.format, 1)]
        if missing := [table for table in due if table not in tables]:
            raise self._damaged(f"it has no table {missing[0]!r}")
        stored = dict(self.query("SELECT name, value FROM book"))
        if self.format < 2:
            stored["fingerprint"] = "null"
        try:
            about = About(*(json.loads(stored[name]) for name in About._fields))
        except (KeyError, TypeError, ValueError, RecursionError):
            raise self._damaged("its description is unreadable") from None
        texts = (about.game, about.rules or "", about.roster or "", about.engine)
        if not (
            all(isinstance(text, str) for text in texts)
            and (about.fingerprint is None or _FINGERPRINT.fullmatch(str(about.fingerprint)))
            and about.type in get_args(BookType)
            and isinstance(about.positions, int)
            and isinstance(about.settings, dict)
            and isinstance(about.settings.get("analyst", ""), str)
        ):
            raise self._damaged("its description is unreadable")
        return about

    def _open_game(self) -> Game:
        try:
            return open_game(Variant(self.about.game, self.about.rules, self.about.roster))
        except InputError as error:
            raise InputError(f"{self.name} is a book that cannot be used here: {error}") from None

    def _damaged(self, cause: str) -> InputError:
        return InputError(f"{self.name} is damaged: {cause}. Fetch or copy it again")


def change_of_rules(fingerprint: str | None, game: Game) -> str | None:
    """In words, if values with this fingerprint were made under other rules than the game's."""
    if fingerprint is None:
        return None
    then = Fingerprint.parse(fingerprint)
    if then.rules == (rules := rules_fingerprint(game)):
        return None
    return difference(then, then._replace(rules=rules))


def name_variant(game: Game) -> str:
    if game.variant.rules is not None:
        return f"{game.name} under the {game.variant.rules} rules"
    roster: Any = game.describe().get("roster")
    return f"{game.name} with the roster {roster['name']!r} ({roster['hash']})"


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
