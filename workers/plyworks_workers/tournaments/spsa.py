"""SPSA as Fishtest and OpenBench run it: the values that a pair tries, and the step that follows.

A pair's directions follow from its number, so its games can come back apart and in any order.
"""

import math
from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple, TypedDict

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

    def clipped(self, value: float) -> float:
        return min(max(value, self.min), self.max)

    def written(self, value: float) -> float:
        """To a millionth of its range or so."""
        digits = 5 - math.floor(math.log10(self.max - self.min))
        return round(value) if self.is_whole else self.clipped(float(round(value, digits)))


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
        given = (Parameter(*it) for it in tuning["parameters"])
        self.parameters = [it._replace(is_whole=it.is_whole or it.name in whole) for it in given]
        self.pairs = tuning["pairs"]
        self._seed = seed

    def trial(self, values: Sequence[float], pair: int, contestant: int) -> dict[str, float]:
        """What a contestant plays with, when the tune has come to these values."""
        if contestant in (START, START_AGAIN):
            return {it.name: it.written(it.start) for it in self.parameters}
        side = {PLUS: 1, MINUS: -1}.get(contestant, 0)
        rounding, tried = Random(f"rounding {self._seed} {pair}"), {}
        for it, value, sign in zip(self.parameters, values, self._signs(pair), strict=True):
            if it.is_whole and side:  # At an end of the range, clipping would join the sides.
                value = min(max(value, it.min + LEAST_WHOLE_SHIFT), it.max - LEAST_WHOLE_SHIFT)
            value += side * sign * self._shift(it, pair)
            if it.is_whole and contestant != TUNED:  # At random, so that it is right on average.
                value = math.floor(value + rounding.random())
            tried[it.name] = it.written(it.clipped(value))
        return tried

    def stepped(self, values: Sequence[float], pair: int, lead: float) -> list[float]:
        """After games of this pair in which PLUS took so many points more than MINUS."""
        decay = ((1 + _DELAY) * self.pairs / (_DELAY * self.pairs + pair + 1)) ** _ALPHA
        return [
            it.clipped(value + lead * sign * decay * it.r_end * it.c_end**2 / self._shift(it, pair))
            for it, value, sign in zip(self.parameters, values, self._signs(pair), strict=True)
        ]

    def equipped(self, player: Player, tried: dict[str, float]) -> Player:
        texts = {name: str(value) for name, value in tried.items()}
        if player["kind"] == "engine":
            return player | {"options": player.get("options", {}) | texts}
        return player | {"trial": texts}

    def _shift(self, parameter: Parameter, pair: int) -> float:
        """How far each side of this pair is from the current value."""
        shift = parameter.c_end * float((self.pairs / (pair + 1)) ** _GAMMA)
        return max(shift, LEAST_WHOLE_SHIFT * parameter.is_whole)

    def _signs(self, pair: int) -> list[int]:
        bits = Random(f"directions {self._seed} {pair}").getrandbits(len(self.parameters))
        return [2 * (bits >> place & 1) - 1 for place in range(len(self.parameters))]
