"""What a user's token costs a server, and how quick a filtered list of 10,000 jobs is.

The jobs are stored in a database that no orchestrator watches, so that none of them runs.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from benchmarks.harness import Figure, Options, cluster, serving
from benchmarks.support import parts
from plyworks import Client
from plyworks.store.jobs import JobStore, Submission

_OWNERS = [f"user{number}" for number in range(10)]


def measure(options: Options) -> Iterator[Figure]:
    with cluster(workers=1) as client:
        address = replace(parts.redis_address(client), database=1)
        direct, count = Client(address.secret_url()), options.size(10_000, 200)
        direct.config(max_open_jobs=count)
        with address.connect() as redis:
            for number in range(count):
                job = Submission("tournament", f"kamisado, v{number} against v0", 1, {}, {})
                JobStore(redis, owner=_OWNERS[number % len(_OWNERS)]).submit(job, 0, None)
        token = {"Authorization": f"Bearer {direct.add_user('ann')['token']}"}
        with serving(direct) as (server, http):

            def page(**query: str) -> Callable[[], object]:
                return lambda: http.get("/api/jobs", params=query).raise_for_status()

            remote = Client(server=str(http.base_url))
            whole = _milliseconds(lambda: remote.jobs(count), 3)
            yield Figure(f"all {count:,} jobs through a server", whole, "ms")
            yield Figure("a page of them", _milliseconds(page(), 15), "ms")
            for query in ({"owner": "user3"}, {"state": "open"}, {"text": "V12 against"}):
                filtered = _milliseconds(page(**query), 15)
                yield Figure(f"a page with its total, by {next(iter(query))}", filtered, "ms")
                yield Figure("  over listing all", filtered / whole, "×", at_most=0.25)

            # Turn about, and in bursts that stay within the limit on requests.
            spent, rounds = [0.0, 0.0], options.size(10, 1)
            for _ in range(rounds):
                for index, headers in enumerate(({}, token)):
                    before = parts.cpu_seconds(server)
                    for _ in range(200):
                        http.get("/livez", headers=headers).raise_for_status()
                    spent[index] += parts.cpu_seconds(server) - before
    look_up = (spent[1] - spent[0]) / (200 * rounds)
    yield Figure("the server's CPU for looking a token up", look_up * 1e3, "ms")
    yield Figure("  of one core, at 400 requests a second", 400 * look_up * 100, "%", at_most=15)


def _milliseconds(call: Callable[[], object], times: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return (time.perf_counter() - start) * 1e3

    return statistics.median(once() for _ in range(times))
