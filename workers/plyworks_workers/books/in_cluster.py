"""Reads a book where it lies in the cluster, as it is now or as it was at a pinned version.

While a job plays from a book, the book's "history" keeps every record that is overwritten. Under a
record's name it lists the versions at which the record was still another, and "NAME@VERSION" holds
that other one, if there was any.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, takewhile
from typing import Any, TypedDict

from cachetools import LRUCache

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.games import open_game
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.lookup import RootedLookup
from plyworks_workers.protocol import records
from plyworks_workers.protocol.store import TaskStore

# Starts a player's `book` if that is in the cluster. The job's input of this name says where.
PINNED = "book:"

_CACHE_BYTES = 32 * 2**20

# By the job that plays, and its book. An empty record stands for a position that the book lacks.
_cache: LRUCache[tuple[str, str, int], bytes] = LRUCache(_CACHE_BYTES, lambda it: 300 + len(it))
_cache_lock = threading.Lock()


def position_name(key: int) -> str:
    return f"p:{key}"


def read_records(
    store: TaskStore, job_id: str, names: Sequence[str], version: int | None, in_input: bool
) -> list[bytes | None]:
    """Each record from the job's output, or else from its input."""
    found = dict(zip(names, store.read(job_id, "output", names), strict=True))
    if version is not None:
        # Only now: a record that is overwritten between the two reads is then in the history.
        present = [name for name, record in found.items() if record]
        older = {}
        for name, versions in zip(present, store.read(job_id, "history", present), strict=True):
            if later := [it for it in map(int, (versions or b"").split()) if it >= version]:
                older[name] = f"{name}@{later[0]}"
        found |= zip(older, store.read(job_id, "history", list(older.values())), strict=True)
    if in_input:
        missing = [name for name, record in found.items() if not record]
        found |= zip(missing, store.read(job_id, "input", missing), strict=True)
    return [found[name] for name in names]


class Location(TypedDict):
    """Which book, and what its records do not say of it."""

    job: str
    version: int | None  # A pinned one, or None for the book as it is at each read.
    variant: Variant
    fingerprint: str | None
    analyst: str | None
    has_base: bool  # Whether the job's input holds positions too.
    is_proof: bool


class JobBook(RootedLookup):
    """Its values are as its planner has backed them up, which may be without a transposition."""

    def __init__(self, store: TaskStore, name: str, location: Location) -> None:
        self.name = name
        self.location = location
        self.game = open_game(Variant(*location["variant"]))
        self.fingerprint = location["fingerprint"]
        self.analyst = location["analyst"]
        self.is_proof = location["is_proof"]
        self._store = store

    def entry(self, key: int) -> Entry | None:
        return self.entries_at([key]).get(key)

    def entries_at(self, keys: Iterable[int]) -> dict[int, Entry]:
        asked = list(keys)
        found = zip(asked, self._positions(asked), strict=True)
        return {key: Entry.load(records.unpack(record)[0]) for key, record in found if record}

    def roots(self) -> list[Position]:
        return list(self._roots())

    def default_start(self) -> Position:
        try:
            return self.game.start()
        except InputError:
            return next(self._roots())

    def record(self, name: str) -> Any:
        [record] = self._read([name], in_input=True)
        return record and records.unpack(record)

    def _roots(self) -> Iterator[Position]:
        for chunk in takewhile(bool, (self.record(f"roots:{it}") for it in count())):
            yield from (self.game.parse_position(text) for _, text, _ in chunk)

    def _positions(self, keys: list[int]) -> list[bytes | None]:
        return self._read(list(map(position_name, keys)), self.location["has_base"])

    def _read(self, names: list[str], in_input: bool) -> list[bytes | None]:
        job, version = self.location["job"], self.location["version"]
        return read_records(self._store, job, names, version, in_input)


class PinnedBook(JobBook):
    """A player's book. It stays the same for all the games of its job, so it can be cached."""

    def __init__(self, store: TaskStore, job_id: str, input_name: str) -> None:
        [record] = store.read(job_id, "input", [input_name])
        name = f"the book {input_name.removeprefix(PINNED)!r}"
        location = record and records.unpack(record)
        if not location or store.presence([location["job"]]) == ["deleted"]:
            raise PlyworksError(f"{name}, which job {job_id} plays from, has been deleted")
        super().__init__(store, name, location)
        self._reader = job_id

    def _positions(self, keys: list[int]) -> list[bytes | None]:
        owner = self._reader, self.location["job"]
        with _cache_lock:
            found = {key: _cache.get((*owner, key)) for key in keys}
        if unread := [key for key, record in found.items() if record is None]:
            found |= zip(unread, super()._positions(unread), strict=True)
            with _cache_lock:
                _cache.update({(*owner, key): found[key] or b"" for key in unread})
        return [found[key] for key in keys]
