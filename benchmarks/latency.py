"""How soon a trivial job comes back, how soon a command starts, and a worker's memory."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterator

from benchmarks.harness import PLYWORKS, Figure, Options, cluster
from benchmarks.support import parts
from benchmarks.support.empty_celery import empty_task
from plyworks import Client


def measure(options: Options) -> Iterator[Figure]:
    for backend in ("celery", "ray"):
        with cluster(backend) as client:
            yield from _round_trips(client, backend, options.size(200, 5))
            yield _worker_memory(client, backend, options.size(8, 1))
    helping = _median_seconds(
        lambda: subprocess.run([*PLYWORKS, "--help"], capture_output=True, check=True), 5
    )
    yield Figure("plyworks --help", helping * 1000, "ms")


def _round_trips(client: Client, backend: str, repeats: int) -> Iterator[Figure]:
    with empty_task(parts.redis_address(client)) as send:
        empty = _median_seconds(send, repeats)
    job = _median_seconds(lambda: client.analyse("kamisado", depth=1).result(), repeats)
    yield Figure(f"{backend}: a trivial job, from submission to result", job * 1000, "ms")
    yield Figure(f"{backend}: that, over an empty Celery task", job / empty, "×", at_most=20)


def _worker_memory(client: Client, backend: str, seconds: int) -> Figure:
    """After searches of both games that are long enough to grow the table to its full size."""
    for game, armies in [("kamisado", None), ("specdescent", "R2RN1/M3NS3")]:
        client.analyse(game, armies=armies, time=seconds).result()
    largest = max(map(parts.megabytes, parts.workers(client)))
    return Figure(f"{backend}: a worker's resident memory", largest, "MB", at_most=400)


def _median_seconds(action: Callable[[], object], repeats: int) -> float:
    durations = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        action()
        durations.append(time.perf_counter() - started)
    return statistics.median(durations[1:])
