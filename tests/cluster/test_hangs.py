"""Nothing that hangs holds a worker, a job or the orchestrator for ever."""

import pytest

from plyworks import JobFailedError
from plyworks_workers.queue import keys
from tests.support.clusters import BACKENDS, cluster_in, eventually, is_alive
from tests.support.plugins import install

pytestmark = pytest.mark.extended

GAME = {"hanging": "hanging:HangingMaze"}
celery_only = pytest.mark.parametrize("hanging", ["celery"], indirect=True)


@pytest.fixture(scope="module", params=BACKENDS)
def hanging(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hangs")
    with cluster_in(folder / "home", HANGS=str(folder), **install(folder, GAME)) as cluster:
        cluster.up(request.param, 1)
        cluster.hangs = folder
        cluster.due = result_of(cluster, submit(cluster))
        cluster.client.config(stall_seconds=2)
        yield cluster


def submit(cluster, maze=2):
    """A planner opens each maze only once."""
    return cluster.json("analyse", "hanging", "--rules", maze, "--depth", 3, "--detach")["id"]


def result_of(cluster, job_id):
    return cluster.client.job(job_id).result(timeout=300)["positions"]


def worker_pid(cluster):
    return eventually(lambda: cluster.client.cluster()["workers"], 240)[0]["pid"]


def hang_once(cluster, way):
    pid = worker_pid(cluster)
    (cluster.hangs / way).touch()
    assert result_of(cluster, submit(cluster)) == cluster.due
    assert not (cluster.hangs / way).exists()
    eventually(lambda: not is_alive(pid))


def test_a_hung_task_runs_again_in_a_new_worker(hanging):
    hang_once(hanging, "spinning")


@celery_only
def test_so_does_one_that_keeps_every_other_thread_from_running(hanging):
    hang_once(hanging, "holding the interpreter")


@celery_only
def test_a_task_that_always_hangs_fails_its_job_with_the_place(hanging):
    (hanging.hangs / "asleep").write_text("always")
    job = hanging.client.job(submit(hanging))
    with pytest.raises(JobFailedError, match=r"it hung for 2 s in legal_moves \(hanging\.py"):
        job.result(timeout=300)
    (hanging.hangs / "asleep").unlink()
    job.resume()
    assert result_of(hanging, job.id) == hanging.due


@celery_only
def test_a_long_search_has_not_hung(hanging):
    client, search = hanging.client, {"armies": "RRN/MNS", "task_nodes": 10**12}
    client.config(stall_seconds=300)
    client.analyse("specdescent", depth=1, **search).result()
    client.config(stall_seconds=2)
    pid = worker_pid(hanging)
    client.analyse("specdescent", time=4, **search).result()
    assert worker_pid(hanging) == pid


@celery_only
def test_the_lead_is_renewed_while_a_planner_is_slow(hanging):
    redis, slow = hanging.redis(), hanging.hangs / "slow planner"
    epoch = redis.hget(keys.LEADER, "epoch")
    slow.touch()
    assert result_of(hanging, submit(hanging, maze=3))
    assert not slow.exists()
    assert redis.hget(keys.LEADER, "epoch") == epoch


@celery_only
def test_a_hung_planner_fails_only_its_own_job(hanging):
    (hanging.hangs / "hung planner").touch()
    with pytest.raises(JobFailedError, match=r"its planner failed: it hung .*hanging\.py"):
        result_of(hanging, submit(hanging, maze=4))
    assert result_of(hanging, submit(hanging)) == hanging.due
