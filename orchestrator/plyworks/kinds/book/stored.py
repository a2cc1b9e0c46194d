"""A job's book as Redis holds it: its positions, its size, and the values of its roots.

What a job starts from is in its input, and what it has added or changed is in its output, under
the same names:

    p:KEY        a position: its entry, then whatever its planner keeps with it
    standing:N   for a chunk of roots, each one's values, nodes and drop-out costs, or None
    totals       the number of positions, and of proved ones
    roots:N      a chunk of roots: each one's key, text as it was given, and seat to move
    root_count   (output) their number, once a standing book's queue has added to them
    seeds:N      (input) a chunk of the positions that must be added before any other
    old:KEY      (input) an entry that is being valued again, and whose proved values still hold
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from plyworks.players.analysts import ANSWERED, fingerprint_in
from plyworks.store.books import why_frozen
from plyworks.store.ledger import Ledger
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import change_of_rules
from plyworks_workers.books.in_cluster import position_name as position_name
from plyworks_workers.books.in_cluster import read_records
from plyworks_workers.books.lookup import Lookup
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.task_store import RedisTaskStore

CHUNK = 64
ROOT_COUNT = "root_count"


class RootName(NamedTuple):
    key: int
    position: str
    seat: int


class Standing(NamedTuple):
    values: list[int]
    nodes: int
    costs: list[int]


class Wish(NamedTuple):
    """A position in a standing book's queue."""

    revision: int  # These two give its turn.
    number: int
    key: int
    position: str
    seat: int
    parent: int | None  # The position before it, if it was given by its moves.


class Totals(NamedTuple):
    positions: int
    proved: int


class Records(Protocol):
    """What a planner's graph reads, from Redis or from a file."""

    def positions(self, wanted: Iterable[int]) -> dict[int, Any]: ...
    def totals(self) -> Totals: ...
    def roots(self) -> list[RootName]: ...
    def standings(self) -> list[Standing | None]: ...


def old_name(key: int) -> str:
    return f"old:{key}"


def in_chunks(name: str, items: Sequence[object]) -> dict[str, bytes]:
    starts = range(0, len(items), CHUNK)
    return {f"{name}:{i // CHUNK}": records.pack(items[i : i + CHUNK]) for i in starts}


class StoredBook(Lookup):
    """Reads only what is asked for, so that no question's cost grows with the book."""

    def __init__(self, redis: Redis, job_id: str, settings: dict[str, Any]) -> None:
        self.name = (
            f"the book {settings['name']!r}" if "name" in settings else f"the book of job {job_id}"
        )
        self._redis = redis
        self._job_id = job_id
        self.analyst = settings["build"].get("analyst")
        self._settings = settings
        self._has_base: bool = settings["base_positions"] > 0
        self._seeds: tuple[int, list[Any]] = (-1, [])

    @property
    def fingerprint(self) -> str | None:  # type: ignore[override]
        """With an outside engine, it is known for certain once that has answered."""
        [answered] = self._read([ANSWERED], in_input=False) if self.analyst else [None]
        return fingerprint_in(self._settings, answered)

    @cached_property
    def _root_count(self) -> int:
        return int(self._read([ROOT_COUNT], in_input=False)[0] or self._settings["roots"])

    def positions(self, wanted: Iterable[int]) -> dict[int, Any]:
        """The records of those of the positions that are in the book."""
        asked = list(wanted)
        found = self._read([position_name(key) for key in asked], in_input=self._has_base)
        return {key: it for key, it in zip(asked, found, strict=True) if it is not None}

    def entry(self, key: int) -> Entry | None:
        """With the latest values of its children, which a planner may not have linked yet."""
        stored = self.positions([key]).get(key)
        if stored is None:
            return None
        entry = Entry.load(stored[0])
        children = self.positions(set(entry.children))
        for index, child in enumerate(entry.children):
            if child in children:
                below = Entry.load(children[child][0])
                entry.link(index, below.value(), below)
        return entry

    def entries(self) -> Iterator[Entry]:
        """All of them, a newer one after an older. What is added meanwhile may be missed."""
        for part in ("input", "output"):
            for _, record in self._redis.hscan_iter(keys.job(self._job_id, part), "p:*", 1_000):
                yield Entry.load(records.unpack(record)[0])

    def old_entries(self, wanted: Iterable[int]) -> dict[int, Entry]:
        found = self._read([old_name(key) for key in wanted])
        return {entry.key: entry for entry in map(Entry.load, filter(None, found))}

    def totals(self) -> Totals:
        return Totals(*self._read(["totals"])[0])

    def roots(self, at_most: int | None = None) -> list[RootName]:
        return [RootName(*it) for it in self._chunked("roots", at_most or self._root_count)]

    def standings(self) -> list[Standing | None]:
        return [it and Standing(*it) for it in self._chunked("standing", self._root_count)]

    def seed(self, number: int) -> Any:
        index, offset = divmod(number, CHUNK)
        if index != self._seeds[0]:
            self._seeds = index, self._read([f"seeds:{index}"])[0]
        return self._seeds[1][offset]

    def _chunked(self, name: str, count: int) -> list[Any]:
        names = [f"{name}:{start // CHUNK}" for start in range(0, count, CHUNK)]
        return [item for chunk in self._read(names) for item in chunk or ()][:count]

    def _read(self, names: list[str], in_input: bool = True) -> list[Any]:
        store = RedisTaskStore(self._redis)
        found = read_records(store, self._job_id, names, None, in_input)
        return [None if record is None else records.unpack(record) for record in found]


def why_outdated(job_id: str, settings: dict[str, Any]) -> str | None:
    """Returns a message if the game's code has changed since the job was submitted."""
    change = change_of_rules(settings.get("fingerprint"), open_game(Variant(*settings["variant"])))
    if change and "name" in settings:
        return why_frozen(settings["name"], change)
    return change and (
        f"The book of job {job_id} was made with {change}. Write it with `plyworks book fetch "
        f"{job_id} --out BOOK`, and `plyworks book extend BOOK` values its positions again"
    )


class Tally:
    def __init__(self, stored_book: Records) -> None:
        self.positions, self.proved = stored_book.totals()
        self.standings = stored_book.standings()
        self._changed_chunks: set[int] = set()

    def add_root(self) -> int:
        self.standings.append(None)
        return len(self.standings) - 1

    def set_standing(self, root: int, standing: Standing) -> None:
        self.standings[root] = standing
        self._changed_chunks.add(root // CHUNK)

    def save(self, ledger: Ledger) -> None:
        ledger.save_output("totals", Totals(self.positions, self.proved))
        for index in self._changed_chunks:
            chunk = self.standings[index * CHUNK : (index + 1) * CHUNK]
            ledger.save_output(f"standing:{index}", chunk)
        self._changed_chunks.clear()
