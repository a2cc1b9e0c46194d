"""Strikes clusters of five hosts with random faults, and checks every job that ran through them.

`python -m benchmarks.soak --faults 1000`, as root. A round submits jobs of random kinds, and
strikes with up to 26 faults that overlap. Then nothing more happens until each job has ended by
itself, with an undisturbed run's outcome. A round is mostly waiting, so clusters run side by side.
The seed fixes the faults, their targets and their lengths, but not what each happens to interrupt.
"""

import argparse
import math
import os
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import redis

from benchmarks.soak.disasters import Site
from plyworks.store.jobs import JobStore
from plyworks_workers.host.watchdog import HUNG
from plyworks_workers.queue import keys
from tests.support.deployments import deployment_in
from tests.support.every_kind import WORKLOADS, outcome_of, remove, require_every_kind
from tests.support.networks import can_make_hosts, network_in

_BURSTS = [2, 8, 14, 20, 26]
_STUCK_SECONDS = 180
_FAILURES = "CLUSTERS THAT FAILED"
_SIGNS_IN_LOGS = {
    "times the leader found writes lost": "has lost its latest writes",
    "hung tasks ended": "since it has hung here",
    "tracebacks": "Traceback",
}


class Soak:
    def __init__(self, site: Site, name: str, counts: Counter[str]) -> None:
        self._site, self._name, self._chance = site, name, Random(name)
        self.counts = counts
        self._counting = threading.Lock()
        self._has_open_jobs = False
        self._undisturbed: dict[str, str] = {}
        self._outcomes: dict[str, Any] = {}
        for workload in WORKLOADS:
            job_id = self._undisturbed[workload] = self._submit(workload)
            self._outcomes[workload] = self._outcome(workload, job_id, seconds=900)  # May compile.

    @property
    def _store(self) -> JobStore:
        return JobStore(self._site.storage.connection)

    def run(self, faults: int, deadline: float) -> None:
        while (left := faults - self.counts["faults"]) and time.time() < deadline:
            self._round(min(self._chance.choice(_BURSTS), left))
            print(f"{self._name}: {self.counts['faults']} of {faults}", flush=True)
        while self._site.has_hangs_to_come():
            self._round(0)

    def _round(self, burst: int) -> None:
        site, chance = self._site, self._chance
        weights = [it.weight for it in site.disasters.values()]
        names = chance.choices(list(site.disasters), weights, k=burst)
        jobs = [(it, self._submit(it)) for it in chance.choices(list(WORKLOADS), k=burst // 6 + 1)]
        site.storage.pair.await_replica()  # So that no fault may lose a job itself.
        self._has_open_jobs = True
        try:
            with ThreadPoolExecutor(burst + 1) as threads:
                strikes = [
                    threads.submit(self._strike, it, Random(chance.random())) for it in names
                ]
                while not all(strike.done() for strike in strikes):
                    with suppress(redis.RedisError):
                        self._has_open_jobs = site.storage.connection.exists(keys.ACTIVE)
                    time.sleep(0.1)
                for strike in strikes:
                    strike.result()
            for workload, job_id in jobs:
                outcome = self._outcome(workload, job_id)
                assert outcome == self._outcomes[workload], f"{workload} {job_id} is wrong"
                self.counts.update(["jobs", f"jobs: {workload}"])
        except BaseException as error:
            error.add_note(f"in {self._name}, after {names}, with {jobs}")
            raise
        site.require_nothing_left()
        for _, job_id in jobs:
            remove(self._store, job_id)
        site.await_health()
        site.storage.pair.await_replica()
        site.storage.keep_the_logs_small()

    def _strike(self, name: str, chance: Random) -> None:
        with self._site.turn_of(name):
            time.sleep(chance.uniform(0, 1))  # So that work goes on between two of one target.
            with self._counting:
                self.counts.update(["faults", f"faults: {name}"])
                self.counts["faults that began during a job"] += self._has_open_jobs
            self._site.disasters[name].strike(chance)

    def _submit(self, name: str) -> str:
        workload = WORKLOADS[name]
        submission = workload.prepare(self._store, self._undisturbed.get(workload.after))
        return self._store.submit(submission, 0, None)

    def _outcome(self, workload: str, job_id: str, seconds: float = _STUCK_SECONDS) -> Any:
        deadline = time.monotonic() + seconds
        while (job := self._store.read(job_id)).state != "done":
            assert time.monotonic() < deadline, f"{workload} {job_id} is stuck: {vars(job)}"
            if job.ended:
                # A task that four faults hit in a row looks like their cause, and rightly fails.
                is_fair = any(it in (job.error or "") for it in ("its worker", HUNG))
                assert is_fair, f"{workload} {job_id} failed: {job.error}"
                self.counts["jobs resumed after four lost attempts of one task"] += 1
                self._store.control(job_id, "resume")
            time.sleep(0.2)
        return outcome_of(WORKLOADS[workload], self._store, job_id)


def _soak_one_cluster(backend: str, deadline: float, name: str, faults: int) -> Counter[str]:
    counts = Counter[str]()
    with (
        tempfile.TemporaryDirectory(prefix="plyworks-soak-") as folder,
        network_in(Path(folder)) as network,
        deployment_in(Path(folder)) as deployment,
    ):
        try:
            Soak(Site(deployment, network, backend), name, counts).run(faults, deadline)
        except Exception:
            counts[_FAILURES] += 1
            tails = (f"--- {it.process.args}\n{it.log()[-3000:]}" for it in deployment.services)
            print(f"{name} FAILED", traceback.format_exc(), *tails, sep="\n", flush=True)
        logs = deployment.logs()
    if "Traceback" in logs:
        print(logs[max(logs.index("Traceback") - 300, 0) :][:3000], flush=True)
    return counts + Counter({it: logs.count(sign) for it, sign in _SIGNS_IN_LOGS.items()})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--backend", choices=["celery", "ray"], default="celery")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--clusters", type=int, default=4)
    parser.add_argument("--minutes", type=float, default=math.inf, help="begin no round later")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if not can_make_hosts():
        parser.error("it makes namespaces, which needs root, util-linux and iproute2")
    require_every_kind()
    os.environ.pop("PLYWORKS_SERVER_URL", None)
    started, numbers = time.monotonic(), range(given.clusters)
    names = [f"{given.backend}, seed {given.seed}, cluster {it + 1}" for it in numbers]
    shares = [len(range(it, given.faults, given.clusters)) for it in numbers]
    with ProcessPoolExecutor(given.clusters) as processes:
        soak = partial(_soak_one_cluster, given.backend, time.time() + 60 * given.minutes)
        counts = sum(processes.map(soak, names, shares), Counter[str]())
    for name, count in sorted(counts.items()):
        print(f"{count:5}  {name}")
    if counts[_FAILURES] or counts["tracebacks"]:
        sys.exit("The soak has failed.")
    print(f"In {time.monotonic() - started:.0f} s, every job ended with the undisturbed outcome.")


if __name__ == "__main__":
    main()
