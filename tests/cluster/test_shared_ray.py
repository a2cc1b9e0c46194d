"""Plyworks on a Ray that an autoscaler sizes, and that other programs use too."""

import json
import random
import re
import sys

import psutil
import pytest

from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.backends.ray.demand import Ceiling
from tests.support import autoscaler
from tests.support.clusters import cluster_in, eventually
from tests.support.workloads import check_shared_solve, submit_shared_solve


class SharedRay:
    """A second cluster's Ray, which has no CPUs at first, stands in for the user's."""

    def __init__(self, theirs, deployment):
        theirs.environment["RAY_enable_autoscaler_v2"] = "1"
        theirs.up("ray", 0)
        self.head = eventually(lambda: bootstrap.read_head(theirs.redis())).address
        token = bootstrap.cluster_token(theirs.redis())
        # Its own orchestrator would send tasks too.
        psutil.Process(theirs.client.cluster()["orchestrators"][0]["pid"]).suspend()
        self.access = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token}
        self._deployment = deployment
        deployment.start_redis()
        command = [sys.executable, "-P", autoscaler.__file__, self.head, 10]
        self._autoscaler = deployment.start("autoscaler", command, environment=self.access)
        ours = deployment.start_orchestrator("ray", "--ray-address", self.head, **self.access)
        deployment.await_leading(ours)

    def rounds(self):
        assert self._autoscaler.is_running(), self._autoscaler.log()
        return [json.loads(it) for it in re.findall(r'\{"pods.*\}', self._autoscaler.log())]

    def next_rounds(self, count):
        before = len(self.rounds())
        eventually(lambda: len(self.rounds()) >= before + count, 120)
        return self.rounds()[before:]

    def start_program(self, code):
        start = (
            "import time; from plyworks_workers.backends.ray import bootstrap\n"
            "bootstrap.configure_ray(None); import ray\n"
            f"ray.init({self.head!r}, _node_ip_address='127.0.0.1')\n"
        )
        command = [sys.executable, "-u", "-c", start + code]
        return self._deployment.start("program", command, environment=self.access)


# A node as its owner starts it, with Ray's own priority for workers.
THEIR_NODE = """
import os, sys, time
from plyworks_workers.backends.ray import bootstrap, launcher
bootstrap.configure_ray(None)
os.environ.pop("RAY_worker_niceness", None)
node = launcher.LightNode(bootstrap.NodePlan("127.0.0.1", sys.argv[1], False, 1, sys.argv[2]))
print("joined", flush=True)
time.sleep(3600)
"""

HOLD_A_CPU = """
holder = ray.remote(num_cpus=1)(type("Holder", (), {"ping": lambda self: 0})).remote()
ray.get(holder.ping.remote())
print("holding")
time.sleep(3600)
"""


@pytest.fixture
def shared(own_cluster, deployment):
    return SharedRay(own_cluster, deployment)


@pytest.mark.extended
def test_a_backlog_past_the_autoscalers_maximum_grows_ray_to_the_maximum(shared, deployment):
    jobs = [submit_shared_solve(deployment.client, count=1) for _ in range(27)]
    eventually(lambda: any(it["refused"] for it in shared.rounds()))
    eventually(lambda: all(it["pods"] == 10 for it in shared.next_rounds(12)), 120)
    assert deployment.client.cluster()["wanted_workers"] == 27
    for job in jobs:
        job.cancel()
    eventually(lambda: shared.rounds()[-1] == {"pods": 1, "refused": False, "waiting": 0})


@pytest.mark.extended
def test_only_jobs_send_tasks_to_a_shared_ray_and_they_run_at_normal_priority(shared, deployment):
    folder = deployment.socket_path.removesuffix("redis.sock") + "ray"
    command = [sys.executable, "-c", THEIR_NODE, shared.head, folder]
    node = deployment.start("node", command, environment=shared.access)
    eventually(lambda: "joined" in node.log(), 120)
    other = shared.start_program(HOLD_A_CPU)
    eventually(lambda: "holding" in other.log(), 120)
    # With the only CPU held, any task of ours would be seen waiting.
    eventually(lambda: not shared.rounds()[-1]["waiting"])
    assert not any(it["waiting"] for it in shared.next_rounds(10))
    assert deployment.client.cluster()["workers"] == []

    job = submit_shared_solve(deployment.client, count=1)
    eventually(lambda: shared.rounds()[-1]["waiting"])
    assert max(it["waiting"] for it in shared.next_rounds(30)) == 1
    job.cancel()
    eventually(lambda: not shared.rounds()[-1]["waiting"])
    assert not any(it["waiting"] for it in shared.next_rounds(6))

    other.terminate()
    check_shared_solve(submit_shared_solve(deployment.client, count=1))
    (worker,) = deployment.client.cluster()["workers"]
    assert psutil.Process(worker["pid"]).nice() == psutil.Process().nice()


@pytest.mark.extended
def test_up_on_a_shared_ray_waits_for_no_worker(shared, tmp_path):
    with cluster_in(tmp_path / "ours", **shared.access) as ours:
        cluster = ours.json("up", "--ray-address", shared.head)
    assert cluster["workers"] == []
    assert [it["leads"] for it in cluster["orchestrators"]] == [True]


def test_our_own_ray_runs_a_job_at_normal_priority(own_cluster):
    (worker,) = own_cluster.up("ray", 1)["workers"]
    check_shared_solve(submit_shared_solve(own_cluster.client, count=1))
    assert psutil.Process(worker["pid"]).nice() == psutil.Process().nice()


@pytest.mark.parametrize("seed", range(20))
def test_requests_settle_at_the_maximum_however_it_changes(seed):
    chance, ceiling, now = random.Random(seed), Ceiling(), 0
    for _ in range(10):
        maximum, wanted = chance.randrange(300), chance.randrange(1, 600)
        requests = []
        for _ in range(60):
            now += 5
            requests.append(cpus := ceiling.request_for(wanted, now))
            if cpus > maximum:
                ceiling.note_refused(cpus, now)
            else:
                ceiling.note_granted(cpus)
        assert max(requests) <= wanted
        assert requests[-12:].count(min(wanted, maximum)) >= 11  # One may ask for more again.
