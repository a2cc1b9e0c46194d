"""The searches of `team_depth`, on Ray."""

from collections.abc import Iterator

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.speed_ups import compare, times_to_depth


def measure(options: Options) -> Iterator[Figure]:
    with cluster("ray") as client:
        yield from compare("Ray", times_to_depth(client, options), 1.7)
