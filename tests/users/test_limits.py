"""A user's limits on priority, open jobs and storage."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyworks import JobFailedError, kinds
from plyworks.store.books import footprint
from plyworks.store.errors import ForbiddenError
from plyworks.store.jobs import JobStore, Submission
from plyworks.store.users import Users
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.jobs.rig import POSITION, Rig
from tests.users.team import BOOK, JOB, REOPENING, finish, refusal, reopen

MB = 2**20


def with_input(size):
    return Submission("analyse", "large", 1, {}, {"data": records.pack(bytes(size))})


def test_a_member_may_lower_a_priority_but_not_raise_it(team):
    ann = team.add("ann")
    job = team.submit(ann, priority=-5)
    for path, body in (("/api/jobs", JOB), (f"/api/jobs/{job}/extend", {"depth": 2})):
        response = team.ask(ann, "POST", path, body | {"priority": 1})
        assert refusal(response) == (403, "priority_limit")
        assert "user change ann --max-priority" in response.json()["error"]
    team.direct.change_user("ann", max_priority=1)
    team.submit(ann, priority=1)
    team.submit(team.add("boss", "admin"), priority=100)


def test_submissions_at_one_moment_do_not_pass_the_limit_of_open_jobs(team):
    ann = team.add("ann", max_open_jobs=3)
    first = team.submit(ann, key="first")
    team.submit(team.add("bob"))
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda _: team.ask(ann, "POST", "/api/jobs", JOB), range(8)))
    assert [refusal(it) for it in answers if it.is_error] == [(403, "open_jobs_limit")] * 6
    assert team.submit(ann, key="first") == first
    team.direct.job(first).cancel()
    team.submit(ann)


def test_resuming_a_job_needs_room_too(team):
    ann = team.client(team.add("ann", max_open_jobs=1))
    book = ann.keep_book("hers", **BOOK).job
    book.cancel()
    other = ann.submit(JOB)
    with pytest.raises(ForbiddenError, match="limit of 1 that are open"):
        book.resume()
    other.cancel()
    assert book.resume()["state"] == "queued"


@pytest.mark.parametrize("way", REOPENING, ids=lambda it: it[0])
def test_a_full_queue_keeps_a_finished_book_closed(team, way):
    ann = team.add("ann")
    book = team.client(ann).keep_book("hers", **BOOK).job.id
    finish(team, book)
    team.direct.config(max_open_jobs=1)
    other, before = team.submit(ann), team.everything()
    refused = reopen(team, ann, book, way)
    assert refused.status_code == 503
    assert "the queue is full" in refused.json()["error"]
    assert team.everything() == before
    team.direct.job(other).cancel()
    assert reopen(team, ann, book, way).is_success


@pytest.mark.parametrize("limit", ["open_jobs", "storage"])
def test_so_does_every_way_to_open_a_finished_book_again(team, limit):
    ann = team.add("ann", max_open_jobs=1, max_storage_mb=1)
    for request in REOPENING:
        book = team.client(ann).keep_book("hers", **BOOK)
        finish(team, book.job.id)
        other = team.submit(ann)
        if limit == "storage":
            team.direct.job(other).cancel()
            team.redis.hincrby(keys.STORAGE, "ann", MB)
        before = team.everything()
        assert refusal(reopen(team, ann, book.job.id, request)) == (403, f"{limit}_limit")
        assert team.everything() == before
        team.direct.job(other).delete()
        team.redis.hincrby(keys.STORAGE, "ann", -MB * (limit == "storage"))
        assert reopen(team, ann, book.job.id, request).is_success
        assert book.job.status()["state"] != "done"
        book.drop()


def test_a_job_that_does_not_fit_leaves_nothing_behind(team):
    team.add("ann", max_storage_mb=8)
    store = JobStore(team.redis, owner="ann")
    first = store.submit(with_input(4 * MB), 0, None)
    before = team.everything()
    in_pieces = {str(it): records.pack(bytes(MB)) for it in range(6)}
    for job in (with_input(4 * MB), Submission("analyse", "uploaded ahead", 1, {}, in_pieces)):
        with pytest.raises(ForbiddenError, match="limit of 8 MB of storage"):
            store.submit(job, 0, None)
    assert team.everything() == before
    store.delete(first)
    store.submit(with_input(4 * MB), 0, None)


def test_storage_is_what_the_jobs_hold_as_they_come_run_and_go(team):
    rig, rng, names = Rig(team.redis), random.Random(3), ("ann", "Bob")
    stores = [JobStore(team.redis, owner=it) for it in names]
    for name in names:
        team.add(name)
    for _ in range(40):
        fields = {"game": "kamisado", "positions": [POSITION] * rng.randint(1, 30), "depth": 1}
        jobs = rig.store.newest(100)
        if rng.random() < 0.25 and jobs:
            rig.store.delete(rng.choice(jobs).id)
        elif rng.random() < 0.5:
            rng.choice(stores).submit(kinds.prepare("analyse", fields), 0, None)
        rig.step()
        if rig.mailbox.messages:
            rig.work()
        for name, counted in Users(team.redis).stored_bytes().items():
            own = [it.id for it in rig.store.newest(100) if it.owner == name]
            parts = [keys.job(job, part) for job in own for part in ("input", "output")]
            held = sum(footprint(it) for part in parts for it in team.redis.hvals(part))
            assert held + 1_000 * len(own) <= counted <= held + 2_500 * len(own)
    assert any(team.redis.exists(keys.job(it.id, "output")) for it in rig.store.newest(100))
    for job in rig.store.newest(100):
        rig.store.delete(job.id)
    assert Users(team.redis).stored_bytes() == dict.fromkeys(names, 0)


def test_a_job_stops_once_its_output_passes_the_limit_and_goes_on_when_there_is_room(team):
    team.add("ann", max_storage_mb=1)
    rig, store = Rig(team.redis), JobStore(team.redis, owner="ann")
    fields = {"game": "kamisado", "positions": [POSITION] * 200, "depth": 1}
    job = team.direct.job(store.submit(kinds.prepare("analyse", fields), 0, None))
    room = MB - Users(team.redis).stored_bytes()["ann"] - 2_000
    ballast = store.submit(with_input(room * 8 // 9), 0, None)
    store.control(ballast, "cancel")
    rig.drain()
    with pytest.raises(JobFailedError, match=f"limit of 1 MB.*plyworks resume {job.id}"):
        job.result()
    assert 0 < job.status()["progress"]["done"] < 200
    with pytest.raises(ForbiddenError, match="limit of 1 MB"):
        job.resume()
    store.delete(ballast)
    job.resume()
    rig.drain()
    assert rig.scores(job.id) == list(range(200))
