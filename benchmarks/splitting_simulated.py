"""A deep search on 8 and 64 simulated workers, by the real planner and real node counts.

So that one process can do all their work, the search is a small one on a slow clock: it takes one
worker a simulated minute, and the task budget is scaled down with the speed.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.harness import Figure, Options
from benchmarks.splitting import SEARCH
from plyworks.analysis.specification import DEFAULT_TASK_NODES
from tests.support.simulation import simulate

_DEPTH = 11
_SCALE = 10
_NODES_A_SECOND = 2e6 / _SCALE
_TARGETS = {8: 5, 64: 20}


def measure(options: Options) -> Iterator[Figure]:
    depth = options.size(_DEPTH, 4)
    search = SEARCH | {"depth": depth, "task_nodes": DEFAULT_TASK_NODES // _SCALE}
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        runs = {n: pool.submit(simulate, search, n, _NODES_A_SECOND) for n in (*_TARGETS, 1)}
    alone = runs[1].result()
    yield Figure(f"simulation: one worker, to depth {depth}", alone.seconds, "s")
    for workers, target in _TARGETS.items():
        ran = runs[workers].result()
        name = f"simulation: speed-up on {workers} workers"
        yield Figure(name, alone.seconds / ran.seconds, "×", at_least=target)
        yield Figure("  their nodes, over one worker's", ran.nodes / alone.nodes, "×")
