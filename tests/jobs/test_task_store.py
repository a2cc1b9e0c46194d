"""What every `TaskStore` promises, on the real Redis, and how a worker finds a task's function."""

import subprocess
import sys

import pytest

from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.teams import load_table, save_table
from plyworks_workers.queue.connection import RedisAddress
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import run_task
from tests.tournaments.conftest import stage  # noqa: F401
from tests.tournaments.stage import movers, tournament


@pytest.fixture
def store(spare_redis):
    return RedisTaskStore(spare_redis)


@pytest.fixture
def job_id(stage):  # noqa: F811
    return stage.enter(tournament(players=movers(2)))


def test_input_is_added_once_and_never_to_a_deleted_job(store, job_id):
    store.add_input(job_id, {"a": b"first"})
    store.add_input(job_id, {"a": b"second", "b": b"\xff"})
    assert store.read(job_id, "input", ["b", "missing", "a"]) == [b"\xff", None, b"first"]
    assert store.read(job_id, "output", ["a"]) == [None]
    assert store.read(job_id, "input", []) == []
    store.add_input("deleted", {"a": b"first"})
    assert store.read("deleted", "input", ["a"]) == [None]


def test_presence_tells_running_ended_and_deleted_jobs_apart(store, stage):  # noqa: F811
    ended = stage.play(tournament(players=movers(2))).job.id
    running = stage.enter(tournament(players=movers(3)))
    assert store.presence([ended, "deleted", running]) == ["inactive", "deleted", "active"]
    assert store.presence([]) == []


def test_proofs_and_tables_come_back_as_saved(store, job_id):
    store.save_proofs({b"\x00key": b"proof"})
    assert store.read_proofs([b"other", b"\x00key"]) == [None, b"proof"]
    save_table(store, f"{job_id}:0", b"entries")
    assert [load_table(store, f"{job_id}:{it}") for it in (0, 1)] == [b"entries", b""]


def test_minor_tables_make_way_for_those_of_long_searches(store, job_id, monkeypatch):
    monkeypatch.setattr("plyworks_workers.queue.task_store._MOST_TABLES", 2)
    for number, is_minor in enumerate([False, True, True]):
        assert save_table(store, f"{job_id}:{number}", b"entries", is_minor)
    assert [bool(load_table(store, f"{job_id}:{it}")) for it in range(3)] == [True, False, True]


def test_a_subscriber_gets_only_its_own_teams_batches(store):
    batches = (it for it in store.subscribe("job:0") if it is not None)
    assert next(batches) == b""
    store.publish("job:1", b"theirs")
    store.publish("job:0", b"ours")
    assert next(batches) == b"ours"


def test_an_absent_store_raises_its_error_and_costs_a_search_only_its_saved_table(tmp_path):
    store = RedisTaskStore(RedisAddress.parse(f"unix://{tmp_path}/absent").connect())
    with pytest.raises(store.error):
        store.read("job", "input", ["setup"])
    save_table(store, "job:0", b"entries")


def test_a_kinds_own_task_runs_only_by_the_function_that_the_worker_was_given(store):
    context, task = TaskContext(store), {"type": "kind", "count": 7}
    assert run_task(task, context, lambda task, _: {"nodes": task["count"]}) == {"nodes": 7}
    with pytest.raises(LookupError, match="type 'kind'"):
        run_task(task, context)
    with pytest.raises(LookupError, match="type 'unknown'"):
        run_task({"type": "unknown"}, context, lambda *_: {"nodes": 0})


def test_no_task_module_is_loaded_before_its_first_task():
    program = "import sys, plyworks_workers.worker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "plyworks_workers.tasks" in loaded
    assert not [it for it in loaded if it.startswith("plyworks_workers.tasks.")]


def test_a_table_that_would_fill_redis_is_refused(store, spare_redis, monkeypatch):
    spare_redis.hset("plyworks:job:j", "state", "running")
    memory = {"used_memory": 3 << 20, "maxmemory": 20 << 20}  # Other tests share the real limit.
    monkeypatch.setattr(spare_redis, "info", lambda section: memory)
    assert save_table(store, "j:0", bytes(4 << 20))
    assert not save_table(store, "j:0", bytes(16 << 20))
    assert len(load_table(store, "j:0")) == 4 << 20
