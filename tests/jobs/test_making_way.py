"""A long search's members come when workers are free, and leave for jobs with a better claim."""

import random
from itertools import pairwise

import pytest

from plyworks_engine.values.findings import Finding
from plyworks_workers.queue import keys
from plyworks_workers.tasks.searches import Answer

SO_FAR = Finding(7, (), 0, None, None, 1, False)


def tasks_of(rig, *jobs):
    return [rig.redis.hlen(keys.job(job, "tasks")) for job in jobs]


def long_search(rig, priority=0, owner=""):
    """A job whose one search has outrun its first task."""
    job = rig.submit(priority=priority, owner=owner)
    rig.step()
    lease, _ = rig.claim(rig.mailbox.messages.pop())
    assert lease.name.job == job
    lease.commit({"nodes": 1, "answers": [Answer(0, SO_FAR, 0, True)._asdict()], "seconds": 0}, 0)
    rig.step()
    return job


def report(lease, seconds, finding=SO_FAR):
    lease.report({"nodes": round(100 * seconds), "seconds": seconds, "finding": finding}, 0, False)


def test_a_search_takes_every_worker_and_halves_them_with_an_equal(rig):
    rig.mailbox.slots = 8
    first = long_search(rig)
    assert tasks_of(rig, first) == [8]
    second = long_search(rig)
    assert tasks_of(rig, first, second) == [4, 4]
    rig.store.control(second, "cancel")
    rig.step()
    assert tasks_of(rig, first) == [8]


def test_two_users_halve_the_workers_however_many_searches_each_has(rig):
    rig.mailbox.slots = 8
    many = [long_search(rig, owner="many") for _ in range(4)]
    assert tasks_of(rig, *many) == [2, 2, 2, 2]
    one = long_search(rig, owner="one")
    assert tasks_of(rig, one, *many) == [4, 1, 1, 1, 1]


def test_two_users_searches_take_long_turns_with_the_odd_worker(rig):
    rig.mailbox.slots = 3
    jobs = long_search(rig, owner="first"), long_search(rig, owner="second")
    seconds, held = {}, []
    for _ in range(100):
        while rig.mailbox.messages:
            seconds[rig.claim()[0]] = 0
        seconds = {lease: it + 1 for lease, it in seconds.items() if lease.renew()}
        for lease, it in seconds.items():
            report(lease, it)
        held.append(tasks_of(rig, jobs[0])[0])
        rig.step()
    assert 135 <= sum(held) <= 165
    assert 3 <= sum(a != b for a, b in pairwise(held)) <= 10


def test_a_higher_priority_takes_all_and_a_lower_one_none(rig):
    usual = long_search(rig)
    low = rig.submit(priority=-1)
    urgent = long_search(rig, priority=1)
    assert tasks_of(rig, low, usual, urgent) == [0, 0, 2]
    rig.store.control(urgent, "pause")
    rig.step()
    assert tasks_of(rig, low, usual, urgent) == [0, 2, 0]


def test_no_member_leaves_for_a_job_that_has_nothing_to_do(rig):
    rig.mailbox.slots = 4
    search = long_search(rig)
    small = rig.submit(priority=5)
    rig.step(), rig.step()
    assert tasks_of(rig, search, small) == [3, 1]


def test_members_that_have_lost_their_workers_keep_no_job_waiting(rig):
    rig.mailbox.slots = 6
    search = long_search(rig)
    rig.mailbox.slots = 2
    small = rig.submit()
    rig.step()
    assert tasks_of(rig, search, small) == [1, 1]


def test_two_searches_take_long_turns_on_one_worker(rig):
    rig.mailbox.slots = 1
    jobs = long_search(rig), long_search(rig)
    holders, lease = [], None
    for _ in range(100):
        if rig.mailbox.messages:
            (lease, _), seconds = rig.claim(rig.mailbox.messages.pop()), 0
            rig.mailbox.messages.clear()
        seconds += 1
        report(lease, seconds)
        holders.append(lease.name.job)
        rig.step()
    assert 40 <= holders.count(jobs[0]) <= 60
    assert 3 <= sum(a != b for a, b in pairwise(holders)) <= 10


@pytest.mark.parametrize("seed", range(5))
def test_whatever_happens_a_search_keeps_its_depth_and_the_workers_are_not_overbooked(rig, seed):
    rng, leases, depth = random.Random(seed), [], 0
    job = long_search(rig)
    for seconds in range(1, 60):
        while rig.mailbox.messages:
            lease, task = rig.claim()
            if task and task["type"] == "member":
                leases.append(lease)
            elif task:
                rig.commit(lease, task)
        leases = [lease for lease in leases if lease.renew()]
        if leases:
            depth += 1
            report(rng.choice(leases), seconds, SO_FAR._replace(score=depth, depth=depth))
        rig.step()
        assert rig.scores(job) == [depth]
        assert tasks_of(rig, job)[0] <= rig.mailbox.slots
        match rng.randrange(4):
            case 0:
                rig.lead()
            case 1:
                rig.submit(priority=rng.randrange(2))
            case 2:
                rig.mailbox.slots = rng.randrange(1, 5)
    assert depth > 30
