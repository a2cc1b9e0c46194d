"""Time to depth in SpecDescent, on one worker and on two.

The positions are the first 16 balanced ones of a seeded series that take one worker 5 s or more.
Means are geometric. As root, the two workers are also put on two hosts in network namespaces, with
Redis on the first and a relay that holds the second's traffic for 1 ms each way.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts, slow_link
from benchmarks.support.speed_ups import Result, alone, compare, together, warm_up
from benchmarks.support.team_positions import Problem, middle_games
from tests.support.deployments import deployment_in
from tests.support.networks import can_make_hosts, network_in

_REDIS_PORT, _SLOW_PORT, _DELAY_SECONDS = 6379, 6380, 0.001


def measure(options: Options) -> Iterator[Figure]:
    chosen: list[tuple[Problem, Result]] = []
    teams = []
    with cluster("celery") as client:
        for problem in middle_games(options.size(6_000_000, 5_000)):
            warm_up(client, problem)
            if (one := alone(client, problem))["wall_seconds"] >= options.size(5, 0):
                chosen.append((problem, one))
                teams.append((one, together(client, problem)))
            if len(chosen) == options.size(16, 1):
                break
    yield from compare("Celery", teams, 1.7)
    if can_make_hosts() and not options.quick:
        yield from _on_two_hosts(chosen)
    with cluster("ray") as client:
        warm_up(client, chosen[0][0])
        teams = [(alone(client, it), together(client, it)) for it, _ in chosen]
    yield from compare("Ray", teams, 1.7)


def _on_two_hosts(chosen: list[tuple[Problem, Result]]) -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        network_in(Path(folder)) as network,
        deployment_in(Path(folder)) as deployment,
    ):
        near, far = network.add_host("near"), network.add_host("far")
        deployment.start_redis(near, port=_REDIS_PORT)
        link = [near.address, _SLOW_PORT, _REDIS_PORT, _DELAY_SECONDS]
        deployment.start("link", [sys.executable, slow_link.__file__, *link], near)
        deployment.start_orchestrator("celery", host=near)
        deployment.await_workers(deployment.start_workers("celery", host=near))
        slow = {"PLYWORKS_REDIS_URL": f"redis://{near.address}:{_SLOW_PORT}"}
        deployment.await_workers(deployment.start_workers("celery", host=far, **slow))
        warm_up(deployment.client, chosen[0][0])

        redis = psutil.Process(deployment.redis.process.pid)
        started, cpu = time.monotonic(), parts.cpu_seconds(redis)
        teams = [(one, together(deployment.client, problem)) for problem, one in chosen]
        share = (parts.cpu_seconds(redis) - cpu) / (time.monotonic() - started)
    yield from compare("two hosts, on Celery", teams, 1.5)
    yield Figure("  Redis's share of a core", 100 * share, "%")
