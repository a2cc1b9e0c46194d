"""The SPRT's error rates in simulation, against its α and β. The figures are seeded counts."""

import math
from collections.abc import Iterator, Sequence

from benchmarks.harness import Figure, Options
from plyworks.stats.likelihood import Model
from plyworks.stats.sprt import Sprt
from tests.support.sprt import NO_DRAWS, SOME_DRAWS, simulate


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
