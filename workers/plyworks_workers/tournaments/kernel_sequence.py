"""The sequence of `DistinctOpenings`, drawn by the game's kernel in a tenth of the time."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np

from plyworks_engine.kernel_openings import KernelOpenings, Rows
from plyworks_engine.search.random_openings import MOVES
from plyworks_workers.tournaments.distinct_openings import Cache

_CHUNK = 250  # Openings in one entry of the cache.
_CHUNKS_A_CALL = 4  # Few, so that a worker which needs them too seldom draws them again.


class KernelSequence:
    """The openings from number `first` on."""

    def __init__(
        self, drawer: KernelOpenings, seed: Callable[[int], str], first: int, cache: Cache | None
    ) -> None:
        self._drawer, self._seed, self._first, self._cache = drawer, seed, first, cache
        self._chunks: list[Rows] = []

    def get(self, numbers: Sequence[int]) -> Rows:
        """For each of these openings, the kernel's moves and then at least one 0."""
        chunks, places = np.divmod(np.subtract(numbers, self._first), _CHUNK)
        wanted = np.unique(chunks).tolist()
        while len(self._chunks) <= wanted[-1]:
            self._extend(min(len(self._chunks) + _CHUNKS_A_CALL, wanted[-1] + 1))
        lines = np.zeros((len(numbers), max(self._chunks[it].shape[1] for it in wanted)), np.int64)
        for chunk in wanted:
            moves, is_in_it = self._chunks[chunk], chunks == chunk
            lines[is_in_it, : moves.shape[1]] = moves[places[is_in_it]]
        return lines

    def _extend(self, end: int) -> None:
        firsts = [self._first + it * _CHUNK for it in range(len(self._chunks), end)]
        names = [f"drawn by {self._drawer.version}:{it}" for it in firsts]
        cached = self._cache.read(names) if self._cache else [None] * len(names)
        made = {}
        for first, name, found in zip(firsts, names, cached, strict=True):
            if found:
                packed, stage = found
                columns = np.frombuffer(zlib.decompress(packed), "<i8").reshape(-1, _CHUNK)
                rows = columns.T.astype(np.int64, order="C")
                self._drawer.note(rows, stage)
            else:
                rows = self._drawer.draw(list(map(self._seed, range(first, first + _CHUNK))))
                made[name] = zlib.compress(rows.T.astype("<i8").tobytes(), 1), self._drawer.stage
            self._chunks.append(rows[:, MOVES:].astype(np.int32))
        if made and self._cache:
            self._cache.write(made)
