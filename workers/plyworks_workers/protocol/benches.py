"""Where a job keeps the node count that each shipped bot's `bench` must give on every host."""

from typing import TypedDict

BENCH_PREFIX = "bench:"


class Bench(TypedDict):
    nodes: int
    host: str  # The first of the cluster's own hosts that ran it.


def bench_entry(player_name: str) -> str:
    """Its name in the job's input."""
    return BENCH_PREFIX + player_name
