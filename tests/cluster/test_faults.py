"""Parts die during a job, and the job ends as if they had not."""

import os
import re
import signal
from contextlib import suppress

import pytest

from plyworks import JobFailedError
from tests.support import faults
from tests.support.clusters import eventually
from tests.support.workloads import Batch, check_shared_solve, submit_endless, submit_shared_solve

pytestmark = pytest.mark.extended


@pytest.mark.timeout(1200)
def test_a_job_outlives_the_death_of_each_part_in_turn(deployment, backend):
    deployment.start_redis()
    deployment.start_orchestrator(backend)
    first, second = deployment.start_workers(backend), deployment.start_workers(backend)
    client = deployment.client

    def kill_a_host():
        deployment.await_workers(first, job=job)
        first.lose_power()
        first.start()

    def kill_redis():
        deployment.redis.lose_power()
        deployment.redis.start()
        deployment.await_redis()

    def suspend_a_worker_past_its_lease():
        pid = deployment.await_workers(second, job=job)[0]
        with faults.suspended(pid):
            faults.await_loss_of_lease(deployment, pid)

    disasters = [
        lambda: faults.kill_and_await(deployment, "worker", job),
        kill_a_host,
        lambda: faults.kill_and_await(deployment, "orchestrator", job),
        kill_redis,
        *([lambda: faults.kill_and_await(deployment, "ray head", job)] * (backend == "ray")),
        suspend_a_worker_past_its_lease,
    ]
    batch, solves = Batch(client), []
    deployment.await_workers(first), deployment.await_workers(second)
    job = batch.submit(client, cpu_seconds=50)
    for disaster in disasters:
        solves.append(submit_shared_solve(client, count=200))
        faults.await_progress(job)
        disaster()
        deployment.await_workers(first), deployment.await_workers(second)
        faults.await_progress(job)
        faults.require_running(job)
    batch.check(job)
    for solve in solves:
        check_shared_solve(solve)


def test_a_local_cluster_starts_each_part_again_during_shared_searches(own_cluster, backend):
    own_cluster.up(backend)
    job = submit_shared_solve(own_cluster.client, count=2_000, task_nodes=400)
    for part in faults.parts_of(backend):
        faults.await_progress(job)
        pid = faults.kill(own_cluster, part, job)
        eventually(job.pause)  # Or the other worker might finish it before the next kill.
        faults.await_recovery(own_cluster, part, pid, workers=2)
        job.resume()
    check_shared_solve(job)
    assert "Traceback" not in own_cluster.home.log.read_text()


def test_a_task_that_kills_every_worker_fails_only_its_own_job(own_cluster, backend):
    own_cluster.up(backend)
    client = own_cluster.client
    batch = Batch(client)
    poison, bystander = submit_endless(client), batch.submit(client, cpu_seconds=3)
    victims = set()

    def has_failed():
        for pid in faults.live_workers(own_cluster, poison):
            victims.add(pid)
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return poison.status()["state"] == "failed"

    eventually(has_failed, 400, "the job to fail")
    # On a busy machine the lease can end before Ray has reported the death.
    cause = (
        "its worker "
        + {"celery": "was killed by SIGKILL", "ray": "(died|stopped answering)"}[backend]
    )
    with pytest.raises(JobFailedError, match=f"tried 4 times; the last time, {cause}"):
        poison.result()
    assert len(victims) <= 4
    assert re.search(cause, own_cluster.run("wait", poison.id, status=1).stderr)
    batch.check(bystander)
    batch.check(batch.submit(client, cpu_seconds=0.1))
