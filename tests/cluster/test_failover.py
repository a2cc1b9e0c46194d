"""Redis changes its primary, and clients, the orchestrator, workers and the broker follow."""

import os
import signal
from urllib.parse import quote

import pytest

from plyworks import Client, ClusterError
from tests.support import faults
from tests.support.clusters import eventually
from tests.support.deployments import PASSWORD, free_port
from tests.support.replicas import NAME, Pair, soon
from tests.support.workloads import Batch


def test_a_client_that_has_only_read_follows_a_planned_failover(deployment):
    pair, client = Pair(deployment), deployment.client
    first = client.analyse("kamisado", depth=1)
    pair.fail_over_as_planned()
    second = client.analyse("kamisado", depth=2)
    pair.fail_over_as_planned()
    assert first.cancel()["state"] == "cancelled"
    assert [job["id"] for job in client.jobs()] == [second.id, first.id]


@pytest.mark.extended
def test_a_job_outlives_failovers_behind_one_name(network, deployment):
    pair = Pair(deployment, network, [network.add_host(it) for it in ("one", "two")])
    host = network.add_host("parts")
    deployment.start_orchestrator("celery", host=host)
    deployment.start_workers("celery", host=host)
    batch = Batch(deployment.client)
    job = batch.submit(deployment.client, cpu_seconds=3)
    faults.await_progress(job)
    job.pause()  # So that it cannot end before its faults.
    pair.fail_over_as_planned()
    batch.check(batch.submit(deployment.client, cpu_seconds=0.1))

    job.resume()
    pair.let_the_replica_lag()
    faults.await_progress(job, by=50)
    batch.check(batch.submit(deployment.client, cpu_seconds=0.1))
    pair.fail_over_to_the_laggard()
    pair.await_replica()
    assert len(deployment.client.jobs()) == 3, "the last job should have been lost"
    batch.check(job)


@pytest.mark.extended
def test_every_part_leaves_a_frozen_primary_when_its_sentinel_does(deployment, backend):
    pair = Pair(deployment)
    places = f"127.0.0.1:{free_port()},{pair.start_sentinel()}"  # The first one is down.
    deployment.url = f"redis+sentinel://{places}/{NAME}/1"
    deployment.start_orchestrator(backend), deployment.start_workers(backend)
    client = Client(deployment.url, password_file=deployment.password_file)
    batch = Batch(client)
    job = batch.submit(client, cpu_seconds=1)
    job.pause()
    pair.await_replica()
    os.kill(pair.primary.service.process.pid, signal.SIGSTOP)
    pair.sentinel.sentinel_set(NAME, "down-after-milliseconds", 1000)
    soon(lambda: pair.replica.fact("role") == "master", "the failover")
    eventually(job.resume)
    batch.check(job)
    batch.check(batch.submit(client, cpu_seconds=0.1))
    assert places in deployment.run("cluster").stdout


@pytest.mark.extended
@pytest.mark.parametrize("password", [PASSWORD, "another"], ids=["the same", "its own"])
def test_a_sentinel_may_have_a_password(deployment, password):
    place = Pair(deployment).start_sentinel(password)
    url = f"redis+sentinel://:{quote(PASSWORD, safe='')}@{place}"
    option = "" if password == PASSWORD else f"?sentinel_password={password}"
    assert Client(f"{url}/{NAME}{option}").jobs() == []
    with pytest.raises(ClusterError, match="knows no primary named 'other'"):
        Client(f"{url}/other{option}").jobs()
    with pytest.raises(ClusterError, match="refused the login"):
        Client(f"{url}/{NAME}?sentinel_password=wrong").jobs()
