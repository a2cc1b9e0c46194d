"""Strikes a cluster of four hosts with random faults, and checks every job that ran through them.

`python -m benchmarks.soak --backend ray --seed 1`. The seed fixes the faults, their targets and
their lengths, but not what each happens to interrupt. Without root there are no partitions.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from benchmarks.soak.disasters import Site
from plyworks import ClusterError, Job
from tests.support.clusters import eventually
from tests.support.deployments import deployment_in
from tests.support.networks import can_make_hosts, network_in
from tests.support.workloads import Batch, check_shared_solve, submit_shared_solve


def soak(site: Site, faults: int, chance: random.Random) -> None:
    client = site.deployment.client
    batch, struck, jobs, interrupted = Batch(client), Counter[str](), 0, 0
    started = time.monotonic()
    while struck.total() < faults:
        # The faults of one burst overlap, since none waits for the cluster to recover.
        burst = min(chance.choice([1, 1, 2, 3]), faults - struck.total())
        running: list[tuple[Job, Callable[[Job], None]]] = []
        for _ in range(burst):
            if chance.random() < 0.5:
                running.append((eventually(lambda: batch.submit(client, 0.6)), batch.check))
            else:
                running.append(
                    (eventually(lambda: submit_shared_solve(client, 3)), check_shared_solve)
                )
            time.sleep(chance.uniform(0.02, 0.25))
            with suppress(ClusterError):
                interrupted += any(job.status()["ended"] is None for job, _ in running)
            name = chance.choice(site.disasters)
            struck[name] += 1
            print(f"{time.monotonic() - started:6.0f} s  {struck.total():3}  {name}", flush=True)
            site.strike(name, random.Random(chance.random()))
        for job, check in running:
            check(job)
        jobs += len(running)
        site.await_health()
    site.require_nothing_left()
    for name, count in struck.most_common():
        print(f"{count:4}  {name}")
    print(
        f"{faults} faults in {time.monotonic() - started:.0f} s, {interrupted} of them during a "
        f"job. All {jobs} jobs ended by themselves with the right values and totals."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument(
        "--backend", choices=["celery", "ray"], action="append", help="default: both"
    )
    parser.add_argument("--faults", type=int, default=100, help="on each back end")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    os.environ.pop("PLYWORKS_SERVER_URL", None)
    for backend in arguments.backend or ["celery", "ray"]:
        print(f"{backend}, seed {arguments.seed}", flush=True)
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="plyworks-soak-")))
            network: Any = stack.enter_context(network_in(folder)) if can_make_hosts() else None
            deployment = stack.enter_context(deployment_in(folder))
            try:
                site = Site(deployment, network, backend)
                soak(site, arguments.faults, random.Random(arguments.seed))
            except BaseException:
                print(deployment.logs(), file=sys.stderr)
                raise


if __name__ == "__main__":
    main()
