"""Temporary storage on disk, so that work on a whole book needs little memory."""

import sqlite3
import weakref
from collections.abc import Iterator, MutableMapping
from typing import Any, TypeVar

import msgpack

from plyworks_engine.errors import PlyworksError
from plyworks_workers.books.entry import Entry

_Value = TypeVar("_Value")


class Scratch:
    """An SQLite database that vanishes with this object. A small one never reaches the disk."""

    def __init__(self, tables: str) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.executescript(f"PRAGMA journal_mode = OFF; {tables}")

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        try:
            return self._database.execute(sql, parameters)
        except sqlite3.OperationalError as error:
            raise PlyworksError(
                f"cannot keep temporary data ({error}): make room, or set TMPDIR to a larger disk"
            ) from None


class DiskMap(MutableMapping[int, _Value]):
    """Its values are what msgpack can hold, and its keys come in ascending order."""

    def __init__(self) -> None:
        self._scratch = Scratch("CREATE TABLE map (key INTEGER PRIMARY KEY, value BLOB)")

    def __getitem__(self, key: int) -> _Value:
        row = self._scratch.run("SELECT value FROM map WHERE key = ?", key).fetchone()
        if row is None:
            raise KeyError(key)
        return self._load(msgpack.unpackb(row[0]))

    def __setitem__(self, key: int, value: _Value) -> None:
        self._scratch.run("REPLACE INTO map VALUES (?, ?)", key, msgpack.packb(self._dump(value)))

    def __delitem__(self, key: int) -> None:
        self._scratch.run("DELETE FROM map WHERE key = ?", key)

    def __iter__(self) -> Iterator[int]:
        for (key,) in self._scratch.run("SELECT key FROM map ORDER BY key"):
            yield key

    def __len__(self) -> int:
        return int(self._scratch.run("SELECT count(*) FROM map").fetchone()[0])

    def _dump(self, value: _Value) -> Any:
        return value

    def _load(self, stored: Any) -> _Value:
        value: _Value = stored
        return value


class DiskEntries(DiskMap[Entry]):
    """An entry that is changed must be stored again."""

    def _dump(self, value: Entry) -> Any:
        return value.dump()

    def _load(self, stored: Any) -> Entry:
        return Entry.load(stored)
