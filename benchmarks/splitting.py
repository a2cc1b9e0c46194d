"""One deep SpecDescent search, split across real workers and across simulated ones."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.simulation import simulate

_SEARCH = {"game": "specdescent", "armies": "R2RN1/M3NS3", "fresh": True}
_DEPTH = 14


def measure(options: Options) -> Iterator[Figure]:
    search = _SEARCH | {"depth": options.size(_DEPTH, 4)}
    for backend in ("celery", "ray"):
        alone, paired = (_search(search, backend, workers) for workers in (1, 2))
        seconds = alone["wall_seconds"]
        yield Figure(f"{backend}: one worker, to depth {search['depth']}", seconds, "s")
        speed_up = seconds / paired["wall_seconds"]
        yield Figure(f"{backend}: speed-up on two workers", speed_up, "×", at_least=1.6)
        yield Figure("  their nodes, over one worker's", paired["nodes"] / alone["nodes"], "×")
    speed, targets = alone["nodes"] / alone["cpu_seconds"], {8: 5, 64: 20}
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        runs = {workers: pool.submit(simulate, search, workers, speed) for workers in targets}
        for workers, run in runs.items():
            name = f"simulation: speed-up on {workers} workers"
            yield Figure(name, seconds / run.result().seconds, "×", at_least=targets[workers])
            yield Figure("  its nodes, over one worker's", run.result().nodes / alone["nodes"], "×")


def _search(search: dict[str, Any], backend: str, workers: int) -> dict[str, Any]:
    with cluster(backend, workers) as client:
        client.submit(search | {"kind": "analyse", "depth": 1, "all_moves": True}).result()
        return client.submit(search | {"kind": "analyse"}).result()
