"""Whatever happens in whatever order, a job ends with each piece of its work counted once."""

import random

import pytest

from plyworks import UnknownJobError
from plyworks.store.scripts import Deposed
from plyworks_workers.queue import keys
from tests.support.clusters import contents


class Mischief:
    """Everything that workers, messages, clients and orchestrators can do, one step at a time."""

    def __init__(self, rig, seed):
        self.rig, self.random = rig, random.Random(seed)
        self.sizes, self.held, self.frozen, self.deleted = {}, [], {}, set()
        self.crashes = 0

    def submit(self):
        size = self.random.randint(1, 12)
        self.sizes[self.rig.submit(size, self.random.randint(0, 1))] = size

    def deliver(self):
        if messages := self.rig.mailbox.messages:
            name = self.random.choice(messages)
            if self.random.random() < 0.8:  # Otherwise it will come again.
                messages.remove(name)
            lease, task = self.rig.claim(name)
            self.held += [(lease, task)] if task else []

    def lose_a_message(self):
        del self.rig.mailbox.messages[:1]

    def commit(self):
        if self.held:  # It stays held, to be committed again.
            self.rig.commit(*self.random.choice(self.held[-4:]), seconds=0.1)

    def hand_back(self):
        if self.held:
            self.random.choice(self.held[-4:])[0].give_up()

    def crash(self):
        if self.held and self.crashes < 3:  # One more could rightly fail a job.
            self.crashes += 1
            self.held[-1][0].give_up("it crashed")

    def control(self):
        if job := self._some_job():
            action = self.random.choice(["pause", "resume", "resume", "cancel"])
            self.rig.store.control(job, action)

    def delete(self):
        if job := self._some_job():
            self.rig.store.delete(job)
            self.deleted.add(job)

    def check(self):
        for job_id in self.sizes.keys() - self.deleted:
            job = self.rig.store.read(job_id)
            assert job.done <= job.nodes <= job.total
            if job.ended:
                assert self.frozen.setdefault(job_id, vars(job)) == vars(job)

    def _some_job(self):
        jobs = [job for job in self.sizes if job not in self.deleted]
        return self.random.choice(jobs) if jobs else None


@pytest.mark.parametrize("seed", range(12))
def test_no_order_of_events_loses_or_repeats_work(rig, seed):
    rig.mailbox.slots = 3
    it = Mischief(rig, seed)
    weights = {
        **{it.submit: 2, it.deliver: 12, it.commit: 10, rig.step: 10, rig.lead: 2},
        **{it.lose_a_message: 1, it.hand_back: 2, it.crash: 1, it.control: 2, it.delete: 0.3},
    }
    for event in it.random.choices(list(weights), list(weights.values()), k=200):
        event()
        it.check()

    for lease, _ in it.held:
        lease.give_up()
    for job in it.sizes.keys() - it.deleted:
        rig.store.control(job, "resume")
    rig.lead()
    rig.drain()
    it.check()
    for job_id, size in it.sizes.items():
        if job_id in it.deleted:
            assert rig.redis.keys(f"{keys.job(job_id)}*") == []
        elif (job := rig.store.read(job_id)).state != "cancelled":
            assert (job.state, job.done, job.nodes) == ("done", size, size)
            assert rig.scores(job_id) == list(range(size))
    assert not rig.redis.exists(keys.ACTIVE, keys.HOLDERS, f"{keys.PREFIX}leases")


def test_the_first_commit_wins(rig):
    job = rig.submit()
    rig.step()
    lease, task = rig.claim()
    assert rig.claim(lease.name)[1] is None
    assert [rig.commit(lease, task), rig.commit(lease, task)] == [True, False]
    assert rig.store.read(job).nodes == 1


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_a_commit_to_an_ended_job_writes_nothing(rig, ending):
    job = rig.submit()
    rig.step()
    lease, task = rig.claim()
    rig.store.delete(job) if ending == "delete" else rig.store.control(job, "cancel")
    before = contents(rig.redis)
    assert not lease.renew()
    assert not rig.commit(lease, task)
    assert contents(rig.redis) == before


def test_a_deposed_orchestrator_can_store_nothing(rig):
    rig.step()
    job, deposed = rig.submit(), rig.session
    rig.lead()
    deposed.handle([job])
    with pytest.raises(Deposed):
        deposed.dispatch()
    assert (rig.mailbox.messages, rig.store.read(job).tasks) == ([], 0)


def test_a_task_that_keeps_crashing_fails_its_own_job_with_the_cause(rig):
    doomed, other = rig.submit(), rig.submit(3)
    rig.step()
    while rig.mailbox.messages:
        lease, task = rig.claim()
        lease.give_up("it ran out of memory") if lease.name.job == doomed else rig.commit(
            lease, task
        )
        rig.step()
    failed = rig.store.read(doomed)
    assert (failed.state, rig.store.read(other).state) == ("failed", "done")
    assert "4 times; the last time, it ran out of memory" in failed.error
    rig.store.control(doomed, "resume")
    rig.drain()
    resumed = rig.store.read(doomed)
    assert (resumed.state, resumed.error) == ("done", None)
    assert rig.scores(doomed) == list(range(resumed.total))


def test_handing_a_task_back_costs_no_attempt(rig):
    job = rig.submit()
    for _ in range(10):
        rig.step()
        rig.claim()[0].give_up()
    rig.drain()
    assert rig.store.read(job).state == "done"


def test_a_crashed_batch_is_tried_again_item_by_item(rig):
    rig.mailbox.slots = 1
    job = rig.submit(30)
    rig.step()
    rig.commit(*rig.claim(), seconds=0.001)
    rig.step()
    lease, batch = rig.claim()
    assert len(batch["searches"]) > 1
    lease.give_up("it crashed")
    for search in batch["searches"]:
        rig.step()
        lease, task = rig.claim()
        assert task["searches"] == [search]
        rig.commit(lease, task)
    rig.drain()
    assert rig.scores(job) == list(range(30))


def test_last_stands_for_the_job_that_was_submitted_last(rig):
    rig.submit()
    newest = rig.submit()
    assert rig.store.read("last").id == newest


@pytest.mark.parametrize(
    "job_id", ["0123456789ab", "last", "", "*", "0123456789ab:input", "é" * 500]
)
def test_an_unknown_id_is_unknown(rig, job_id):
    with pytest.raises(UnknownJobError):
        rig.store.read(job_id)
