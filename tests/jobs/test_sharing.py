"""Who gets the next free worker, and what the queue accepts and keeps."""

import subprocess
import sys
from collections import Counter

import pytest

from plyworks import ClusterError, InputError, UnknownJobError
from plyworks.store.settings import write_settings
from plyworks_workers.queue import keys


def test_no_more_tasks_are_out_than_workers_can_run(rig):
    job = rig.submit(1000)
    rig.step()
    assert len(rig.mailbox.messages) == rig.redis.hlen(keys.job(job, "tasks")) == 2


def test_a_small_job_gets_the_next_free_worker_behind_a_batch(rig):
    rig.submit(1000)
    rig.step()
    small = rig.submit()
    rig.work()
    assert rig.mailbox.messages[-1].job == small


def test_equal_jobs_take_turns(rig):
    jobs = [rig.submit(100) for _ in range(3)]
    rig.step()
    turns = Counter(rig.work() for _ in range(30))
    assert all(9 <= turns[job] <= 11 for job in jobs)


def test_a_higher_priority_goes_first(rig):
    low = rig.submit(20, priority=-1)
    rig.step()
    high = rig.submit(10, priority=3)
    assert [rig.work() for _ in range(13)] == [low] * 2 + [high] * 10 + [low]


def test_a_paused_job_keeps_its_results_and_starts_nothing_until_it_resumes(rig):
    job = rig.submit(10)
    rig.step()
    rig.store.control(job, "pause")
    rig.drain()
    assert (rig.store.read(job).state, rig.store.read(job).done) == ("paused", 2)
    rig.store.control(job, "resume")
    rig.drain()
    assert rig.scores(job) == list(range(10))


def test_a_repeated_key_makes_one_job(rig):
    job = rig.submit(3, key="night {run}\n*")
    assert rig.submit(3, key="night {run}\n*") == job
    with pytest.raises(InputError, match=f"belongs to job {job}"):
        rig.submit(4, key="night {run}\n*")
    rig.store.delete(job)
    assert rig.submit(4, key="night {run}\n*") != job


def test_a_full_queue_refuses_a_job_until_one_ends(rig):
    write_settings(rig.redis, {"max_open_jobs": 2})
    first, _ = rig.submit(), rig.submit()
    with pytest.raises(ClusterError, match="the queue is full: 2 jobs"):
        rig.submit()
    rig.store.control(first, "cancel")
    assert rig.store.read(rig.submit()).state == "queued"


@pytest.mark.parametrize("retention", [{"keep_days": 2}, {"keep_jobs": 1}])
def test_retention_removes_only_the_oldest_ended_jobs(rig, retention):
    old, recent = rig.submit(), rig.submit()
    rig.drain()
    waiting = rig.submit()
    rig.redis.zincrby(keys.ENDED, -3 * 86_400_000, old)
    rig.redis.zincrby(keys.ENDED, -86_400_000, recent)
    rig.store.delete_expired(**{"keep_days": 0, "keep_jobs": 0} | retention)
    assert [job.id for job in rig.store.newest(10)] == [waiting, recent]
    with pytest.raises(UnknownJobError):
        rig.store.read(old)


def test_retention_spares_a_job_that_is_resumed_while_it_looks(rig, monkeypatch):
    job = rig.submit()
    rig.session._fail(job, "its worker died")
    rig.redis.zincrby(keys.ENDED, -3 * 86_400_000, job)
    clock = rig.redis.time

    def resume_meanwhile():
        rig.store.control(job, "resume")
        return clock()

    monkeypatch.setattr(rig.redis, "time", resume_meanwhile)
    rig.store.delete_expired(keep_days=2, keep_jobs=0)
    monkeypatch.undo()
    rig.drain()
    assert rig.store.read(job).state == "done"


def test_the_planners_do_not_load_the_compiler():
    code = "import sys, plyworks.kinds as k; k.preload_planners(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"plyworks.kinds.book.growth" in loaded.split()
    assert b"numba" not in loaded.split()


def test_retention_keeps_up_with_any_number_of_jobs(rig):
    jobs = [rig.submit() for _ in range(105)]
    for age, job in enumerate(jobs, start=1):
        rig.store.control(job, "cancel")
        rig.redis.zincrby(keys.ENDED, -60_000 * age, job)
    rig.store.delete_expired(keep_days=0, keep_jobs=2)
    assert {job.id for job in rig.store.newest(10)} == set(jobs[:2])
