"""Games as Redis holds them: in compressed runs of consecutive indexes."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from plyworks_workers.queue import records

LONGEST_RUN = 1000


class StoredGame(NamedTuple):
    contestants: list[int]  # By seat.
    start: str
    moves: str  # With the opening's moves first.
    opening_plies: int
    scorers: int  # A bit for each seat that shares the game's point, with seat 1 lowest.
    reason: str
    extras: dict[str, Any]  # Those of `recording.py` that apply.


def pack_run(games: Sequence[StoredGame]) -> bytes:
    return zlib.compress(records.pack(games), level=3)


def unpack_run(run: bytes) -> list[StoredGame]:
    return [StoredGame(*game) for game in records.unpack(zlib.decompress(run))]


def sixths(scorers: int, seat: int) -> int:
    """The seat's points, in sixths, so that sums of halves and thirds are exact."""
    return 6 // scorers.bit_count() if scorers >> (seat - 1) & 1 else 0
