"""Games as a job stores them: compressed, in runs of consecutive indexes."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from plyworks_workers.protocol import records

LONGEST_RUN = 1000
INHERITED_PREFIX = "inherited:"
CHUNK = 100  # Inherited games in one entry of the input.


class StoredGame(NamedTuple):
    contestants: list[int]  # By seat.
    start: str
    moves: str  # With the opening's moves first.
    opening_plies: int
    scorers: int  # A bit for each seat that shares the game's point, with seat 1 lowest.
    reason: str
    extras: dict[str, Any]  # Scores, times, faults and the like, where they apply.


def pack_run(games: Sequence[StoredGame]) -> bytes:
    return zlib.compress(records.pack(games), level=3)


def unpack_run(run: bytes) -> list[StoredGame]:
    return list(map(StoredGame._make, records.unpack(zlib.decompress(run))))


def guest_host(guest: str) -> str:
    """The host of a guest's games. No machine can have such a name."""
    return f"guest:{guest}"


def scorers_of(winner: int | None, drawn_seats: Sequence[int]) -> int:
    return sum(1 << (seat - 1) for seat in ((winner,) if winner else drawn_seats))


def sixths(scorers: int, seat: int) -> int:
    """The seat's points, in sixths, so that sums of halves and thirds are exact."""
    return 6 // scorers.bit_count() if scorers >> (seat - 1) & 1 else 0


def inherited_inputs(games: Iterable[tuple[int, StoredGame]]) -> tuple[list[int], dict[str, bytes]]:
    """The numbers of the chunks that there are, and their entries. Give games in index order."""
    packed = {
        number: records.pack(pack_chunk(chunk))
        for number, chunk in groupby(games, lambda numbered: numbered[0] // CHUNK)
    }
    return list(packed), {f"{INHERITED_PREFIX}{number}": it for number, it in packed.items()}


class InheritedGames:
    """The games that a job takes over from the job that it extends, as part of its input.

    They pass through tasks like any others, so every tournament format counts them as usual.
    """

    def __init__(self, chunks: Iterable[int], read_input: Callable[[str], Any]) -> None:
        self._chunks = set(chunks)
        self._read_input = read_input
        self._chunk = lru_cache(maxsize=2)(self._read)

    def get(self, index: int) -> StoredGame | None:
        return self._chunk(index // CHUNK).get(index) if index // CHUNK in self._chunks else None

    def _read(self, number: int) -> dict[int, StoredGame]:
        return read_chunk(self._read_input(f"{INHERITED_PREFIX}{number}"))


def pack_chunk(games: Iterable[tuple[int, StoredGame]]) -> bytes:
    return zlib.compress(records.pack(list(games)), level=3)


def read_chunk(packed: bytes) -> dict[int, StoredGame]:
    return {index: StoredGame(*game) for index, game in records.unpack(zlib.decompress(packed))}
