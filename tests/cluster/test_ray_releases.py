"""The oldest Ray that we support, and hosts that differ, on a host with nothing but loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import requires, version

import psutil
import pytest

from plyworks_workers.backends.ray import bootstrap
from tests.support.clusters import PLYWORKS, eventually
from tests.support.networks import traced, traffic_beyond_loopback
from tests.support.workloads import check_shared_solve, submit_shared_solve

pytestmark = pytest.mark.extended

(OLDEST,) = re.findall(r"^ray\b.*>=([\d.]+)", "\n".join(requires("plyworks")), re.MULTILINE)
RELEASES = os.environ.get("RAY_RELEASES_TO_TEST", OLDEST).split()

# What Ray's own `ray status` reads, whichever autoscaler there is.
PRINT_DEMAND = """
import json, sys
from plyworks_workers.backends.ray.bootstrap import configure_ray
configure_ray(None)
from ray._raylet import GcsClient
from ray.core.generated.autoscaler_pb2 import GetClusterResourceStateReply
client = GcsClient(address=sys.argv[1])
state = GetClusterResourceStateReply.FromString(client.get_cluster_resource_state(10))
asked = state.cluster_resource_state.cluster_resource_constraints
older = json.loads(client.internal_kv_get(b"autoscaler_resource_request", None) or "[]")
print(len(older) + sum(it.count for each in asked for it in each.resource_requests))
"""


@pytest.fixture(scope="module", params=RELEASES)
def other_ray(request, tmp_path_factory):
    """Variables that put it before the installed one."""
    folder = tmp_path_factory.mktemp("ray")
    install = [
        "uv",
        "pip",
        "install",
        "--quiet",
        "--compile-bytecode",
        "--no-config",
        "--python",
        sys.executable,
    ]
    subprocess.run([*install, "--target", folder, f"ray=={request.param}"], check=True)
    yield {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    shutil.rmtree(folder)


@pytest.fixture
def host(network):
    return network.add_lone_host("alone")


def test_a_local_cluster_runs_on_it_and_stays_on_loopback(other_ray, host, own_cluster, tmp_path):
    commands = [["up", "--backend", "ray", "--workers", "1"], ["analyse", "kamisado", "--solve"]]
    done = traced(host, commands, own_cluster.environment | other_ray, tmp_path / "trace")
    assert json.loads(done.stdout)["result"]["positions"][0]["proved"] == "win", done.stderr
    # It looks for free ports on every address, but listens on none of them.
    assert traffic_beyond_loopback(tmp_path / "trace") <= {("bind", "0.0.0.0")}


def test_an_existing_cluster_of_it_runs_jobs_and_hears_the_demand(
    other_ray, host, own_cluster, deployment
):
    # A second cluster's Ray, without workers, stands in for the user's.
    up = [*host.prefix, *PLYWORKS, "up", "--backend", "ray", "--workers", "0"]
    subprocess.run(up, env=own_cluster.environment | other_ray, check=True)
    head = eventually(lambda: bootstrap.read_head(own_cluster.redis())).address
    token = bootstrap.cluster_token(own_cluster.redis())
    # Its own orchestrator would compete for the one CPU.
    psutil.Process(own_cluster.client.cluster()["orchestrators"][0]["pid"]).suspend()
    access = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token}

    def demand():
        command = [*host.prefix, sys.executable, "-c", PRINT_DEMAND, head]
        return int(subprocess.check_output(command, env=os.environ | access | other_ray))

    def notes():
        return " ".join(it["note"] for it in deployment.client.cluster()["waiting_workers"])

    deployment.start_redis(host)
    deployment.start_orchestrator("ray", "--ray-address", head, host=host, **access, **other_ray)
    jobs = [submit_shared_solve(deployment.client, count=2) for _ in range(2)]
    eventually(lambda: deployment.client.cluster()["wanted_workers"] == 2, 240)
    eventually(lambda: demand() == 2)

    stranger = deployment.start_workers("ray", host=host, **access)
    eventually(lambda: f"cannot join Ray: it has Ray {version('ray')}" in notes(), 120)
    assert stranger.terminate() == 0
    deployment.start_workers("ray", host=host, **access, **other_ray)
    for job in jobs:
        check_shared_solve(job)
    eventually(lambda: demand() == 0)


def test_hosts_may_differ_in_pythons_patch_release(host, deployment, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import collections, sys\n"
        "Version = collections.namedtuple('Version', 'major minor micro releaselevel serial')\n"
        "sys.version_info = Version(*sys.version_info)._replace(micro=99)\n"
    )
    deployment.start_redis(host)
    deployment.start_orchestrator("ray", host=host)
    workers = deployment.start_workers("ray", host=host, PYTHONPATH=str(tmp_path))
    check_shared_solve(submit_shared_solve(deployment.client, count=2))
    assert deployment.members(workers)
