"""The scheduler's cost does not grow with its queue, and it says how many workers that wants."""

import sys
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import kinds
from plyworks.scheduler import job_run
from plyworks.scheduler.run_queue import RunQueue
from plyworks_workers.queue import keys


def calls_for_one_result(rig):
    """Those within the scheduler's own modules."""
    lease, task = rig.claim()
    rig.redis.delete(keys.EVENTS)
    rig.commit(lease, task)
    calls = []
    sys.setprofile(lambda frame, event, _: calls.append(frame.f_code.co_filename))
    try:
        rig.session.handle([lease.name.job])
        rig.session.dispatch()
    finally:
        sys.setprofile(None)
    return sum("/scheduler/" in it for it in calls)


def test_a_result_costs_the_same_among_many_jobs(rig):
    costs = []
    for more in (5, 150):
        for _ in range(more):
            rig.submit(5)
        rig.step()
        costs.append(calls_for_one_result(rig))
    assert 0 < costs[1] < 1.2 * costs[0]


def fake_run(name, priority, tasks, service, paused, waits, has_had_a_worker, was_recalled):
    return SimpleNamespace(
        **{"id": name, "priority": priority, "service": service, "paused": paused},
        **{"game_version": None, "is_timed": False, "waits_for_a_result": waits},
        **{"is_background": False, "owner": "", "at_hosts": range(tasks)},
        **{"has_had_a_worker": has_had_a_worker, "was_recalled": was_recalled},
        ledger=SimpleNamespace(open_tasks=range(tasks)),
        rank=lambda: (-priority, tasks, service),
        long_task=lambda at_any_cost: tasks,
    )


NAMES, FEW = st.sampled_from("abcdefgh"), st.integers(0, 2)
RUNS = st.builds(fake_run, NAMES, FEW, FEW, st.integers(0, 12), *[st.booleans()] * 4)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(RUNS | NAMES, max_size=25))
def test_the_agenda_chooses_as_a_look_at_every_job_would(changes):
    queue, runs = RunQueue(), {}
    for change in changes:
        if isinstance(change, str):
            queue.remove(change)
            runs.pop(change, None)
        else:
            queue.update(change)
            runs[change.id] = change
        ready = [it for it in runs.values() if not (it.paused or it.waits_for_a_result)]
        ready.sort(key=lambda it: it.rank())
        holders = [it for it in runs.values() if it.ledger.open_tasks]
        assert queue.firsts()[:1] == ready[:1]
        assert queue.holders() == sorted(holders, key=lambda it: it.rank(), reverse=True)
        assert queue.tasks.total() == sum(len(it.ledger.open_tasks) for it in holders)
        assert queue.least_service() == min((it.service for it in runs.values()), default=0)
        for holder in holders:
            found = [it for it in queue.firsts() if queue.must_make_way(holder, it)]
            assert found[:1] == [it for it in ready if queue.must_make_way(holder, it)][:1]


def test_a_cluster_without_workers_wants_one_for_each_job_that_can_run(rig):
    rig.mailbox.slots = 0
    jobs = [rig.submit(100) for _ in range(3)]
    rig.store.control(jobs[0], "pause")
    rig.step()
    assert rig.mailbox.wanted == 2
    rig.mailbox.slots = 2
    rig.store.control(jobs[0], "cancel")
    rig.drain()
    rig.step()
    assert rig.mailbox.wanted == 0


def test_a_job_wants_more_workers_only_if_it_is_long_and_can_use_them(rig, monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(job_run, "time", clock)

    def wanted(positions, seconds_a_task, **options):
        fields = {"game": "kamisado", "positions": ["d1d5"] * positions, "depth": 1} | options
        job_id = rig.store.submit(kinds.prepare("analyse", fields), 0, None)
        rig.step()
        for _ in range(2):  # Its pace is known from the second result on.
            clock.now += seconds_a_task
            rig.work()
        rig.step()
        rig.store.control(job_id, "cancel")
        rig.mailbox.messages.clear()
        return rig.mailbox.wanted

    assert wanted(20, 1) == 2
    assert wanted(20, 100) == 5
    assert wanted(20, 100, workers=3) == 3
    assert wanted(3, 100) == 1
