"""One deep SpecDescent search, split across real workers and across simulated ones."""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.simulation import simulate

_SEARCH = {"game": "specdescent", "armies": "R2RN1/M3NS3", "fresh": True}
_DEPTH = 12


def measure(options: Options) -> Iterator[Figure]:
    search = _SEARCH | {"depth": options.size(_DEPTH, 4)}
    for backend in ("celery", "ray"):
        alone, paired = (_search(search, backend, workers) for workers in (1, 2))
        seconds = alone["wall_seconds"]
        yield Figure(f"{backend}: one worker, to depth {search['depth']}", seconds, "s")
        speed_up = seconds / paired["wall_seconds"]
        yield Figure(f"{backend}: speed-up on two workers", speed_up, "×", at_least=1.6)
    for workers, target in [(8, 5), (64, 20)]:
        ran = simulate(search, workers, alone["nodes"] / alone["cpu_seconds"])
        name = f"simulation: speed-up on {workers} workers"
        yield Figure(name, seconds / ran.seconds, "×", at_least=target)


def _search(search: dict[str, Any], backend: str, workers: int) -> dict[str, Any]:
    with cluster(backend, workers) as client:
        client.submit(search | {"kind": "analyse", "depth": 1, "all_moves": True}).result()
        return client.submit(search | {"kind": "analyse"}).result()
