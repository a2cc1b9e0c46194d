"""The Python side of `search/random_openings.py`."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.api.game import LONGEST_GAME, Position
from plyworks_engine.compiler.code_cache import code_folder
from plyworks_engine.compiler.loading import load_kernel, load_parts
from plyworks_engine.search import entry_points, random_openings
from plyworks_engine.search.random_openings import LENGTH, MOVES, USED_SLOTS
from plyworks_engine.search.workspace import Workspace

Rows = NDArray[np.int64]  # Each opening's key and length, its moves, and at least one 0.

_FIRST_NUMBERS = 128  # Enough for nearly every opening.


def draws_openings(start: Position) -> bool:
    game = start.game
    return bool(game.kernel) and start.seats == 2 and load_kernel(game.name).kernel.draws_openings


class KernelOpenings:
    """Draws up to a million openings in order, and knows which positions they have used."""

    def __init__(self, start: Position, plies: int, tries: int) -> None:
        kernel, code = load_kernel(start.game.name)
        self.start = start
        self.version = code_folder(start.game.name).name  # Other code may have other keys.
        self._state = kernel.encode(start)
        load_parts(start.game.name, [type(self._state)], [None])
        self._code, self._workspace = code[type(self._state)], Workspace(1)
        self._used = np.zeros(USED_SLOTS, np.int64)
        self._width = MOVES + max(plies, LONGEST_GAME // 2) + 2 * start.seats + 1
        terms = self._terms = np.zeros(random_openings.TERMS_WORDS, np.int64)
        terms[random_openings.USED], terms[random_openings.PLIES] = self._used.ctypes.data, plies
        terms[random_openings.LONGEST], terms[random_openings.TRIES] = LONGEST_GAME // 2, tries

    @property
    def stage(self) -> int:
        return int(self._terms[random_openings.STAGE])

    def draw(self, seeds: Sequence[str]) -> Rows:
        """The next openings, each from a `Random` with its seed."""
        rows = np.empty((len(seeds), self._width), np.int64)
        numbers, done = _numbers(seeds, _FIRST_NUMBERS), 0
        while (done := done + self._draw(rows[done:], numbers[done:])) < len(seeds):
            count = 4 * _FIRST_NUMBERS
            while not self._draw(rows[done:], _numbers([seeds[done]], count)):
                count *= 4
            done += 1
        rows = rows[:, : MOVES + rows[:, LENGTH].max() + 1].copy()
        rows[np.arange(rows.shape[1]) >= MOVES + rows[:, [LENGTH]]] = 0
        return rows

    def note(self, rows: Rows, stage: int) -> None:
        """Takes over the next openings, and the stage after them, from whoever has drawn them."""
        self._step(entry_points.NOTE_OPENINGS, rows, len(rows))
        self._terms[random_openings.STAGE] = stage

    def _draw(self, rows: Rows, numbers: NDArray[np.int64]) -> int:
        self._terms[random_openings.NUMBERS] = numbers.ctypes.data
        self._terms[random_openings.NUMBER_COUNT] = numbers.shape[1]
        return self._step(entry_points.DRAW_OPENINGS, rows, len(numbers))

    def _step(self, step: int, rows: Rows, count: int) -> int:
        terms = self._terms
        terms[random_openings.ROWS], terms[random_openings.COUNT] = rows.ctypes.data, count
        terms[random_openings.ROW_WORDS] = rows.shape[1]
        return self._code[step](self._state, self._workspace.address, step, 0, terms.ctypes.data, 0)


def _numbers(seeds: Sequence[str], count: int) -> NDArray[np.int64]:
    """For each seed, the first outputs of its generator."""
    random, outputs = Random(0), []
    for seed in seeds:
        random.seed(seed)
        outputs.append(random.randbytes(4 * count))
    return np.frombuffer(b"".join(outputs), "<u4").astype(np.int64).reshape(-1, count)
