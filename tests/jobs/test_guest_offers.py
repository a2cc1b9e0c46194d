"""Which guest is offered which job's task, and what becomes of a task that it does not finish."""

from collections import Counter
from types import SimpleNamespace

import pytest

from plyworks import kinds
from plyworks.scheduler import guest_pool
from plyworks.store.jobs import JobStore
from plyworks_workers.queue import keys
from plyworks_workers.queue.leases import OFFERED, Lease, TaskName
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.scripts import Scripts


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(guest_pool, "time", clock)
    return clock


def join(rig, guest, workers=1, **facts):
    for number in range(workers):
        Members(rig.redis).heartbeat(f"{guest}-{number}", "guest", guest=guest, **facts)
        rig.redis.zincrby(f"{keys.PREFIX}alive:guest", 600_000, f"{guest}-{number}")  # It stays.


def submit(rig, owner="", takes_guests=True, **limit):
    players = [{"name": name, **(limit or {"depth": 2})} for name in "ab"]
    submission = kinds.prepare("tournament", {"game": "kamisado", "players": players, "pairs": 900})
    store = JobStore(rig.redis, owner=owner)
    return store.submit(submission, 0, None, takes_guests=takes_guests)


def offers(rig):
    """The leases that guests' workers hold, by member."""
    holders = rig.redis.hgetall(keys.HOLDERS)
    return {
        member: Lease(Scripts(rig.redis), TaskName.parse(name.decode()), member, OFFERED)
        for name, (member, token) in ((name, it.decode().split()) for name, it in holders.items())
        if token == OFFERED
    }


def settle(rig):
    rig.step(), rig.step()


def test_each_guests_worker_gets_one_task_that_the_back_end_never_hears_of(rig):
    join(rig, "laptop", workers=3)
    submit(rig)
    settle(rig)
    leases = offers(rig)
    assert sorted(leases) == ["laptop-0", "laptop-1", "laptop-2"]
    assert all(it.claim()["guest"] == "laptop" for it in leases.values())
    assert len(rig.mailbox.messages) == 2
    assert not {it.name for it in leases.values()} & set(rig.mailbox.messages)
    assert rig.claim(leases["laptop-0"].name)[1] is None


def test_users_share_the_guests_evenly(rig):
    rig.mailbox.slots = 8
    for _ in range(3):
        submit(rig, owner="many")
    one = submit(rig, owner="one")
    settle(rig)
    join(rig, "laptop", workers=12)
    settle(rig)
    tasks = Counter(it.name.job for it in offers(rig).values())
    assert tasks.pop(one) == 6 and list(tasks.values()) == [2, 2, 2]


def test_guests_get_nothing_of_a_job_that_keeps_to_the_hosts_or_is_paused(rig):
    submit(rig, takes_guests=False)
    paused = submit(rig)
    settle(rig)
    rig.store.control(paused, "pause")
    join(rig, "laptop")
    settle(rig)
    assert not offers(rig)
    rig.store.control(paused, "resume")
    settle(rig)
    assert offers(rig)["laptop-0"].name.job == paused


def test_a_guest_plays_no_more_timed_games_at_once_than_it_has_cores(rig):
    Members(rig.redis).heartbeat("own", "worker")
    join(rig, "laptop", workers=5, cores=3)
    submit(rig, time=1)
    settle(rig)
    assert len(offers(rig)) == 3


def test_a_guest_that_keeps_crashing_rests_ever_longer_and_never_fails_the_job(rig, clock):
    join(rig, "laptop")
    job, crashes = submit(rig), []
    for clock.now in range(40):
        settle(rig)
        if lease := offers(rig).get("laptop-0"):
            crashes.append(clock.now)
            lease.give_up("it crashed")
            rig.step()
    assert crashes == [0, 1, 3, 7, 15, 31]
    assert rig.store.read(job).error is None
    assert rig.redis.hlen(keys.job(job, "tasks")) == 2


def test_a_sleeping_guests_games_go_to_another(rig, clock):
    join(rig, "asleep")
    submit(rig)
    settle(rig)
    lease = offers(rig)["asleep-0"]
    games = lease.claim()["games"]
    Members(rig.redis).dismiss("asleep-0")
    join(rig, "awake")
    settle(rig)
    assert offers(rig)["awake-0"].claim()["games"] == games
    assert not lease.commit({"nodes": 0}, 0)


def test_a_new_leader_leaves_the_guests_their_tasks(rig):
    join(rig, "laptop", workers=2)
    job = submit(rig)
    settle(rig)
    before = {member: it.name for member, it in offers(rig).items()}
    rig.lead()
    settle(rig)
    assert {member: it.name for member, it in offers(rig).items()} == before
    assert rig.redis.hlen(keys.job(job, "tasks")) == 4

    rig.store.control(job, "cancel")
    other = submit(rig)
    settle(rig)
    assert [it.name.job for it in offers(rig).values()] == [other, other]


def test_a_task_that_a_dying_leader_never_offered_is_dealt_again(rig):
    join(rig, "laptop")
    job = submit(rig)
    settle(rig)
    games = offers(rig)["laptop-0"].claim()["games"]
    rig.redis.delete(keys.HOLDERS, f"{keys.PREFIX}leases", keys.OFFERS)
    rig.lead()
    settle(rig)
    assert offers(rig)["laptop-0"].claim()["games"] == games
    assert rig.redis.hlen(keys.job(job, "tasks")) == 3
