"""Time to depth in 32 balanced SpecDescent positions, on one Celery worker and on two.

Means are geometric. It needs two idle cores, for about five minutes.
"""

from collections.abc import Iterator

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.speed_ups import compare, times_to_depth


def measure(options: Options) -> Iterator[Figure]:
    with cluster("celery") as client:
        yield from compare("Celery", times_to_depth(client, options), 1.7)
