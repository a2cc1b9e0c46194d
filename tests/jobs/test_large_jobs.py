"""A page costs a page, and large inputs and results travel in pieces."""

import json
from random import Random

import pytest

from plyworks import ClusterError, InputError, kinds
from plyworks.kinds.analysis.stored import CHUNK
from plyworks.store import jobs
from plyworks.store.migrate import migrate
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.release.redis_sample import as_format_1

SIZE = 6 * CHUNK + 1


def finish_unevenly(rig, random):
    """Tasks end early, so that later ones mix what was handed back with what is new."""
    rig.step()
    while rig.mailbox.messages:
        lease, task = rig.claim()
        done = task["searches"][: random.randint(1, len(task["searches"]))]
        rig.commit(lease, {"searches": done}, seconds=len(done) / 2_000)
        rig.step()


def page(rig, job_id, start, stop):
    result = kinds.report(rig.store, rig.store.read(job_id), part=slice(start, stop))
    return [it["score"] for it in result["positions"]]


def test_a_page_reads_only_its_own_chunk(rig):
    job_id = rig.submit(SIZE)
    finish_unevenly(rig, Random(1))
    assert rig.scores(job_id) == list(range(SIZE))
    for start, stop in [(0, 1), (CHUNK - 1, CHUNK + 1), (SIZE - 2, SIZE + 5), (SIZE, SIZE + 1)]:
        assert page(rig, job_id, start, stop) == list(range(SIZE))[start:stop]

    for part, own in [("input", ["entries:1"]), ("output", map(str, range(CHUNK, 2 * CHUNK)))]:
        others = {it.decode() for it in rig.redis.hkeys(keys.job(job_id, part))} - {*own}
        rig.redis.hset(keys.job(job_id, part), mapping=dict.fromkeys(others, "unreadable"))
    assert page(rig, job_id, CHUNK, 2 * CHUNK) == list(range(CHUNK, 2 * CHUNK))


def test_an_older_job_whose_outputs_span_chunks_is_paged_too(rig):
    job_id = rig.submit(2 * CHUNK + 1)
    finish_unevenly(rig, Random(2))
    found = [it for _, output in rig.store.outputs(job_id) for it in output]
    rig.redis.delete(keys.job(job_id, "output"))
    for output in (found[::2], found[1::2]):
        rig.redis.hset(keys.job(job_id, "output"), output[0][0], records.pack(output))
    as_format_1(rig.redis, job_id)
    migrate(rig.redis)
    assert page(rig, job_id, CHUNK - 2, 2 * CHUNK + 1) == list(range(CHUNK - 2, 2 * CHUNK + 1))


@pytest.fixture
def small_loads(monkeypatch):
    monkeypatch.setattr(jobs, "_LOAD_BYTES", 1)


def test_input_that_arrives_in_parts_is_whole_or_gone(rig, small_loads):
    job_id = rig.submit(CHUNK + 1, key="once")
    stored = set(rig.redis.keys())
    assert rig.submit(CHUNK + 1, key="once") == job_id
    with pytest.raises(InputError, match="different job"):
        rig.submit(CHUNK + 2, key="once")
    assert set(rig.redis.keys()) == stored
    finish_unevenly(rig, Random(3))
    assert rig.scores(job_id) == list(range(CHUNK + 1))


def test_a_job_is_refused_if_redis_has_lost_some_of_its_input(rig, small_loads, monkeypatch):
    run = rig.store._scripts.run

    def losing(name, *arguments):
        if name == "submit":
            rig.redis.hdel(keys.job(arguments[0], "input"), "entries:0")
        return run(name, *arguments)

    monkeypatch.setattr(rig.store._scripts, "run", losing)
    with pytest.raises(ClusterError, match="submit it again"):
        rig.submit(CHUNK + 1)
    assert rig.redis.keys(keys.job("*")) == []


def test_the_input_of_a_client_that_died_goes_after_an_hour(rig):
    for job_id in ("old", "new"):
        rig.store._scripts.run("upload", job_id, "entries:0", "chunk")
    rig.redis.zincrby(keys.PREFIX + "uploads", -3_600_001, "old")
    rig.store.forget_uploads()
    assert rig.redis.keys(keys.job("*")) == [keys.job("new", "input").encode()]


def test_a_large_result_is_the_same_however_it_is_fetched(cluster):
    job = cluster.client.analyse("kamisado", positions=["d1d5", "a1a4"] * 1_300, depth=1)
    whole = job.wait()
    assert len(whole["result"]["positions"]) == 2_600
    assert json.loads(cluster.run("result", job.id, "--json").stdout) == whole
    assert list(job.positions()) == whole["result"]["positions"]
    assert "and 1,600 more" in cluster.run("result", job.id).stdout
