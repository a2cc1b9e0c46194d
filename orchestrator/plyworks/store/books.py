"""Standing books in Redis: their names, bounds and queues, and the versions that jobs play from."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple, Self

from plyworks.inputs.book_names import names_a_job, read_book_name
from plyworks.store.durability import await_disk
from plyworks.store.errors import UnknownBookError, UnknownJobError
from plyworks.store.jobs import JobRecord, JobStore, past_limit
from plyworks.store.scripts import store_scripts
from plyworks.store.settings import DEFAULT_OPEN_JOBS
from plyworks_engine.errors import InputError
from plyworks_workers.queue import keys

LONGEST_QUEUE = 10_000


def footprint(record: bytes) -> int:
    """About what Redis needs for a field of a hash, with its name. advance.lua counts alike."""
    return 96 + len(record) + len(record) // 8


class Size(NamedTuple):
    """A standing book's size and bounds, under the names of their fields in its job's hash."""

    done: int  # Its positions.
    max_positions: int
    bytes: int
    history_bytes: int  # For the earlier versions that other jobs play from.
    max_bytes: int

    @classmethod
    def of(cls, job: JobRecord) -> Self:
        return cls(job.done, *(job.book_counts[name] for name in cls._fields[1:]))

    @property
    def used_bytes(self) -> int:
        return self.bytes + self.history_bytes

    @property
    def capacity(self) -> int:
        """The most positions within both bounds, if the new ones are as large as the old."""
        free = max(self.max_bytes - self.used_bytes, 0)
        if not self.done:
            return self.max_positions if free else 0
        return min(self.max_positions, self.done + free * self.done // self.bytes)


class Verdict(NamedTuple):
    """What came of queueing. queue_positions.lua lists the words."""

    word: str
    new: int
    in_book: int
    waiting: int


class Shelf:
    def __init__(self, store: JobStore) -> None:
        self._store = store
        self._redis = store.redis
        self._scripts = store_scripts(store.redis)

    def names(self) -> list[str]:
        return sorted(name.decode() for name in self._redis.hkeys(keys.BOOKS))

    def named(self, name: str) -> JobRecord | None:
        job_id = self._redis.hget(keys.BOOKS, name)
        stored = job_id and self._redis.hgetall(keys.job(job_id.decode()))
        return JobRecord(job_id.decode(), stored) if job_id and stored else None

    def find(self, given: str) -> JobRecord:
        """The job of the book with this name or ID."""
        name = read_book_name(given)
        if not names_a_job(name):
            if job := self.named(name):
                return job
            raise unknown_book(name, self.names())
        try:
            job = self._store.read(name)
        except UnknownJobError as error:
            raise UnknownBookError(str(error), book=name) from None
        if job.kind != "book":
            raise InputError(f"job {job.id} is of kind {job.kind}, and has no book")
        return job

    def queued(self, job_id: str) -> int:
        return int(self._redis.hlen(keys.job(job_id, "queue")))

    def queue(self, job: JobRecord, positions: Mapping[str, bytes]) -> Verdict:
        limits = Size.of(job).capacity, LONGEST_QUEUE, DEFAULT_OPEN_JOBS
        pairs = (it for name, record in positions.items() for it in (name.encode(), record))
        word, *counts = self._scripts.run("queue_positions", job.id, *limits, *pairs)
        if word in (b"cluster", b"open_jobs", b"storage"):
            raise past_limit(job.owner, word.decode(), counts[0])
        if word == b"ok" and counts[0]:
            await_disk(self._redis)
        return Verdict(word.decode(), *counts)

    def bound(self, job: JobRecord, max_positions: int, max_bytes: int) -> None:
        limits = max_positions, max_bytes, DEFAULT_OPEN_JOBS
        if refused := self._scripts.run("bound_book", job.id, *limits):
            raise past_limit(job.owner, refused[0].decode(), refused[1])
        await_disk(self._redis)

    def pin(self, reader: str, job_id: str, version: int | None = None) -> int:
        """Keeps a version readable until the reader, from `JobStore.new_id`, is deleted."""
        wanted = [] if version is None else [version]
        pinned: int | None = self._scripts.run("pin_book", reader, job_id, *wanted)
        if pinned is None:
            raise UnknownBookError(f"the book of job {job_id} has been deleted", book=job_id)
        return pinned

    def readers(self, job_id: str, most: int) -> list[str]:
        return [it.decode() for it in self._redis.zrange(keys.job(job_id, "readers"), 0, most - 1)]


def has_its_books(store: JobStore, job: JobRecord) -> bool:
    """Whether the books that the job's players play from are all still there."""
    books = store.redis.smembers(keys.job(job.id, "books"))
    return all(store.redis.exists(keys.job(it.decode())) for it in books)


def unknown_book(name: str, known: Sequence[str] = ()) -> UnknownBookError:
    close = get_close_matches(name, known, n=1)
    hint = (
        f"did you mean {close[0]!r}?" if close else "`plyworks book list` lists the standing books"
    )
    return UnknownBookError(f"unknown book {name!r}: {hint}", book=name)


def why_frozen(name: str, change: str) -> str:
    return (
        f"the book {name!r} was made with {change}, so it takes no new values. To value it again: "
        f"`plyworks book fetch {name} --out {name}.book`, `plyworks book drop {name}`, and "
        f"`plyworks book keep {name} --from {name}.book`"
    )
