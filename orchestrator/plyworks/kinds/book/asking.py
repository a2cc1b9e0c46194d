"""Probes a book in the cluster, and queues positions for a standing one."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from plyworks.books import probing
from plyworks.books.contents import position_key
from plyworks.inputs.lists import count_entries
from plyworks.inputs.matches import MatchReader
from plyworks.inputs.where import MATCH_HELP, Line, own_roster
from plyworks.jobs.specification import GameSpecification, Texts, option
from plyworks.kinds.book import keeping
from plyworks.kinds.book.specification import MAX_ROOTS
from plyworks.kinds.book.stored import ROOT_COUNT, StoredBook, Wish, why_outdated
from plyworks.records.notation import NOTATION_HELP, read_notation
from plyworks.records.reading import holds_records, recorded_openings
from plyworks.results import Queued
from plyworks.store.books import LONGEST_QUEUE, Shelf, Size, Verdict
from plyworks.store.errors import FullBookError, UnknownBookError
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Position
from plyworks_engine.api.match_position import round_of
from plyworks_engine.errors import InputError, placed
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.in_cluster import JobBook, Location, position_name
from plyworks_workers.books.lookup import name_variant
from plyworks_workers.protocol import records
from plyworks_workers.protocol.files import read_weights
from plyworks_workers.queue.task_store import RedisTaskStore


class _Place(GameSpecification):
    game: str | None = option("The game, which must be the book's.", group="Where")  # type: ignore[assignment]

    def line_in(self, book: JobBook, match: str | None = None) -> Line:
        where = self.where()._replace(game=self.game or book.game.name)
        if where.game.strip().lower() != book.game.name:
            book.require(where.open_game())
        try:
            start = probing.place_in(book, where._replace(moves=None), match)
        except InputError as error:
            if error.key[:1] not in (("position",), ("armies",)):
                raise
            message = f"{error.cause} ({book.name} is for {name_variant(book.game)})"
            raise error.reworded(message).at(*error.key) from None
        with placed("moves"):
            return Line.play(start, where.moves or "", across_rounds=True)


class Probing(_Place):
    match: str | None = option(MATCH_HELP[1], metavar=MATCH_HELP[0])
    notation: str | None = option(NOTATION_HELP[1], metavar=NOTATION_HELP[0])


class Queuing(_Place):
    positions: Texts | None = option(
        "A position, a move list or armies on each line.", file="lines", path_as="file"
    )


class _ProbedBook(JobBook):
    """Looks for transpositions only below the first entry, so a main line takes one read a ply."""

    _is_first = True

    def entry(self, key: int) -> Entry | None:
        entry = super().entry(key)
        # A proof's planner backs no values up.
        if entry and (self._is_first or self.is_proof):
            linked = () if self.is_proof else set(entry.links)
            others = {index: it for index, it in enumerate(entry.children) if index not in linked}
            found = self.entries_at(set(others.values()))
            for index, child in others.items():
                if below := found.get(child):
                    entry.link(index, below.value(), below)
        self._is_first = False
        return entry


def open_book(store: JobStore, job: JobRecord, version: int | None = None) -> JobBook:
    return JobBook(RedisTaskStore(store.redis), *_locate(store, job, version))


def _locate(store: JobStore, job: JobRecord, version: int | None) -> tuple[str, Location]:
    """Refuses a book whose values are wrong under today's rules."""
    settings = job.settings
    if settings.get("excerpt"):
        raise InputError(
            f"job {job.id} holds only a part of the book that it extends: use that book's file"
        )
    if problem := why_outdated(job.id, settings):
        raise InputError(problem)
    stored = StoredBook(store.redis, job.id, settings)
    return stored.name, {
        "job": job.id,
        "version": version,
        "variant": settings["variant"],
        "fingerprint": stored.fingerprint,
        "analyst": stored.analyst,
        "has_base": settings["base_positions"] > 0,
        "is_proof": settings["type"] == "proof",
    }


def probe(
    store: JobStore, job: JobRecord, fields: Mapping[str, Any]
) -> tuple[dict[str, Any], Position]:
    """What the book says, and the position of which it says that."""
    asked = Probing.check(fields)
    book = _ProbedBook(RedisTaskStore(store.redis), *_locate(store, job, None))
    reached = asked.line_in(book, asked.match).positions[-1]
    found = probing.probe(book, reached, read_notation(asked.notation))
    return found | own_roster(reached.game), reached


def queue(store: JobStore, job: JobRecord, fields: Mapping[str, Any]) -> Queued:
    if not job.name:
        raise InputError(
            f"job {job.id} is not a standing book, so it has no queue: `plyworks book keep` "
            "makes one"
        )
    asked = Queuing.check(fields)
    keeping.require_current(job)
    book, notes, shelf = open_book(store, job), list[str](), Shelf(store)
    revision, wishes = job.book_counts["revision"], dict[str, bytes]()
    wanted = list(_wanted(book, asked, notes))
    for seats in {position.seats for position, _ in wanted}:
        _require_seats(store, job, book, seats)
    for number, (position, before) in enumerate(wanted):
        key, parent = position_key(position), position_key(before) if before else None
        wish = Wish(revision, number, key, position.text, position.seat, parent)
        wishes.setdefault(position_name(key), records.pack(wish))
    roots = book.record(ROOT_COUNT) or job.settings["roots"]
    if roots + shelf.queued(job.id) + len(wishes) > MAX_ROOTS:
        raise InputError(f"the book {job.name!r} has reached the bound of {MAX_ROOTS:,} roots")
    verdict = shelf.queue(job, wishes)
    job = shelf.find(job.id)
    if verdict.word != "ok":
        raise _refusal(store, job, verdict)
    return {
        "added": verdict.new,
        "in_book": verdict.in_book,
        "book": keeping.describe(store, job),
        "input_notes": notes,
    }


def _wanted(
    book: JobBook, asked: Queuing, notes: list[str]
) -> Iterator[tuple[Position, Position | None]]:
    """Each position, with the one before it if that is known."""
    line = asked.line_in(book)
    if asked.positions is None:
        yield _end_of(line)
        return
    with placed("positions"):
        if holds_records(asked.positions):
            lines = recorded_openings(book.game, asked.positions, notes)
        else:
            _require_few(count_entries(asked.positions))
            lines = MatchReader(book.game, notes, line.positions[-1]).read(asked.positions)
        count = 0
        for count, (number, listed) in enumerate(islice(lines, LONGEST_QUEUE + 1), start=1):
            _require_few(count)
            with placed(line=number):
                yield _end_of(listed)
        if not count:
            raise InputError("there is no position in the list: no line holds a position or moves")


def _require_few(count: int) -> None:
    if count > LONGEST_QUEUE:
        raise InputError(f"a queue takes at most {LONGEST_QUEUE:,} positions: give fewer at a time")


def _end_of(line: Line) -> tuple[Position, Position | None]:
    *earlier, position = map(round_of, line.positions[-2:])
    if position.outcome is not None:
        raise InputError(f"the game is over in {position.text!r}, so it needs no book")
    return position, earlier[0] if earlier else None


def _require_seats(store: JobStore, job: JobRecord, book: JobBook, seats: int) -> None:
    """A position that no worker can value would fail the book for everybody."""
    if seats > 2 and book.analyst:
        raise InputError(f"{book.name} is made by an outside engine, which values only two seats")
    if digest := job.settings.get("weights"):
        read_weights(RedisTaskStore(store.redis), job.id, digest).require(book.game, seats)


def _refusal(store: JobStore, job: JobRecord, verdict: Verdict) -> InputError:
    name, size = job.name, Size.of(job)
    if verdict.word == "gone":
        return UnknownBookError(f"the book {name!r} has just been dropped", book=name)
    if verdict.word == "long":
        return InputError(
            f"the queue of the book {name!r} holds {verdict.waiting:,} positions, and takes at "
            f"most {LONGEST_QUEUE:,}: try again later"
        )
    taken = size.done + verdict.waiting
    bound = keeping.bound_in_words(store, job, taken + verdict.new)
    if (room := size.capacity - taken) > 0:
        message = f"the book {name!r} has room for {room:,} of these {verdict.new:,} under {bound}"
    else:
        message = (
            f"the book {name!r}{' with its queue' * bool(verdict.waiting)} has reached {bound}"
        )
    return FullBookError(message, book=name)
