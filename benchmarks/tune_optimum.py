"""A tune's distance from a known optimum, and how busy it keeps the workers."""

import time
from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Figure, Options, cluster
from plyworks import Client, Job
from tests.support.tunes import miss, tune

_NEAR = 0.1  # Of a range. Each value starts more than half of its range away.


def measure(options: Options) -> Iterator[Figure]:
    misses: list[float] = []
    for backend in ("celery", "ray"):
        with cluster(backend) as client:
            client.tune(tune(pairs=2)).result()
            busy = []
            for _ in range(options.size(5, 1)):
                job = client.tune(tune(pairs=options.size(1000, 10), seed=len(misses) + 1))
                busy.append(_busy_share(client, job))
                misses.append(miss(job.result()))
        yield Figure(f"{backend}: workers busy", 100 * sum(busy) / len(busy), "%", at_least=85)
    near = sum(it <= _NEAR for it in misses) / len(misses)
    yield Figure("seeds with all values within a tenth of the range", 100 * near, "%", at_least=90)
    yield Figure("the worst miss, of the range", 100 * max(misses), "%")


def _busy_share(client: Client, job: Job[Any]) -> float:
    """Of the workers that hold a task, sampled, since a bot's CPU time is not its worker's."""
    samples: list[bool] = []
    while next(job.watch())["state"] in ("queued", "running"):
        samples += [it["job"] == job.id for it in client.cluster()["workers"]]
        time.sleep(0.1)
    return sum(samples) / max(len(samples), 1)
