"""One deep SpecDescent search, on one worker and on two."""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Figure, Options, cluster

SEARCH = {"game": "specdescent", "armies": "R2RN1/M3NS3", "fresh": True}
DEPTH = 14


def measure(options: Options) -> Iterator[Figure]:
    search = SEARCH | {"depth": options.size(DEPTH, 4)}
    for backend in ("celery", "ray"):
        alone, paired = (_search(search, backend, workers) for workers in (1, 2))
        seconds = alone["wall_seconds"]
        yield Figure(f"{backend}: one worker, to depth {search['depth']}", seconds, "s")
        speed_up = seconds / paired["wall_seconds"]
        yield Figure(f"{backend}: speed-up on two workers", speed_up, "×", at_least=1.6)
        yield Figure("  their nodes, over one worker's", paired["nodes"] / alone["nodes"], "×")


def _search(search: dict[str, Any], backend: str, workers: int) -> dict[str, Any]:
    with cluster(backend, workers) as client:
        client.submit(search | {"kind": "analyse", "depth": 1, "all_moves": True}).result()
        return client.submit(search | {"kind": "analyse"}).result()
