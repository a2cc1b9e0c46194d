"""Steps through the real scheduler, scripts and leases, with the test deciding every event."""

import secrets

from plyworks import kinds
from plyworks.scheduler.leader_session import LeaderSession
from plyworks.store.jobs import JobStore
from plyworks.store.scripts import store_scripts
from plyworks_engine.values.findings import Finding
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.leases import Lease
from plyworks_workers.queue.scripts import Scripts
from plyworks_workers.tasks.searches import Answer

POSITION = "d1d5"


class Mailbox:
    """Takes a back end's place, so that a test can lose, repeat and reorder messages."""

    note = ""

    def __init__(self, slots):
        self.slots, self.messages = slots, []

    def send(self, names, game_version=None):
        self.messages += sorted(names)

    def tend(self, live_workers):
        return self.slots

    def want(self, workers):
        self.wanted = workers


class Rig:
    def __init__(self, redis, slots=2):
        self.redis, self.store, self.mailbox = redis, JobStore(redis), Mailbox(slots)
        self.lead()

    def lead(self):
        """A new session, as after a restart or a takeover."""
        epoch = secrets.token_hex(8)
        assert store_scripts(self.redis).run("lead", "rig", epoch, 0, 60_000, COMPATIBILITY, "")
        self.session = LeaderSession(self.store, self.mailbox, epoch)

    def step(self):
        events = [it.decode() for it in self.redis.lpop(keys.EVENTS, 10_000) or ()]
        self.session.handle([event for event in events if event != "*"])
        self.session.sweep()
        self.session.dispatch()

    def submit(self, positions=1, priority=0, key=None, owner=""):
        fields = {"game": "kamisado", "positions": [POSITION] * positions, "depth": 1}
        store = JobStore(self.redis, owner=owner) if owner else self.store
        return store.submit(kinds.prepare("analyse", fields), priority, key)

    def claim(self, name=None):
        """The lease and the task of a message, by default the oldest. The task may be None."""
        lease = Lease(Scripts(self.redis), name or self.mailbox.messages.pop(0), "worker")
        return lease, lease.claim()

    def commit(self, lease, task, seconds=0.3):
        """Each search gets its own number as its score, and costs one node."""
        numbers = [stored["number"] for stored in task["searches"]]
        answers = [Answer(n, Finding(n, (), 1, None, None, 1, True), 0, False) for n in numbers]
        result = {
            "nodes": len(answers),
            "answers": [it._asdict() for it in answers],
            "seconds": seconds,
        }
        return lease.commit(result, 0.001)

    def work(self):
        """Does the oldest message's task, lets the scheduler answer, and returns the job's ID."""
        lease, task = self.claim()
        if task:
            self.commit(lease, task)
        self.step()
        return lease.name.job

    def drain(self):
        self.step()
        while self.mailbox.messages:
            self.work()

    def scores(self, job_id):
        report = kinds.report(self.store, self.store.read(job_id))
        return [entry["score"] for entry in report["positions"]]

    def remove_everything(self):
        for key in self.redis.keys(f"{keys.PREFIX}*"):
            self.redis.delete(key)
