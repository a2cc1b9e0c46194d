"""One proof on two hosts that are 50 ms apart, against one of them alone. It needs root.

The proof is of four in a row's empty 8x6 board, with one worker and 4 GB of table on each host. The
hosts are network namespaces. Each reaches Redis through a relay that holds its traffic for at
least 25 ms each way. Runs of both kinds take turns, and means are geometric.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Options
from benchmarks.support import four_in_a_row as game
from benchmarks.support import slow_link
from benchmarks.support.speed_ups import compare
from tests.support.deployments import deployment_in
from tests.support.networks import can_make_hosts, network_in

_REDIS_PORT, _SLOW_PORT, _DELAY_SECONDS = 6379, 6380, 0.025


def measure(options: Options) -> Iterator[Figure]:
    if not can_make_hosts():
        return
    board, pairs = "6x6" if options.quick else "8x6", []
    with (
        game.installed(),
        tempfile.TemporaryDirectory() as folder,
        network_in(Path(folder)) as network,
        deployment_in(Path(folder)) as deployment,
    ):
        centre = network.add_host("centre")
        deployment.start_redis(centre, port=_REDIS_PORT)
        link = [centre.address, _SLOW_PORT, _REDIS_PORT, _DELAY_SECONDS]
        deployment.start("link", [sys.executable, slow_link.__file__, *link], centre)
        deployment.start_orchestrator("celery", host=centre)
        slow = {"PLYWORKS_REDIS_URL": f"redis://{centre.address}:{_SLOW_PORT}"}
        for host in map(network.add_host, ("east", "west")):
            deployment.await_workers(deployment.start_workers("celery", host=host, **slow))
        game.warm_up(deployment.client)
        for _ in range(options.size(2, 1)):
            jobs = (game.job(board, "prove", workers=it, table_mb=4096) for it in (1, 2))
            one, two = (deployment.client.submit(it).result() for it in jobs)
            for result in (one, two):
                game.require_published(board, "prove", game.value_of(result))
            pairs.append((one, two))
    yield from compare(f"{board} on two hosts", pairs, 1.7)
