"""Simulation: time to depth of 8 hosts of 8 workers, in searches that take one worker 30 to 50 s.

The real kernel and exchanges run in lockstep. Time is counted in nodes, 2.4 million a second, with
1 ms between hosts. The batches then go through a real Redis, to 8 subscribers, to show what they
would cost it. Means are geometric. Each position takes one core some ten minutes.
"""

import statistics
from collections.abc import Iterator
from itertools import islice

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts
from benchmarks.support.team_positions import costing
from plyworks_engine.values.findings import Limits
from tests.support.lockstep import NODES_A_SECOND, simulate

_HOSTS = _CORES = 8
_POSITIONS = 3
_LEAST_SECONDS, _MOST_SECONDS = 30, 50


def measure(options: Options) -> Iterator[Figure]:
    rate = options.size(int(NODES_A_SECOND), 500)
    problems = costing(_LEAST_SECONDS * rate, _MOST_SECONDS * rate, seed=3)
    ratios, batches, seconds = [], list[bytes](), 0.0
    for problem, alone in islice(problems, options.size(_POSITIONS, 1)):
        run = simulate(problem.position, "score", Limits(problem.depth), _HOSTS, _CORES)
        for depth in sorted(alone)[-4:]:
            name = (
                f"  to depth {depth}, which takes one worker {alone[depth] / NODES_A_SECOND:.1f} s"
            )
            yield Figure(name, alone[depth] / run.depth_nodes[depth], "×")
        ratios.append(alone[max(alone)] / run.finding.nodes)
        batches += run.batches
        seconds += run.seconds
    name = f"{_HOSTS} × {_CORES} workers, mean of {len(ratios)}"
    yield Figure(name, statistics.geometric_mean(ratios), "×", at_least=16)

    each = seconds * _HOSTS * _CORES
    yield Figure("  batches sent a second, for each worker", len(batches) / each)
    yield Figure("  kB sent a second, for each worker", sum(map(len, batches)) / 1000 / each)
    yield Figure("  Redis's share of a core", 100 * _redis_seconds(batches) / seconds, "%")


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
