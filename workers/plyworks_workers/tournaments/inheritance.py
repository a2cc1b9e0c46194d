"""The games that a job takes over from the one that it extends, as part of its input.

They pass through tasks like any others, so that every format counts them as it would have.
"""

import zlib
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby
from typing import Any

from plyworks_workers.queue import records
from plyworks_workers.tournaments.stored import StoredGame

PREFIX = "inherited:"

_CHUNK = 100


def inherited_inputs(games: Iterable[tuple[int, StoredGame]]) -> tuple[list[int], dict[str, bytes]]:
    """The numbers of the chunks that there are, and their entries. Give games in index order."""
    packed = {
        number: records.pack(zlib.compress(records.pack(list(chunk)), level=3))
        for number, chunk in groupby(games, lambda numbered: numbered[0] // _CHUNK)
    }
    return list(packed), {f"{PREFIX}{number}": it for number, it in packed.items()}


class Inheritance:
    def __init__(self, chunks: Iterable[int], read_input: Callable[[str], Any]) -> None:
        self._chunks = set(chunks)
        self._read_input = read_input
        self._chunk = lru_cache(maxsize=2)(self._read)

    def get(self, index: int) -> StoredGame | None:
        return self._chunk(index // _CHUNK).get(index) if index // _CHUNK in self._chunks else None

    def _read(self, number: int) -> dict[int, StoredGame]:
        games = records.unpack(zlib.decompress(self._read_input(f"{PREFIX}{number}")))
        return {index: StoredGame(*game) for index, game in games}
