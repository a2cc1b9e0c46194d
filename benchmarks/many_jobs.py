"""Whether anything grows with the number of jobs that a cluster has run, under `keep_jobs`.

Each reading is of the whole local cluster, once retention has caught up. The first follows a fifth
of the jobs.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts
from plyworks import Client

_KEPT = 100
_AT_ONCE = 20


def measure(options: Options) -> Iterator[Figure]:
    total = options.size(10_000, 600)
    with cluster() as client:
        client.config(keep_jobs=_KEPT)
        _run_jobs(client, range(total // 5))
        first = _reading(client)
        _run_jobs(client, range(total // 5, total))
        last = _reading(client)
    for name, value in last.items():
        yield Figure(f"{name}, after {total:,} jobs", value)
        yield Figure(f"  over that after {total // 5:,}", value / first[name], "×", at_most=1.1)


def _run_jobs(client: Client, numbers: range) -> None:
    """One in twenty is self-play."""
    for start in numbers[::_AT_ONCE]:
        keys = [f"job {start + offset}" for offset in range(1, _AT_ONCE)]
        jobs = [client.analyse("kamisado", depth=1, key=key) for key in keys]
        client.selfplay("kamisado", games=2, depth=1, seed=start).wait()
        for job in jobs:
            job.wait()


def _reading(client: Client) -> dict[str, float]:
    while len(client.jobs(_KEPT + 1)) > _KEPT:
        time.sleep(0.5)
    address, orchestrator = parts.redis_address(client), parts.orchestrator(client)
    supervisor = psutil.Process(orchestrator.ppid())
    processes = [supervisor, *supervisor.children(recursive=True)]
    home = Path(str(address.socket_path)).parents[1]
    with address.connect() as redis:
        return {
            "all processes' megabytes": sum(map(parts.megabytes, processes)),
            "the orchestrator's megabytes": parts.megabytes(orchestrator),
            "Redis's keys": redis.dbsize(),
            "open handles": sum(it.num_fds() for it in processes),
            "threads": sum(it.num_threads() for it in processes),
            "files in the data folder": sum(it.is_file() for it in home.rglob("*")),
        }
