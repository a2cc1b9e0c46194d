"""Simulation: time to depth of large teams, with the real kernel and exchanges in lockstep.

Time is counted in nodes, 2.4 million a second, with 1 ms between hosts. Means are geometric, over
16 balanced SpecDescent positions. The batches of the team of 8 hosts then go through a real Redis,
to 8 subscribers, to show what they would cost it.
"""

import statistics
from collections.abc import Iterator
from itertools import islice

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts
from benchmarks.support.team_positions import Problem, middle_games
from plyworks_engine.values.findings import Limits
from tests.support.lockstep import Run, simulate

_TARGETS = {(1, 8): 5, (1, 64): 20, (8, 8): 12}  # By hosts, and workers on each.
_HOSTS = _CORES = 8


def measure(options: Options) -> Iterator[Figure]:
    problems = list(islice(middle_games(options.size(2_000_000, 3_000)), options.size(16, 1)))
    ones = [_run(it, 1, 1) for it in problems]
    yield Figure("one worker's time", statistics.geometric_mean(it.seconds for it in ones), "s")
    for (hosts, cores), target in _TARGETS.items():
        runs = [_run(it, hosts, cores) for it in problems]
        ratios = [one.seconds / run.seconds for one, run in zip(ones, runs, strict=True)]
        name = f"{hosts} × {cores} workers, from {min(ratios):.1f}× to {max(ratios):.1f}×"
        yield Figure(name, statistics.geometric_mean(ratios), "×", at_least=target)

    batches, seconds = [it for run in runs for it in run.batches], sum(it.seconds for it in runs)
    each = seconds * _HOSTS * _CORES
    yield Figure("  batches sent a second, for each worker", len(batches) / each)
    yield Figure("  kB sent a second, for each worker", sum(map(len, batches)) / 1000 / each)
    yield Figure("  Redis's share of a core", 100 * _redis_seconds(batches) / seconds, "%")


def _run(problem: Problem, hosts: int, cores: int) -> Run:
    return simulate(problem.position, "score", Limits(problem.depth), hosts, cores)


def _redis_seconds(batches: list[bytes]) -> float:
    with cluster(workers=1) as client:
        connection = parts.redis_address(client).connect()
        hosts = [connection.pubsub() for _ in range(_HOSTS)]
        for host in hosts:
            host.subscribe("batches")
            host.get_message(timeout=60)
        before = connection.info("cpu")
        for batch in batches:
            connection.publish("batches", batch)
            for host in hosts:
                host.get_message(timeout=60)
        after = connection.info("cpu")
    return float(sum(after[it] - before[it] for it in ("used_cpu_sys", "used_cpu_user")))
