"""Following and controlling jobs on each back end."""

import pytest

from plyworks import Client, UnknownJobError
from tests.support.clusters import eventually
from tests.support.faults import await_progress


def long_batch(cluster):
    return cluster.client.analyse("kamisado", positions=["d1d5"] * 5_000, time=0.02)


def is_idle(cluster):
    return not any(worker["job"] for worker in cluster.client.cluster()["workers"])


def test_a_job_is_paused_resumed_cancelled_and_deleted(any_cluster):
    job = long_batch(any_cluster)
    await_progress(job)
    assert eventually(lambda: job.status()["estimated_finish"]) > job.status()["started"]
    assert job.pause()["state"] == "paused"
    eventually(lambda: is_idle(any_cluster))
    assert job.status()["estimated_finish"] is None
    assert job.resume()["state"] == "running"
    await_progress(job)
    cancelled = job.cancel()
    assert cancelled["state"] == job.resume()["state"] == "cancelled"
    valued = [it for it in job.status()["result"]["positions"] if not it["pending"]]
    assert len(valued) == cancelled["progress"]["done"] > 0
    job.delete()
    with pytest.raises(UnknownJobError):
        job.status()


def test_a_small_job_overtakes_a_batch(any_cluster):
    batch = long_batch(any_cluster)
    await_progress(batch)
    assert any_cluster.client.analyse("kamisado", depth=2).result(timeout=60)["positions"]
    assert batch.status()["state"] == "running"


def test_cancelling_frees_workers_from_an_endless_task(any_cluster):
    endless = {"armies": "RRN/MNS", "depth": 100, "task_nodes": 10**12, "all_moves": True}
    job = any_cluster.client.analyse("specdescent", **endless)
    eventually(lambda: all(it["job"] for it in any_cluster.client.cluster()["workers"]))
    job.cancel()
    assert any_cluster.client.analyse("kamisado", depth=2).result(timeout=60)["positions"]


def test_waiting_too_long_leaves_the_job_running(cluster):
    job = long_batch(cluster)
    with pytest.raises(TimeoutError, match=job.id):
        job.result(timeout=0.1)
    assert Client(home=cluster.home.path).job(job.id).status()["state"] in ("queued", "running")
