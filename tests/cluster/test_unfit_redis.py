"""A Redis that is full, read-only, evicting or away gives a clear error, and nothing is damaged."""

import re
import socket
import subprocess
from pathlib import Path

import pytest
import redis

import plyworks
import plyworks_workers
from plyworks import Client, ClusterError
from plyworks.cluster.home import Home
from plyworks.cluster.redis_server import choose_server
from plyworks_workers.protocol.teams import load_table, save_table
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import RedisAddress, explain
from plyworks_workers.queue.task_store import RedisTaskStore
from tests.support import faults
from tests.support.clusters import contents, eventually
from tests.support.deployments import PASSWORD, free_port
from tests.support.workloads import Batch


def troubles():
    """How each begins and ends, and what the user is told."""
    policy = ("CONFIG", "SET", "maxmemory-policy")
    replicas = ("CONFIG", "SET", "min-replicas-to-write")
    return {
        "full": (("CONFIG", "SET", "maxmemory", 1), ("CONFIG", "SET", "maxmemory", 0), "is full"),
        "replica": (
            ("REPLICAOF", "127.0.0.1", free_port()),
            ("REPLICAOF", "NO", "ONE"),
            "read-only",
        ),
        "evicting": ((*policy, "allkeys-lru"), (*policy, "noeviction"), "would evict jobs"),
        "alone": ((*replicas, 1), (*replicas, 0), "bring a replica back"),
    }


@pytest.mark.parametrize("trouble", ["full", "replica", "evicting", "alone"])
def test_an_unfit_redis_refuses_a_job_and_can_still_be_read(deployment, trouble):
    begin, end, message = troubles()[trouble]
    deployment.start_redis()
    earlier = deployment.client.analyse("kamisado", depth=1)
    before = contents(deployment.connection)
    deployment.connection.execute_command(*begin)
    assert message in deployment.run("analyse", "kamisado", "--depth", 1, status=3).stderr
    assert message in earlier.status()["note"]
    assert message in deployment.client.cluster()["redis"]["problem"]
    assert contents(deployment.connection) == before
    deployment.connection.execute_command(*end)
    deployment.client.analyse("kamisado", depth=1)


def test_deleting_a_job_makes_room_in_a_full_redis(deployment):
    deployment.start_redis()
    deployment.client.analyse("kamisado", depth=1)  # It loads the scripts.
    # Just after the large job, this figure would include buffers that Redis soon frees.
    used = deployment.connection.info()["used_memory"]
    large = deployment.client.analyse("kamisado", positions=["d1d5"] * 10_000, depth=1)
    size = deployment.connection.memory_usage(keys.job(large.id, "input"), samples=0)
    deployment.connection.config_set("maxmemory", used + size // 2)
    with pytest.raises(ClusterError, match="is full"):
        deployment.client.analyse("kamisado", depth=1)
    large.delete()
    eventually(lambda: deployment.client.analyse("kamisado", depth=1))


@pytest.mark.parametrize("part", ["worker", "orchestrator"])
def test_a_part_does_not_start_on_a_redis_that_would_evict(deployment, part):
    deployment.start_redis(settings=["maxmemory 100mb", "maxmemory-policy allkeys-lfu"])
    assert "would evict jobs" in deployment.run(part, status=3).stderr
    assert deployment.connection.keys() == []


def test_a_redis_without_a_log_is_used_with_a_warning(deployment):
    deployment.start_redis(settings=["appendonly no"])
    assert "set appendonly to yes" in deployment.client.cluster()["redis"]["warning"]
    assert "set appendonly to yes" in deployment.run("health").stderr
    deployment.connection.config_set("appendonly", "yes")
    assert deployment.client.cluster()["redis"]["warning"] is None


def test_a_user_without_info_is_told_to_allow_it_and_needs_nothing_else_dangerous(deployment):
    user = f'user careful on ">{PASSWORD}" ~plyworks:* &* +@all -@dangerous'
    deployment.start_redis(settings=[user])
    deployment.url = deployment.url.replace("//", "//careful@")
    assert "+info" in deployment.run("analyse", "kamisado", "--depth", 1, status=3).stderr
    assert "+info" in deployment.run("worker", status=3).stderr
    assert deployment.connection.keys() == []
    deployment.connection.execute_command("ACL", "SETUSER", "careful", "+info")
    deployment.start_orchestrator("celery"), deployment.start_workers("celery")
    assert "win" in deployment.run("analyse", "kamisado", "--solve").stdout
    denied = {it["object"].partition("|")[0] for it in deployment.connection.acl_log()}
    assert denied <= {"info", "config", "client"}


def test_a_redis_that_has_no_info_is_used_with_a_warning_and_keeps_tables(deployment):
    deployment.start_redis(settings=['rename-command INFO ""'])
    shown = deployment.run("cluster").stdout
    assert "does not tell its settings" in shown
    assert "None" not in shown
    team = f"{deployment.client.analyse('kamisado', depth=1).id}:0"
    store = RedisTaskStore(deployment.connection)
    save_table(store, team, b"entries")
    assert load_table(store, team) == b"entries"


def test_the_server_is_shown_by_its_own_name_and_version(deployment):
    deployment.start_redis()
    server = choose_server(Home(deployment.folder)).path
    banner = subprocess.run([server, "--version"], capture_output=True, text=True).stdout
    name, version = re.match(r"(\w+) server v=(\S+)", banner).groups()
    assert f"{name} {version}: " in deployment.run("cluster").stdout


def test_elasticache_serverless_is_refused_by_name():
    reply = redis.ResponseError("Lua scripts without any input keys are not supported.")
    assert "is ElastiCache Serverless" in str(explain(reply, RedisAddress("localhost")))


@pytest.mark.extended
def test_a_lack_of_replicas_is_logged_once_and_waited_out(deployment, backend):
    deployment.start_redis()
    parts = deployment.start_orchestrator(backend), deployment.start_workers(backend)
    deployment.await_leading(parts[0]), deployment.await_workers(parts[1])
    before = [len(it.log()) for it in parts]
    deployment.connection.config_set("min-replicas-to-write", 1)
    eventually(lambda: deployment.connection.info()["total_error_replies"] > 60)
    logs = [it.log()[start:] for it, start in zip(parts, before, strict=True)]
    assert "bring a replica back" in logs[0]
    assert all(len(it.splitlines()) <= 4 and "NOREPLICAS" not in it for it in logs), logs
    deployment.connection.config_set("min-replicas-to-write", 0)
    assert "win" in deployment.run("analyse", "kamisado", "--solve").stdout


def test_no_script_sets_an_expiry_by_which_a_volatile_policy_would_evict():
    packages = (Path(it.__file__).parent for it in (plyworks, plyworks_workers))
    scripts = [path for package in packages for path in package.rglob("*.lua")]
    assert scripts
    assert not [it for it in scripts if re.search(r"'P?(EXPIRE|SETEX|[EP]X')", it.read_text())]


@pytest.mark.extended
def test_a_running_job_waits_out_a_full_and_a_read_only_redis(deployment, backend):
    deployment.start_redis()
    parts = deployment.start_orchestrator(backend), deployment.start_workers(backend)
    batch = Batch(deployment.client)
    job = batch.submit(deployment.client, cpu_seconds=5)
    for trouble in ("full", "replica"):
        begin, end, message = troubles()[trouble]
        faults.await_progress(job)
        deployment.connection.execute_command(*begin)
        eventually(lambda: message in (job.status()["note"] or ""))  # noqa: B023
        deployment.connection.execute_command(*end)
    batch.check(job)
    assert "is full" in parts[0].log()
    assert "lost attempt" not in parts[0].log()


@pytest.mark.extended
def test_a_full_disk_stops_writes_until_there_is_room(network, deployment, tmp_path):
    host, disk = network.add_host("store"), tmp_path / "disk"
    disk.mkdir()
    host.run("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk)
    deployment.start_redis(host, data=disk)
    (
        deployment.start_orchestrator("celery", host=host),
        deployment.start_workers("celery", host=host),
    )
    batch = Batch(deployment.client)
    job = batch.submit(deployment.client, cpu_seconds=3)
    faults.await_progress(job)
    subprocess.run([*host.prefix, "cp", "/dev/zero", disk / "filler"], capture_output=True)
    eventually(lambda: "cannot write to its disk" in (job.status()["note"] or ""))
    refusal = deployment.run("analyse", "kamisado", host=host, status=3)
    assert "cannot write to its disk" in refusal.stderr
    host.run("rm", disk / "filler")
    batch.check(job)
    deployment.redis.lose_power()
    deployment.redis.start()
    deployment.await_redis()
    batch.check(job)


def test_a_server_that_never_answers_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = Client(f"redis://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(ClusterError, match="cannot reach Redis"):
            client.jobs()
        # One wait for a reply fits in the five seconds that are promised, and a second would not.
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
