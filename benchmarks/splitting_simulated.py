"""The same deep search on 8 and 64 simulated workers, by the real planner and real node counts."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.harness import Figure, Options
from benchmarks.splitting import DEPTH, SEARCH
from benchmarks.support.simulation import simulate

_NODES_A_SECOND = 2e6
_TARGETS = {8: 5, 64: 20}


def measure(options: Options) -> Iterator[Figure]:
    search = SEARCH | {"depth": options.size(DEPTH, 4)}
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        runs = {n: pool.submit(simulate, search, n, _NODES_A_SECOND) for n in (*_TARGETS, 1)}
    alone = runs[1].result()
    for workers, target in _TARGETS.items():
        ran = runs[workers].result()
        name = f"simulation: speed-up on {workers} workers"
        yield Figure(name, alone.seconds / ran.seconds, "×", at_least=target)
        yield Figure("  their nodes, over one worker's", ran.nodes / alone.nodes, "×")
