"""The searches of `team_depth`, with its two workers on two hosts.

It needs root. The hosts are network namespaces, with Redis on the first and a relay that holds the
second's traffic for 1 ms each way.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import Figure, Options
from benchmarks.support import parts, slow_link
from benchmarks.support.speed_ups import compare, times_to_depth
from tests.support.deployments import deployment_in
from tests.support.networks import can_make_hosts, network_in

_REDIS_PORT, _SLOW_PORT, _DELAY_SECONDS = 6379, 6380, 0.001


def measure(options: Options) -> Iterator[Figure]:
    if not can_make_hosts():
        return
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

        redis = psutil.Process(deployment.redis.process.pid)
        cpu = parts.cpu_seconds(redis)
        teams = times_to_depth(deployment.client, options)
        busy = parts.cpu_seconds(redis) - cpu
    yield from compare("two hosts, on Celery", teams, 1.5)
    seconds = sum(team["wall_seconds"] for _, team in teams)
    yield Figure("  Redis's share of a core, at most", 100 * busy / seconds, "%")
