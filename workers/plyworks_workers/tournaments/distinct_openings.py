"""A sequence of openings in which no position comes twice while another can be found.

Each opening is drawn again until it differs from all before it, so the sequence can only be made
in order. Workers share what they have made through a cache. That saves work and changes nothing,
since every worker would make the same sequence by itself.
"""

import hashlib
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, NamedTuple, Protocol

from plyworks_engine.api.game import Position
from plyworks_workers.protocol import records
from plyworks_workers.protocol.store import TaskStore

_CHUNK = 16  # Openings in one entry of the cache.
_CHUNKS_A_CALL = 64
TRIES = 30  # So many repeats in a row show that openings of this length have nearly run out.
_RUN_OUT = -1


class Opening(NamedTuple):
    start: str
    moves: list[str]
    position: Position  # After the moves. It is never finished.


class Drawn(NamedTuple):
    start: str
    moves: str
    key: int  # The same for transpositions and mirror images.
    stage: int  # Where the later openings of its origin begin to look, or _RUN_OUT.


class Source(Protocol):
    """Random openings, which may repeat."""

    def origin(self, number: int) -> int:
        """The same for openings that are drawn from the same choices."""

    def random(self, number: int) -> Random: ...

    def draw(self, number: int, random: Random, extra_turns: int) -> tuple[Opening, bool]:
        """An opening, and whether a longer one might be found."""

    def positions(self, start: str, moves: Sequence[str]) -> list[Position]:
        """From the start to the end of the moves."""


class Cache:
    """Keeps drawn openings in the job's input, so that they last as long as the job."""

    def __init__(self, store: TaskStore, job_id: str) -> None:
        self._store, self._job_id = store, job_id

    def read(self, names: Sequence[str]) -> list[Any]:
        """None for those that are missing."""
        found = self._store.read(self._job_id, "input", names)
        return [one and records.unpack(one) for one in found]

    def write(self, chunks: Mapping[str, object]) -> None:
        entries = {name: records.pack(chunk) for name, chunk in chunks.items()}
        self._store.add_input(self._job_id, entries)


class DistinctOpenings:
    """The openings from number `first` on."""

    def __init__(self, source: Source, first: int, name: str, cache: Cache | None) -> None:
        self._source, self._first, self._cache = source, first, cache
        self._prefix = f"drawn:{name}:{first}:"
        self._chunks = 0  # Those that `_used` and `_stages` account for.
        self._used: set[int] = set()
        self._stages: dict[int, int] = {}
        self._ready: dict[int, Opening | Drawn] = {}

    def get(self, number: int, last: int) -> Opening:
        """The openings up to `last` are wanted next, so they are made in the same go."""
        if number not in self._ready:
            ends = (min(last, number + _CHUNK * _CHUNKS_A_CALL) - self._first) // _CHUNK + 1
            self._ready = self._fetch(range((number - self._first) // _CHUNK, ends))
        if isinstance(found := self._ready[number], Opening):
            return found
        moves = found.moves.split()
        return Opening(found.start, moves, self._source.positions(found.start, moves)[-1])

    def _fetch(self, wanted: range) -> dict[int, Opening | Drawn]:
        ready: dict[int, Opening | Drawn] = {}
        for chunk, found in zip(wanted, self._read(wanted), strict=True):
            if found is None:
                return ready | self._make(range(chunk, wanted.stop))
            ready |= dict(zip(self._numbers(chunk), found, strict=True))
        return ready

    def _make(self, wanted: range) -> dict[int, Opening | Drawn]:
        if self._chunks > wanted.start:
            self._chunks, self._used, self._stages = 0, set(), {}
        ready: dict[int, Opening | Drawn] = {}
        while self._chunks < wanted.stop:
            chunks = range(self._chunks, min(self._chunks + _CHUNKS_A_CALL, wanted.stop))
            made: dict[str, list[Drawn]] = {}
            for chunk, found in zip(chunks, self._read(chunks), strict=True):
                for place, number in enumerate(self._numbers(chunk)):
                    opening, drawn = (None, found[place]) if found else self._draw(number)
                    self._used.add(drawn.key)
                    if drawn.stage:
                        self._stages[self._source.origin(number)] = drawn.stage
                    if not found:
                        made.setdefault(f"{self._prefix}{chunk}", []).append(drawn)
                    if chunk in wanted:
                        ready[number] = opening or drawn
                self._chunks += 1
            if made and self._cache:
                self._cache.write(made)
        return ready

    def _draw(self, number: int) -> tuple[Opening, Drawn]:
        """Every second stage adds a random move for each seat, so the same seat chooses first.

        The odd stages avoid lines that go on from a used opening, whose game may have gone so.
        """
        random = self._source.random(number)
        stage = self._stages.get(self._source.origin(number), 0)
        while True:
            turns, can_grow = (stage + 1) // 2, False
            for _ in range(TRIES):
                opening, is_whole = self._source.draw(number, random, turns)
                key, can_grow = _key(opening.position), can_grow or is_whole
                if stage == _RUN_OUT or not (
                    key in self._used or (stage % 2 and self._goes_on_from_used(opening, turns))
                ):
                    return opening, Drawn(opening.start, " ".join(opening.moves), key, stage)
            stage = stage + 1 if can_grow or stage % 2 else _RUN_OUT

    def _goes_on_from_used(self, opening: Opening, turns: int) -> bool:
        seats = opening.position.seats
        passed = self._source.positions(opening.start, opening.moves[:-seats])
        return any(_key(it) in self._used for it in passed[::-seats][:turns])

    def _numbers(self, chunk: int) -> range:
        return range(self._first + chunk * _CHUNK, self._first + (chunk + 1) * _CHUNK)

    def _read(self, chunks: range) -> Sequence[list[Drawn] | None]:
        names = [f"{self._prefix}{it}" for it in chunks]
        found = self._cache.read(names) if self._cache else [None] * len(names)
        return [one and [Drawn(*it) for it in one] for one in found]


def _key(position: Position) -> int:
    text = str(position.canonical().position.repetition_key)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
