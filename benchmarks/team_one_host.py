"""Simulation: time to depth of 8 and of 64 workers on one host, with the real kernel in lockstep.

Time is counted in nodes, 2.4 million a second. Means are geometric, over 16 balanced SpecDescent
positions.
"""

import statistics
from collections.abc import Iterator
from itertools import islice

from benchmarks.harness import Figure, Options
from benchmarks.support.team_positions import Problem, middle_games
from plyworks_engine.values.findings import Limits
from tests.support.lockstep import simulate

_TARGETS = {8: 5, 64: 20}  # By workers.


def measure(options: Options) -> Iterator[Figure]:
    problems = list(islice(middle_games(options.size(2_000_000, 3_000)), options.size(16, 1)))
    ones = [_seconds(it, 1) for it in problems]
    yield Figure("one worker's time", statistics.geometric_mean(ones), "s")
    for cores, target in _TARGETS.items():
        ratios = [one / _seconds(it, cores) for one, it in zip(ones, problems, strict=True)]
        name = f"{cores} workers, from {min(ratios):.1f}× to {max(ratios):.1f}×"
        yield Figure(name, statistics.geometric_mean(ratios), "×", at_least=target)


def _seconds(problem: Problem, cores: int) -> float:
    run = simulate(problem.position, "score", Limits(problem.depth), cores=cores)
    return float(run.seconds)
