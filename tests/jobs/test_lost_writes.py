"""Redis goes back in time under a leader and workers that go on, and every planner ends right."""

from random import Random

import pytest

from plyworks.store.scripts import Deposed, Rewound
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.queue import keys
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import run_task
from tests.jobs.rig import Rig
from tests.support.every_kind import (
    WORKLOADS,
    outcome_of,
    remove,
    require_every_kind,
    workers_environment,
)


class TimeMachine(Rig):
    """Runs real tasks. The messages go back with Redis, as Celery's do."""

    def __init__(self, redis):
        super().__init__(redis, slots=3)
        self._context = TaskContext(RedisTaskStore(redis))
        self._leases, self._running = [], []
        self.rewinds_noticed = 0

    def step(self):
        try:
            super().step()
        except Deposed as ending:
            self.rewinds_noticed += isinstance(ending, Rewound)
            self.lead()

    def snapshot(self):
        stored = {key: self.redis.dump(key) for key in self.redis.scan_iter()}
        return stored, list(self.mailbox.messages)

    def rewind(self, snapshot):
        stored, self.mailbox.messages = snapshot[0], list(snapshot[1])
        self.remove_everything()
        for key, value in stored.items():
            self.redis.restore(key, 0, value)

    def run(self, workload, earlier=None, seed=None):
        """With a seed, the latest writes are lost again and again."""
        job_id = self.store.submit(workload.prepare(self.store, earlier), 0, None)
        chance, history = Random(seed), [self.snapshot()]
        losses = 0 if seed is None else 6
        for _ in range(3_000):
            has_ended = self.store.read(job_id).ended
            if losses and (has_ended or chance.random() < 0.08):
                losses -= 1
                del history[max(len(history) - chance.randint(1, 12), 1) :]
                self.rewind(history[-1])
            elif has_ended:
                return job_id
            else:
                self._act(chance)
                history += [self.snapshot()] if losses else []
        raise AssertionError(f"the job is stuck: {vars(self.store.read(job_id))}")

    def _act(self, chance):
        messages, action = self.mailbox.messages, chance.choice(["lead", "claim", "commit"])
        if action == "claim" and messages:
            lease, task = self.claim(messages.pop(chance.randrange(len(messages))))
            self._running += [(lease, task)] if task else []
        elif action == "commit" and self._running:
            lease, task = self._running.pop(chance.randrange(len(self._running)))
            self._context.prepare(task["variant"][0])
            self._context.task_name = str(lease.name)
            # The pace decides the next batches, so that a number is dealt again for other work.
            seconds = chance.choice([0.01, 0.1, 1])
            lease.commit(run_task(task, self._context) | {"seconds": seconds}, 0)
            self._leases.append(lease)
        elif action == "lead":
            if not (messages or self._running):
                for lease in self._leases:  # One that has come back would expire.
                    lease.give_up()
            self.step()


def test_every_kind_of_job_has_a_workload():
    require_every_kind()


@pytest.mark.parametrize(
    "seeds", [range(1), pytest.param(range(1, 4), marks=pytest.mark.extended)], ids=["one", "more"]
)
@pytest.mark.parametrize("name", WORKLOADS)
def test_lost_writes_change_no_outcome(spare_redis, name, seeds, monkeypatch, tmp_path):
    for variable, value in workers_environment(tmp_path).items():
        monkeypatch.setenv(variable, value)
    machine, workload = TimeMachine(spare_redis), WORKLOADS[name]
    earlier = workload.after and machine.run(WORKLOADS[workload.after])
    undisturbed = outcome_of(workload, machine.store, machine.run(workload, earlier))
    for seed in seeds:
        job_id = machine.run(workload, earlier, f"{name} {seed}")
        assert outcome_of(workload, machine.store, job_id) == undisturbed, seed
        remove(machine.store, job_id)
    assert machine.rewinds_noticed


def test_a_lost_tasks_result_is_not_taken_for_the_task_that_has_its_number_now(spare_redis):
    machine = TimeMachine(spare_redis)
    machine.submit()
    before = machine.snapshot()
    machine.step()
    lost = machine.claim()
    machine.rewind(before)
    machine.step()
    machine.step()
    assert machine.mailbox.messages
    assert not machine.commit(*lost)


def test_a_result_that_is_lost_after_the_leader_has_read_it_is_computed_again(spare_redis):
    machine = TimeMachine(spare_redis)
    job = machine.submit()
    machine.step()
    before = machine.snapshot()
    machine.commit(*machine.claim())
    machine.session.handle([job])
    machine.rewind(before)
    with pytest.raises(Rewound):
        machine.session.dispatch()
    machine.lead()
    machine.drain()
    assert (machine.store.read(job).state, machine.store.read(job).nodes) == ("done", 1)


def test_half_a_lease_does_not_hold_a_task_for_ever(rig):
    rig.submit()
    rig.step()
    name = rig.mailbox.messages[0]
    assert rig.claim(name)[1] is not None
    assert rig.claim(name)[1] is None
    rig.redis.zrem(keys.PREFIX + "leases", str(name))
    assert rig.claim(name)[1] is not None
