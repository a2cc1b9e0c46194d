"""SPRTs on simulated pairs, between players whose true difference is known."""

import math
from collections.abc import Sequence
from random import Random

from scipy.optimize import brentq

from plyworks.stats.likelihood import Model
from plyworks.stats.pairs import SCORES, expected_score
from plyworks.stats.sprt import Sprt

# How pairs end between equal players.
NO_DRAWS = (0.15, 0, 0.7, 0, 0.15)
SOME_DRAWS = (0.08, 0.22, 0.4, 0.22, 0.08)


def simulate(shape: Sequence[float], elo: float, runs: int, like: Sprt) -> list[Sprt]:
    """Tests with the settings of `like`, on a player that is truly `elo` stronger."""
    random, weights = Random(1), _tilted(shape, elo, like.model)
    tests = [
        Sprt(like.elo0, like.elo1, like.alpha, like.beta, like.model, like.cap) for _ in range(runs)
    ]
    for test in tests:
        while not test.verdict:
            test.add(random.choices(range(5), weights)[0])
    return tests


def _tilted(shape: Sequence[float], elo: float, model: Model) -> list[float]:
    def weights(tilt: float) -> list[float]:
        raw = [share * math.exp(tilt * x) for share, x in zip(shape, SCORES, strict=True)]
        return [it / sum(raw) for it in raw]

    def excess(tilt: float) -> float:
        terms = list(zip(weights(tilt), SCORES, strict=True))
        mean = sum(share * x for share, x in terms)
        if model == "logistic":
            return mean - expected_score(elo)
        sigma = math.sqrt(sum(share * (x - mean) ** 2 for share, x in terms))
        return (mean - 0.5) / sigma - math.sqrt(2) * elo * math.log(10) / 800

    return weights(brentq(excess, -10, 10))
