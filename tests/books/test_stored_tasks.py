"""Jobs that 0.1.0 left with open tasks and an unread result, whose fields have no names."""

import gzip

import msgpack
import pytest

from plyworks.books.verification import verify
from plyworks.store.migrate import migrate
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.support.reference import DATA
from tests.tournaments.stage import Played

SAMPLE = msgpack.unpackb(gzip.decompress((DATA / "samples" / "tasks-1.msgpack.gz").read_bytes()))


def finish(rig, name):
    job_id = SAMPLE[name]["job"]
    for command in SAMPLE[name]["commands"]:
        rig.redis.execute_command(*command)
    assert rig.redis.hlen(keys.job(job_id, "results")) == 1
    migrate(rig.redis)
    rig.lead()
    rig.drain()
    job = rig.store.read(job_id)
    assert job.state == "done", job.error
    return job_id


@pytest.mark.parametrize("name", ["growth", "proof", "verdict"])
def test_a_book_is_finished(rig, name):
    job_id = finish(rig, name)
    with rig.book(job_id) as book:
        assert verify(book)["ok"]
        assert book.about.positions >= 40


def test_a_tournament_is_finished(rig):
    job_id = finish(rig, "tournament")
    result, _ = Played(rig.store, job_id).checked()
    assert result["games"] == 12


def test_new_tasks_have_named_fields(rig):
    job_id = rig.start("kamisado", positions=5, nodes=300)
    tasks = list(map(records.unpack, rig.redis.hvals(keys.job(job_id, "tasks"))))
    assert {(it["budget"]["nodes"], it["orders"][0]["root"]) for it in tasks} == {(300, 0)}
