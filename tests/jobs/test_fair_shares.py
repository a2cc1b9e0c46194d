"""Users share the workers evenly, however many jobs each has and however long their tasks take."""

import heapq
import random
from collections import Counter

import pytest


def seconds_by_user(rig, task_seconds, tasks):
    """Runs the workers on a simulated clock. Each user's tasks take about the given time."""
    rng, running, used, now = random.Random(1), [], Counter(), 0.0
    for _ in range(tasks):
        rig.step()
        while rig.mailbox.messages:
            lease, task = rig.claim()
            if task:
                user = rig.store.read(lease.name.job).owner
                seconds = task_seconds[user] * rng.uniform(0.5, 1.5)
                heapq.heappush(running, (now + seconds, seconds, user, lease, task))
        now, seconds, user, lease, task = heapq.heappop(running)
        used[user] += seconds
        rig.commit(lease, task, seconds)
    return used


@pytest.mark.parametrize(("workers", "many_seconds"), [(1, 2), (2, 0.4), (3, 2), (7, 0.4)])
def test_a_user_with_one_job_gets_as_much_as_one_with_fifty(rig, workers, many_seconds):
    rig.mailbox.slots = workers
    for _ in range(50):
        rig.submit(40, owner="many")
    rig.submit(300, owner="one")
    used = seconds_by_user(rig, {"many": many_seconds, "one": 1}, tasks=120)
    assert 0.45 <= used["one"] / used.total() <= 0.55


@pytest.mark.parametrize("was_paused", [False, True])
def test_a_user_is_owed_nothing_for_the_time_without_a_running_job(rig, was_paused):
    rig.mailbox.slots = 1
    rig.submit(200, owner="early")
    if was_paused:
        rig.store.control(late := rig.submit(100, owner="late"), "pause")
    seconds_by_user(rig, {"early": 1}, tasks=30)
    if was_paused:
        rig.store.control(late, "resume")
    else:
        rig.submit(100, owner="late")
    used = seconds_by_user(rig, {"early": 1, "late": 1}, tasks=30)
    assert 0.45 <= used["late"] / used.total() <= 0.55


def test_a_user_gets_the_workers_that_another_cannot_use(rig):
    rig.mailbox.slots = 6
    small, large = rig.submit(1, owner="small"), rig.submit(100, owner="large")
    rig.step()
    assert Counter(it.job for it in rig.mailbox.messages) == {small: 1, large: 5}


def test_a_higher_priority_comes_before_fair_shares(rig):
    rig.submit(100, owner="member")
    urgent = rig.submit(100, priority=1, owner="admin")
    rig.step()
    assert [it.job for it in rig.mailbox.messages] == [urgent, urgent]
