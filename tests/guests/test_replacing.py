"""Taking a guest's results out of a job that is large, limited or just being cancelled."""

import pytest

from plyworks.kinds.tournament import games_planner
from plyworks.store.guest_results import replace_results
from plyworks.store.jobs import JobStore
from plyworks.store.users import Users
from plyworks_workers.queue import keys
from tests.guests.test_checks import (  # noqa: F401
    PLAIN,
    alone,
    analysis,
    clock,
    none_repeated,
    outcome,
    shares,
    stand_ins,
)
from tests.jobs.conftest import spare_redis  # noqa: F401
from tests.jobs.rig import Rig
from tests.support.guest_checks import another_game, changed_answer, honest
from tests.tournaments.stage import tournament

# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("none_repeated")

LONG = tournament(pairs=160)


@pytest.fixture
def small_steps(stand_ins, monkeypatch):
    monkeypatch.setattr(games_planner, "_CHUNKS_A_STEP", 1)
    stand_ins.item_seconds = 0.05


def with_a_cheats_results(stand_ins, fields, cheat=another_game):
    job_id = stand_ins.submit(fields)
    return stand_ins.finish(job_id, {"eve": cheat}, until=lambda run: shares(stand_ins, run))


def test_other_jobs_go_on_while_a_large_one_is_sifted(stand_ins, small_steps):
    job = stand_ins.finish(stand_ins.submit(LONG), {"eve": another_game})
    replace_results(stand_ins.redis, "eve")
    rig = Rig(stand_ins.redis)
    other = rig.submit()
    rig.redis.delete(keys.EVENTS)
    rig.step()
    assert "taking out a guest's results" in rig.store.read(job.id).detail
    assert [it.job for it in rig.mailbox.messages] == [other]
    for _ in range(4):
        rig.redis.delete(keys.EVENTS)  # It needs no event.
        rig.step()
    assert job.id in [it.job for it in rig.mailbox.messages]


@pytest.mark.parametrize("steps", [1, 3])
def test_a_new_leader_or_another_cheat_may_come_half_way(stand_ins, small_steps, steps):
    guests = {"ada": honest, "bob": another_game, "eve": another_game}
    job_id = stand_ins.submit(LONG)
    stand_ins.finish(job_id, guests, until=lambda run: stand_ins.store.read(job_id).done > 300)
    replace_results(stand_ins.redis, "eve")
    run = stand_ins.load(job_id)
    for _ in range(steps):
        run.absorb_results()
        assert (run.open_task(1), run.open_guest_task("ada", 2)) == (None, None)
        assert run.store(stand_ins.fence)
    assert replace_results(stand_ins.redis, "bob") == [job_id]
    while steps > 1 and run.is_replacing:
        run.absorb_results()
        run.store(stand_ins.fence)
    assert outcome(stand_ins, stand_ins.finish(job_id)) == alone(stand_ins, LONG)


def test_the_games_that_are_kept_are_charged_to_the_owner(stand_ins):
    def footprint():
        parts = (stand_ins.redis.hvals(keys.job(job.id, it)) for it in ("input", "output"))
        return sum(96 + len(it) + len(it) // 8 for part in parts for it in part)

    Users(stand_ins.redis).add("owner", "member")
    stand_ins.store = JobStore(stand_ins.redis, owner="owner")
    job = stand_ins.finish(stand_ins.submit(PLAIN), {"eve": another_game})
    before, charged = footprint(), int(stand_ins.redis.hget(f"{keys.PREFIX}storage", "owner"))
    replace_results(stand_ins.redis, "eve")
    stand_ins.finish(job.id)
    after = int(stand_ins.redis.hget(f"{keys.PREFIX}storage", "owner"))
    assert after - charged == footprint() - before > 0


@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize("fields", [PLAIN, analysis()], ids=["games", "searches"])
def test_a_job_that_is_cancelled_meanwhile_still_loses_them(stand_ins, fields, is_loaded):
    cheat = another_game if fields is PLAIN else changed_answer
    before = with_a_cheats_results(stand_ins, fields, cheat)
    run = stand_ins.load(before.id)
    replace_results(stand_ins.redis, "eve")
    stand_ins.store.control(before.id, "cancel")
    if is_loaded:
        run.absorb_results()
        while run.store(stand_ins.fence):
            if task_id := run.open_task(1) or next(iter(run.at_hosts), None):
                stand_ins.perform(run, task_id)
    job = stand_ins.finish(before.id)
    assert (job.state, shares(stand_ins, job)["eve"][0]) == ("cancelled", 0)
    assert before.done <= job.done < job.total


def test_a_job_that_fails_meanwhile_says_so(stand_ins):
    job = with_a_cheats_results(stand_ins, PLAIN)
    run = stand_ins.load(job.id)
    replace_results(stand_ins.redis, "eve")
    run.ledger.flush(stand_ins.fence, {}, ending=("failed", "it broke"))
    assert "still has a revoked guest's results" in stand_ins.store.read(job.id).error
    stand_ins.store.control(job.id, "resume")
    assert outcome(stand_ins, stand_ins.finish(job.id)) == alone(stand_ins, PLAIN)
