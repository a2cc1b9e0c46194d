"""The SPRT's error rates in simulation, against its α and β. The figures are seeded counts."""

import math
from collections.abc import Iterator, Sequence
from random import Random

from scipy.optimize import brentq

from benchmarks.harness import Figure, Options
from plyworks.tournaments.stats.likelihood import Model
from plyworks.tournaments.stats.pairs import SCORES
from plyworks.tournaments.stats.scale import expected_score
from plyworks.tournaments.stats.sprt import Sprt

# How pairs end between equal players.
NO_DRAWS = (0.15, 0, 0.7, 0, 0.15)
SOME_DRAWS = (0.08, 0.22, 0.4, 0.22, 0.08)


def measure(options: Options) -> Iterator[Figure]:
    cases: list[tuple[str, Sequence[float], Model, float, float, float, int]] = [
        ("no draws", NO_DRAWS, "logistic", 30, 0.05, 0.05, 1000),
        ("some draws", SOME_DRAWS, "logistic", 30, 0.02, 0.10, 1000),
        ("some draws", SOME_DRAWS, "normalized", 100, 0.05, 0.05, 300),
    ]
    for name, shape, model, elo1, alpha, beta, runs in cases:
        runs = options.size(runs, 4)
        for truth, wrong, rate in ((0, "H1", alpha), (elo1, "H0", beta)):
            tests = simulate(shape, truth, runs, Sprt(0, elo1, alpha, beta, model, 10**6))
            share = sum(test.verdict == wrong for test in tests) / runs
            case = f"{model} 0 to {elo1}, {name}, truth {truth}"
            # Three standard errors of the simulation itself.
            limit = rate + 3 * math.sqrt(rate * (1 - rate) / runs)
            yield Figure(
                f"{case}: wrong (set to {rate:.0%})", 100 * share, "%", at_most=100 * limit
            )
            yield Figure(f"{case}: mean length", sum(it.pairs for it in tests) / runs, "pairs")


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
