"""Several hosts, each in a network namespace with no route out."""

import json
import shlex
import shutil
import subprocess

import pytest

from plyworks_workers.backends.ray import bootstrap
from tests.support import faults
from tests.support.clusters import PLYWORKS, eventually
from tests.support.networks import traced, traffic_beyond_loopback
from tests.support.workloads import Batch, check_shared_solve, submit_shared_solve

pytestmark = pytest.mark.extended


@pytest.mark.timeout(1200)
def test_three_hosts_finish_a_job_through_partitions_that_heal(network, deployment, backend):
    store, leader, helper = map(network.add_host, ["store", "leader", "helper"])
    deployment.start_redis(store)
    orchestrator = deployment.start_orchestrator(backend, host=leader)
    near, far = (deployment.start_workers(backend, host=it) for it in (store, helper))
    client = deployment.client
    batch = Batch(client)
    deployment.await_workers(near), deployment.await_workers(far)
    assert [it["host"] for it in client.cluster()["workers"]] == ["helper", "store"]
    job = batch.submit(client, cpu_seconds=45)

    pid = deployment.await_workers(far, job=job)[0]
    network.cut_off(helper)
    faults.await_loss_of_lease(deployment, pid)
    faults.await_progress(job)
    network.reconnect(helper)
    deployment.await_workers(far, job=job)

    network.cut_off(leader)
    eventually(lambda: not client.cluster()["orchestrators"], what="the leader to be missed")
    faults.require_running(job)
    network.reconnect(leader)
    deployment.await_leading(orchestrator)
    batch.check(job)
    deployment.await_workers(near), deployment.await_workers(far)


def test_a_second_machine_joins_with_the_printed_command(network, own_cluster, deployment, backend):
    first, second = map(network.add_host, ["first", "second"])
    up = [*first.prefix, *PLYWORKS, "up", "--backend", backend, "--workers", "0"]
    up += ["--trusted-network"] * (backend == "ray")
    options = {"env": own_cluster.environment, "capture_output": True, "text": True}
    printed = subprocess.run([*up, "--listen", first.address], check=True, **options)
    password = own_cluster.home.join_password_file.read_text().strip()
    assert password not in printed.stdout + printed.stderr
    name, *arguments = shlex.split(printed.stdout.splitlines()[-1])
    assert name == "plyworks"

    without_password = subprocess.run([*second.prefix, *PLYWORKS, *arguments[:3]], **options)
    assert without_password.returncode == 3
    assert "refused the login" in without_password.stderr

    job = submit_shared_solve(own_cluster.client, count=5)
    assert "no workers" in job.status()["note"]
    joined = deployment.start("worker", [*PLYWORKS, *arguments, "--workers", 1], second)
    check_shared_solve(job)
    assert {it["host"] for it in own_cluster.client.cluster()["workers"]} == {"second"}
    commands = [it.cmdline() for it in [*own_cluster.processes(), *joined.processes()]]
    assert password not in f"{commands}{joined.log()}{own_cluster.home.log.read_text()}"


def test_an_existing_ray_on_another_host_runs_the_tasks(network, own_cluster, deployment):
    theirs, ours = map(network.add_host, ["theirs", "ours"])
    # A second cluster's Ray stands in for the user's: it knows nothing of our Redis.
    up = ["up", "--backend", "ray", "--workers", "1", "--listen", theirs.address]
    up.append("--trusted-network")
    subprocess.run([*theirs.prefix, *PLYWORKS, *up], env=own_cluster.environment, check=True)
    head = bootstrap.read_head(own_cluster.redis()).address
    token = {
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": bootstrap.cluster_token(own_cluster.redis()),
    }

    # On the other host, this name leads nowhere.
    deployment.start_redis(ours, [f"bind {ours.address} 127.0.0.1"], port=6379)
    mistaken = deployment.start_orchestrator(
        "ray", "--ray-address", head, host=ours, PLYWORKS_REDIS_URL="redis://127.0.0.1", **token
    )
    job = submit_shared_solve(deployment.client, count=5)
    refusal = "the Ray node theirs takes no tasks"
    eventually(lambda: refusal in (job.status()["note"] or ""), 240, "the node's refusal")
    assert "cannot reach Redis at redis://127.0.0.1:6379" in job.status()["note"]
    assert mistaken.terminate() == 0

    deployment.start_orchestrator("ray", "--ray-address", head, host=ours, **token)
    check_shared_solve(job)
    assert {it["host"] for it in deployment.client.cluster()["workers"]} == {"theirs"}


def test_a_local_ray_neither_connects_nor_listens_beyond_loopback(network, own_cluster, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    host, trace = network.add_host("alone"), tmp_path / "trace"
    commands = [["up", "--backend", "ray", "--workers", "1"], ["analyse", "kamisado", "--solve"]]
    done = traced(host, commands, own_cluster.environment, trace)
    assert json.loads(done.stdout)["result"]["positions"][0]["proved"] == "win", done.stderr
    assert traffic_beyond_loopback(trace) == set()
