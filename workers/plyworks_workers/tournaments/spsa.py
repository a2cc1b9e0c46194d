"""SPSA as Fishtest and OpenBench run it: the values that a pair tries, and the step that follows.

A pair's directions follow from its number, so its games can come back apart and in any order.
"""

import math
from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from plyworks_workers.players.settings import Player

# A tune's contestants. The last two fill the third seat.
PLUS, MINUS, TUNED, START, CURRENT, START_AGAIN = range(6)

# Spall's exponents, and the share of the pairs by which the gain's decay is put off.
_ALPHA, _GAMMA, _DELAY = 0.602, 0.101, 0.1

# Any nearer, and both sides of a whole parameter could be rounded to the same number.
LEAST_WHOLE_SHIFT = 0.5

_FAR_AWAY = 1_000_000_007  # Past any job's own openings, and no multiple of a list's length.


class Parameter(NamedTuple):
    name: str
    start: float
    min: float
    max: float
    is_whole: bool
    c_end: float  # How far each side of the last pair is from the current value.
    r_end: float  # The step for each game won in it, as a share of that.

    @property
    def is_held(self) -> bool:
        """Every side plays it at its start."""
        return self.c_end == 0

    def clipped(self, value: float) -> float:
        return min(max(value, self.min), self.max)

    def written(self, value: float) -> float:
        """To a millionth of its range or so."""
        if self.is_whole:
            return round(value)
        digits = 5 - math.floor(math.log10(self.max - self.min or 1))
        return self.clipped(float(round(value, digits)))


class Tuning(TypedDict):
    parameters: list[Parameter]
    pairs: int  # Any later ones are the closing match.


def opening_of(number: int, contestants: list[int]) -> int:
    """Two seatings that only swap the start with itself would be one game, so one moves away."""
    is_swapped = [it for it in contestants if it in (START, START_AGAIN)] == [START_AGAIN, START]
    return number + _FAR_AWAY * is_swapped


class Spsa:
    def __init__(self, tuning: Tuning, seed: int, whole: Collection[str] = ()) -> None:
        """`whole` has the options that the bot declares whole, whatever the tune's file says."""
        given, whole = (Parameter(*it) for it in tuning["parameters"]), set(whole)
        self.parameters = [it._replace(is_whole=True) if it.name in whole else it for it in given]
        columns = np.array([it[2:] for it in self.parameters], dtype=float).T.copy()
        self._min, self._max, self._is_whole, self._c_end, self._r_end = columns
        self.pairs = tuning["pairs"]
        self._seed = seed

    def trial(self, values: Sequence[float], pair: int, contestant: int) -> dict[str, float]:
        """What a contestant plays with, when the tune has come to these values."""
        if contestant in (START, START_AGAIN):
            return {it.name: it.written(it.start) for it in self.parameters}
        side = {PLUS: 1, MINUS: -1}.get(contestant, 0)
        rounding, tried = Random(f"rounding {self._seed} {pair}"), {}
        for it, value, shift in zip(
            self.parameters, values, self._shifts(pair).tolist(), strict=True
        ):
            if it.is_held:
                tried[it.name] = it.written(it.start)
                continue
            if it.is_whole and side:  # At an end of the range, clipping would join the sides.
                value = min(max(value, it.min + LEAST_WHOLE_SHIFT), it.max - LEAST_WHOLE_SHIFT)
            value += side * shift
            if it.is_whole and contestant != TUNED:  # At random, so that it is right on average.
                value = math.floor(value + rounding.random())
            tried[it.name] = it.written(it.clipped(value))
        return tried

    def stepped(self, values: Sequence[float], pair: int, lead: float) -> list[float]:
        """After games of this pair in which PLUS took so many points more than MINUS."""
        decay = ((1 + _DELAY) * self.pairs / (_DELAY * self.pairs + pair + 1)) ** _ALPHA
        gains = lead * decay * self._r_end * self._c_end**2
        steps = np.divide(gains, self._shifts(pair), out=np.zeros_like(gains), where=gains != 0)
        stepped: list[float] = np.clip(steps + values, self._min, self._max).tolist()
        return stepped

    def equipped(self, player: Player, tried: dict[str, float]) -> Player:
        texts = {name: str(value) for name, value in tried.items()}
        if player["kind"] == "engine":
            return player | {"options": player.get("options", {}) | texts}
        return player | {"trial": texts}

    def _shifts(self, pair: int) -> NDArray[np.float64]:
        """From the current values to those of PLUS in this pair. MINUS goes the other way."""
        count = len(self.parameters)
        bits = Random(f"directions {self._seed} {pair}").getrandbits(count)
        packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), np.uint8)
        is_up = np.unpackbits(packed, count=count, bitorder="little")
        sizes = self._c_end * (self.pairs / (pair + 1)) ** _GAMMA
        sizes = np.maximum(sizes, LEAST_WHOLE_SHIFT * self._is_whole)
        shifts: NDArray[np.float64] = np.where(is_up, sizes, -sizes)
        return shifts
