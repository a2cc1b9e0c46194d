"""The local cluster after a power cut, a cleaner, a race, and on a full disk."""

import json
import shutil
import subprocess
import sys

import pytest

from plyworks import ClusterError
from plyworks.cluster import local
from plyworks.cluster.disk import LARGEST_LOG_BYTES
from plyworks.cluster.home import Home
from plyworks.cluster.log_repair import repair_log
from plyworks.cluster.redis_server import bundled_server
from tests.support.clusters import PLYWORKS, eventually, is_alive
from tests.support.replicas import soon

COMMAND = b"*2\r\n$3\r\nDEL\r\n$1\r\nx\r\n"


@pytest.mark.parametrize(
    ("whole", "zeros"),
    [
        (COMMAND, 0),
        (COMMAND, 1),
        (COMMAND[:9], 200_000),
        (b"", 4096),
        (b"REDIS0009\xffcheck\0\0\0", 0),
        (b"VALKEY080\xffchecksu\0", 0),
        (b"REDIS0009\xffchecksum" + COMMAND, 4096),
    ],
)
def test_only_a_tail_of_zeros_is_cut_and_a_copy_is_kept(tmp_path, whole, zeros):
    home = Home(tmp_path)
    home.redis_data.mkdir()
    (log := home.redis_data / "appendonly.aof").write_bytes(whole + bytes(zeros))
    assert len(list(repair_log(home))) == bool(zeros)
    assert log.read_bytes() == whole
    copies = [it.read_bytes() for it in home.redis_data.glob("*.before-*")]
    assert copies == [whole + bytes(zeros)] * bool(zeros)


def test_a_hole_between_commands_is_closed_and_zeros_in_a_value_stay(tmp_path):
    home, value = Home(tmp_path), COMMAND + bytes(9) + COMMAND
    stored = b"*3\r\n$3\r\nSET\r\n$1\r\nx\r\n$%d\r\n%s\r\n" % (len(value), value)
    home.redis_data.mkdir()
    log = home.redis_data / "appendonly.aof"
    log.write_bytes(stored + bytes(70) + COMMAND + bytes(1) + stored + bytes(5))
    assert len(list(repair_log(home))) == 2
    assert log.read_bytes() == stored + COMMAND + stored
    assert list(repair_log(home)) == []


@pytest.mark.extended
def test_redis_starts_again_after_a_full_disk_has_cut_a_write_short(network, deployment, tmp_path):
    host, home = network.add_lone_host("laptop"), Home(tmp_path)
    home.redis_data.mkdir()
    host.run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", home.redis_data)
    deployment.start_redis(host)
    connection = deployment.connection
    connection.bgrewriteaof()
    eventually(lambda: not connection.info()["aof_rewrite_in_progress"])
    connection.set("before", 1)
    subprocess.run([*host.prefix, "cp", "/dev/zero", home.redis_data / "x"], capture_output=True)
    connection.set("during", "x" * 5000)
    host.run("rm", home.redis_data / "x")
    soon(lambda: connection.set("after", 1), "Redis to write again")
    deployment.redis.lose_power()
    script = "import plyworks.cluster.log_repair as it; print(*it.repair_log(it.Home()))"
    print(host.run("env", f"PLYWORKS_HOME={tmp_path}", sys.executable, "-c", script))
    deployment.redis.start()
    deployment.await_redis()
    assert connection.exists("before", "during", "after") == 3


@pytest.mark.parametrize("zeros", [0, 100])
def test_half_a_script_is_not_applied_at_a_later_start(deployment, tmp_path, zeros):
    def restart(between):
        deployment.redis.lose_power()
        between()
        deployment.redis.start()
        deployment.await_redis()

    def tear():
        log = max(tmp_path.rglob("*.aof"), key=lambda it: it.stat().st_size)
        log.write_bytes(log.read_bytes().partition(b"second")[0] + bytes(zeros))
        list(repair_log(Home(tmp_path)))

    deployment.start_redis()
    script = "redis.call('SET', ARGV[1], 1) redis.call('SET', ARGV[2], 1)"
    deployment.connection.eval(script, 0, "first", "second")
    restart(tear)
    deployment.connection.eval(script, 0, "third", "fourth")
    restart(lambda: None)
    assert sorted(deployment.connection.keys()) == [b"fourth", b"third"]


def test_no_second_redis_starts_on_data_that_one_still_holds(own_cluster, monkeypatch):
    monkeypatch.setattr(local, "_START_SECONDS", 0.1)
    own_cluster.home.redis_data.mkdir(parents=True)
    refusal = pytest.raises(ClusterError, match="an earlier Redis still runs")
    with own_cluster.home.locked("server"), refusal:
        own_cluster.client.jobs()


@pytest.mark.extended
@pytest.mark.parametrize("server", ["the system's", "the wheel's"])
def test_a_log_that_ends_in_zeros_is_cut_and_the_cluster_starts(own_cluster, server):
    if server == "the wheel's" and bundled_server():
        own_cluster.environment["PLYWORKS_REDIS_SERVER"] = str(bundled_server())
    own_cluster.up(workers=0)
    kept, torn = (own_cluster.client.analyse("kamisado", depth=depth) for depth in (1, 2))
    own_cluster.down()
    log = max(own_cluster.home.redis_data.rglob("*.aof"), key=lambda it: it.stat().st_size)
    content = log.read_bytes()
    log.write_bytes(content[: content.index(torn.id.encode()) + 5].ljust(len(content), b"\0"))
    listing = own_cluster.run("jobs", "--json")
    assert "zero bytes, as after a power cut" in listing.stderr
    assert kept.id in listing.stdout and torn.id not in listing.stdout


@pytest.mark.extended
def test_a_cluster_whose_run_files_are_removed_stays_the_only_one(own_cluster):
    home = own_cluster.home
    own_cluster.up(workers=0)
    job, supervisor = own_cluster.client.analyse("kamisado", depth=1), own_cluster.supervisor()
    shutil.rmtree(home.run)
    assert own_cluster.json("status", job.id)["state"] == "queued"
    assert (own_cluster.supervisor(), home.stay_flag.exists()) == (supervisor, True)
    processes = own_cluster.processes()
    shutil.rmtree(home.run, ignore_errors=True)  # The supervisor may still be writing its state.
    assert own_cluster.json("down") == {"stopped": True}
    assert not any(is_alive(it.pid) for it in processes)


@pytest.mark.extended
def test_of_two_ups_at_once_both_end_with_the_cluster_that_runs(own_cluster):
    ups = [own_cluster.start("up", "--workers", count, "--json") for count in (1, 2)]
    outputs = [it.communicate(timeout=280) for it in ups]
    assert [it.returncode for it in ups] == [0, 0], outputs
    for asked, (document, said) in enumerate(outputs, start=1):
        workers = len(json.loads(document)["workers"])
        assert workers == asked or f"meanwhile: workers is {workers}" in said


@pytest.mark.extended
def test_memory_and_the_log_are_bounded_and_a_full_redis_can_be_emptied(own_cluster):
    home, client = own_cluster.home, own_cluster.client
    own_cluster.up(workers=0)
    assert int(own_cluster.redis().config_get("maxmemory")["maxmemory"]) > 0
    own_cluster.up("celery", 0, "--redis-mb", 16)
    own_cluster.down()
    own_cluster.up(workers=0)
    job, connection = client.analyse("kamisado", depth=1), own_cluster.redis()
    assert connection.config_get("maxmemory") == {"maxmemory": str(16 * 2**20)}
    connection.setrange("ballast", 2**25, "x")
    assert "--redis-mb" in own_cluster.run("analyse", "kamisado", status=3).stderr
    assert "is full" in own_cluster.run("up", status=3).stderr
    assert client.config(keep_jobs=5)["keep_jobs"] == 5
    job.delete()
    own_cluster.up("celery", 0, "--redis-mb", 100)
    client.analyse("kamisado", depth=1)

    with home.log.open("a") as log:
        log.write("x" * LARGEST_LOG_BYTES)
    eventually(lambda: home.log.stat().st_size < LARGEST_LOG_BYTES)
    assert home.log.with_suffix(".old.log").stat().st_size > LARGEST_LOG_BYTES


@pytest.mark.extended
def test_on_a_full_disk_a_stopped_cluster_starts_and_deleting_makes_room(network, tmp_path):
    host, disk = network.add_lone_host("laptop"), tmp_path / "disk"
    disk.mkdir()
    host.run("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk)
    (positions := tmp_path / "positions.txt").write_text("d1d5\n" * 20_000)

    def plyworks(*arguments):
        command = ["env", f"PLYWORKS_HOME={disk}/home", *PLYWORKS, *arguments, "--json"]
        return json.loads(host.run(*command))

    def log_bytes():
        command = [*host.prefix, "du", "-sb", disk / "home" / "redis"]  # It may miss a file.
        return int(subprocess.run(command, capture_output=True).stdout.split()[0])

    try:
        plyworks("up", "--workers", 0)
        small = plyworks("analyse", "kamisado", "--depth", 1, "--detach")["id"]
        large = plyworks("analyse", "kamisado", "--file", positions, "--depth", 1, "--detach")["id"]
        plyworks("pause", large), plyworks("down")
        before = log_bytes()
        subprocess.run([*host.prefix, "cp", "/dev/zero", disk / "filler"], capture_output=True)
        assert plyworks("status", large)["state"] == "paused"
        plyworks("delete", large)
        eventually(lambda: log_bytes() < before / 2, what="the log to be rewritten")
        assert plyworks("down") == {"stopped": True}
        assert plyworks("status", small)["id"] == small
        assert large not in str(plyworks("jobs"))
    finally:
        plyworks("down")
