"""The migration to Redis format 2: cut short, run twice at once, and beside earlier releases."""

import gzip
import multiprocessing
import os
import signal
from dataclasses import replace

import msgpack
import pytest
from redis import ResponseError

from plyworks import kinds
from plyworks.play.duels.duel import Duel
from plyworks.play.store import SessionStore
from plyworks.store import migrate as migration
from plyworks.store.jobs import JobStore
from plyworks.store.migrate import migrate
from plyworks.store.settings import read_settings
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.scripts import Scripts
from tests.release.redis_sample import DONE, restore
from tests.support.deployments import deployment_in
from tests.support.reference import DATA

TASKS = msgpack.unpackb(gzip.decompress((DATA / "samples" / "tasks-1.msgpack.gz").read_bytes()))


@pytest.fixture
def address(cluster):
    """Another database of the shared cluster's Redis, which no orchestrator watches."""
    return replace(cluster.home.redis_address(), database=1)


@pytest.fixture
def redis(address):
    connection = address.connect()
    clear(connection)
    yield connection
    clear(connection)


def clear(redis):
    if found := redis.keys(f"{keys.PREFIX}*"):
        redis.delete(*found)


def load_first_release(redis):
    """Jobs of every kind, with open tasks, unread results, split searches and a setting."""
    clear(redis)
    restore(redis, "1-bfbb9cc")
    with redis.pipeline() as commands:
        for command in (it for job in TASKS.values() for it in job["commands"]):
            commands.execute_command(*command)
        commands.hset(keys.PREFIX + "settings", "keep_days", 7).execute()


def contents(redis):
    read = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
    }
    return {key: read[redis.type(key)](key) for key in redis.keys(f"{keys.PREFIX}*")}


@pytest.fixture
def converted(redis):
    """What Redis holds after a migration that nothing disturbed."""
    load_first_release(redis)
    migrate(redis)
    return contents(redis)


def before_each_step(monkeypatch, act):
    """Calls `act` with the number of each script that the migration is about to run."""
    run, steps = Scripts.run, []

    def counted(self, name, *arguments):
        if "migrat" in name:
            steps.append(name)
            act(len(steps))
        return run(self, name, *arguments)

    monkeypatch.setattr(Scripts, "run", counted)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_migration_that_is_killed_at_any_step_loses_nothing(
    address, redis, converted, monkeypatch
):
    def die_at(last):
        before_each_step(monkeypatch, lambda n: n == last and os.kill(os.getpid(), signal.SIGKILL))
        migrate(address.connect())

    for last in range(1, 100):
        load_first_release(redis)
        process = multiprocessing.get_context("fork").Process(target=die_at, args=[last])
        process.start()
        process.join()
        assert redis.get(keys.FORMAT) == (b"1" if last == 1 else b"2")
        migrate(redis)
        assert contents(redis) == converted, last
        if process.exitcode != -signal.SIGKILL:
            break
    assert process.exitcode == 0 and last > 20


def test_a_process_that_is_overtaken_at_any_step_changes_nothing_more(redis, converted):
    def overtake_at(step, number):
        if number == step:
            migrate(redis)
            assert contents(redis) == converted
            # The jobs go on, and their tasks and plans must not come back.
            redis.delete(*redis.keys("*:tasks"), *redis.keys("*:plan"), *redis.keys("*:results"))
            later.append(contents(redis))

    for step in range(1, 100):
        load_first_release(redis)
        later = []
        with pytest.MonkeyPatch.context() as patch:
            before_each_step(patch, lambda number, step=step: overtake_at(step, number))
            migrate(redis)
        if not later:
            break
        assert contents(redis) == later[0], step
    assert step > 20


def test_once_done_it_costs_one_read_and_settings_are_kept(redis, converted, monkeypatch):
    assert read_settings(redis)["keep_days"] == 7
    sent, send = [], redis.execute_command
    monkeypatch.setattr(
        redis, "execute_command", lambda *it, **o: sent.append(it) or send(*it, **o)
    )
    migrate(redis)
    assert [it[0] for it in sent] == ["MGET"]


def test_many_jobs_are_taken_a_page_at_a_time(redis, converted, monkeypatch):
    load_first_release(redis)
    monkeypatch.setattr(migration, "_JOBS_AT_ONCE", 4)
    migrate(redis)
    assert contents(redis) == converted


def test_it_waits_for_an_earlier_orchestrator_to_stop(redis, monkeypatch):
    monkeypatch.setattr(migration, "_HEARTBEAT_SECONDS", 0)
    load_first_release(redis)
    Members(redis).heartbeat("old", "orchestrator", release="0.1.0")
    before = contents_without_events(redis)
    with pytest.raises(ClusterError, match=r"0\.1\.0 is running on .* `plyworks down`"):
        migrate(redis)
    assert contents_without_events(redis) == before
    Members(redis).dismiss("old")
    migrate(redis)
    assert redis.get(keys.FORMAT) == b"2"


def contents_without_events(redis):
    redis.delete(keys.EVENTS)
    return contents(redis)


def test_processes_of_an_earlier_release_that_are_under_way_are_shut_out(redis):
    load_first_release(redis)
    job_id = TASKS["growth"]["job"]
    (task_id,) = redis.hkeys(keys.job(job_id, "results"))
    redis.delete(keys.job(job_id, "results"))
    redis.hset(keys.LEADER, mapping={"epoch": "frozen", "compatibility": "0.1.0/1"})
    migrate(redis)
    assert not redis.exists(keys.LEADER)
    assert not Scripts(redis).run("commit", job_id, task_id, b"a late result", 0, 0)
    with pytest.raises(ResponseError, match="WRONGTYPE"):  # Their submissions begin with this.
        redis.hget(keys.PREFIX + "settings", "max_open_jobs")


def test_a_newer_format_is_refused(redis):
    redis.set(keys.FORMAT, records.FORMAT + 1)
    with pytest.raises(ClusterError, match="upgrade Plyworks"):
        migrate(redis)


def test_a_damaged_job_keeps_no_other_from_opening(redis, converted, caplog):
    load_first_release(redis)
    damaged = TASKS["proof"]["job"]
    redis.hset(keys.job(damaged, "tasks"), "1", "not a record")
    migrate(redis)
    assert f"job {damaged} is damaged" in caplog.text
    others = {key: it for key, it in converted.items() if damaged.encode() not in key}
    del others[keys.ACTIVE.encode()][damaged.encode()]
    redis.zrem(keys.ENDED, damaged)
    assert contents(redis).items() >= others.items()


@pytest.mark.parametrize("damage", [b"not a record", msgpack.packb((1, 7)), msgpack.packb((9, {}))])
def test_a_job_with_a_damaged_task_fails_and_keeps_its_results(redis, damage):
    sample = restore(redis, "1-bfbb9cc")
    store = JobStore(redis)
    job = next(it for it in store.open_jobs() if it.kind == "tournament")
    redis.hset(keys.job(job.id, "tasks"), "1", damage)
    migrate(redis)
    failed = store.read(job.id)
    assert failed.state == "failed" and "its stored data is damaged" in failed.error
    assert kinds.find("tournament").report(store, failed)["games"] == job.done > 0
    assert len(store.open_jobs()) == len(sample["unfinished"]) - 1


@pytest.mark.parametrize("damage", [b"x", b"not a record", msgpack.packb((1, 7))])
def test_a_job_with_damaged_settings_fails_and_can_be_deleted(redis, damage):
    restore(redis, "1-bfbb9cc")
    store = JobStore(redis)
    job_id = store.open_jobs()[0].id
    redis.hset(keys.job(job_id), "settings", damage)
    migrate(redis)
    assert "its stored data is damaged" in store.read(job_id).error
    store.delete(job_id)
    assert not redis.keys(f"*{job_id}*")


@pytest.mark.parametrize("name", TASKS)
def test_a_task_of_the_first_release_may_have_a_result_of_the_second(redis, converted, name):
    """The second release ran such tasks, and its results have named rows already."""
    key = keys.job(TASKS[name]["job"], "results")
    load_first_release(redis)
    for task_id, result in converted.get(key.encode(), {}).items():
        redis.hset(key, task_id.removesuffix(b"-0"), result)
    migrate(redis)
    assert contents(redis) == converted


def test_a_full_redis_is_converted_and_its_jobs_can_be_deleted(tmp_path, converted):
    with deployment_in(tmp_path) as deployment:
        deployment.start_redis()
        load_first_release(full := deployment.connection)
        full.config_set("maxmemory", 1)
        with pytest.raises(ResponseError, match="maxmemory"):
            full.set("anything", 1)
        jobs = deployment.client.jobs()
        assert contents(full) == converted
        for job in jobs:
            deployment.client.job(job["id"]).delete()
        assert not full.keys(keys.job("*"))


def test_a_deployed_part_waits_until_the_earlier_orchestrator_has_stopped(redis, monkeypatch):
    load_first_release(redis)
    Members(redis).heartbeat("old", "orchestrator", release="0.1.0")
    formats = []

    def stop_it(*_):
        formats.append(redis.get(keys.FORMAT))
        Members(redis).dismiss("old")

    monkeypatch.setattr(migration, "_HEARTBEAT_SECONDS", 0)
    monkeypatch.setattr(migration._log, "warning", stop_it)
    migration.migrate_when_free(redis)
    assert [*formats, redis.get(keys.FORMAT)] == [b"1", b"2"]


def test_a_finished_job_with_damaged_input_keeps_its_standings(redis):
    job_id = restore(redis, "1-bfbb9cc")["done"][3]["id"]
    redis.hset(keys.job(job_id, "input"), "setup", "not a record")
    migrate(redis)
    job = JobStore(redis).read(job_id)
    assert job.state == "done"
    assert kinds.find(job.kind).report(JobStore(redis), job)["games"] == job.total
    with pytest.raises(ClusterError, match="is damaged in Redis"):
        JobStore(redis).read_part(job_id, "input", "setup")


def test_a_game_in_play_loses_its_expiry_even_where_no_job_was_stored(redis):
    SessionStore(redis).add(duel := Duel.ladder(0))
    redis.expire(key := f"{keys.PREFIX}play:duel:{duel.id}", 1000)
    migrate(redis)
    assert redis.ttl(key) == -1


def submit(redis, number, **changes):
    fields = DONE[number] | changes
    return JobStore(redis).submit(kinds.prepare(fields.pop("kind"), fields), 0, f"sample {number}")


def test_the_second_releases_keys_find_their_jobs_and_no_other(redis):
    sample = restore(redis, "1-6973dea")
    migrate(redis)
    for number, specification in enumerate(DONE):
        job_id = sample["done"][number]["id"]
        if specification.get("review"):  # A review now makes proof searches too.
            with pytest.raises(InputError, match=f"job {job_id}, which an earlier release stored"):
                submit(redis, number)
        else:
            assert submit(redis, number) == job_id
    with pytest.raises(InputError, match="cannot be shown to be the same job"):
        submit(redis, 3, seed=2)
    assert redis.zcard(keys.JOBS) == len(sample["done"]) + len(sample["unfinished"])


def test_the_first_releases_keys_find_their_jobs_or_are_refused(redis):
    sample = restore(redis, "1-bfbb9cc")
    migrate(redis)
    assert submit(redis, 0) == sample["done"][0]["id"]
    # That release did not store a job's options, so most jobs cannot be compared.
    with pytest.raises(InputError, match=f"`plyworks status {sample['done'][3]['id']}`"):
        submit(redis, 3)
    assert redis.zcard(keys.JOBS) == len(sample["done"]) + len(sample["unfinished"])
