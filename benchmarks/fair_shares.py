"""The share of the workers that a member with one job gets, beside a member with fifty.

Both submit through a server, with tokens of their own. The one job is a tournament, and the fifty
are tournaments and long searches. A share is of the CPU time that their jobs are charged while all
of them run. Three workers leave one over, with which the members must take turns.
"""

import time
from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Figure, Options, cluster, serving
from benchmarks.support import parts
from plyworks import Client, Job
from plyworks.store.jobs import JobStore

_SETTLING_SECONDS = 8


def measure(options: Options) -> Iterator[Figure]:
    for backend, workers in (("celery", 1), ("celery", 2), ("celery", 3), ("ray", 2)):
        share = _share(backend, workers, options.size(40, 2))
        name = f"Share of the member with one job, on {workers} of {backend}'s workers"
        yield Figure(name, share, "%")
        yield Figure("  Its distance from an even share", abs(share - 50), "%", at_most=5)


def _share(backend: str, workers: int, seconds: int) -> float:
    with cluster(backend, workers) as admin, serving(admin) as (_, http):
        one, many = (
            Client(server=str(http.base_url), token=admin.add_user(name, "member")["token"])
            for name in ("one", "many")
        )
        jobs: list[Job[Any]] = [_tournament(many, seed) for seed in range(47)]
        jobs += [many.analyse("specdescent", armies="RNN/RNN", depth=40 + it) for it in range(3)]
        jobs.append(_tournament(one, 50))
        time.sleep(_SETTLING_SECONDS)
        store = JobStore(parts.redis_address(admin).connect())
        before = {it.id: store.read(it.id).cpu_seconds for it in jobs}
        time.sleep(seconds)
        used = [store.read(job_id).cpu_seconds - it for job_id, it in before.items()]
    return 100 * used[-1] / sum(used)


def _tournament(client: Client, seed: int) -> Job[Any]:
    players = [{"name": name, "nodes": 20_000} for name in ("first", "second")]
    fields = {"game": "kamisado", "players": players, "pairs": 100_000, "seed": seed}
    return client.submit({"kind": "tournament", **fields})
