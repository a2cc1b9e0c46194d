"""What was acknowledged is on disk, and no other write waits for the disk."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from plyworks import Client
from plyworks.cluster.joining import joining_address
from plyworks.cluster.local import LocalCluster
from plyworks.cluster.redis_server import SERVER_VARIABLE, bundled_server
from plyworks.store.durability import await_disk
from tests.support.clusters import cluster_in
from tests.support.deployments import free_port
from tests.support.servers import serving
from tests.support.specifications import BRIEF


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    with cluster_in(tmp_path_factory.mktemp("idle")) as cluster:
        cluster.up(workers=0)
        yield cluster


def policy(redis):
    return redis.config_get("appendfsync")["appendfsync"]


def test_other_writes_do_not_wait_even_after_many_clients_at_once(idle):
    redis = idle.redis()
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(await_disk, [redis] * 40))
    assert policy(redis) == "everysec"


@pytest.mark.parametrize("chosen", ["always", "everysec"])
def test_a_redis_that_was_set_up_otherwise_is_never_changed(own_cluster, chosen):
    own_cluster.up("celery", 0, "--fsync", chosen)
    own_cluster.client.submit(BRIEF)
    assert policy(own_cluster.redis()) == chosen
    assert "cmdstat_config|set" not in own_cluster.redis().info("commandstats")


def test_a_full_redis_still_cancels_and_deletes(idle):
    job, redis = idle.client.submit(BRIEF), idle.redis()
    redis.config_set("maxmemory", 1)
    try:
        assert job.cancel()["state"] == "cancelled"
        job.delete()
    finally:
        redis.config_set("maxmemory", 0)
    idle.client.submit(BRIEF)
    assert policy(redis) == "everysec"


@contextmanager
def traced(pid, path):
    """The calls of Redis's main thread, which leaves the fsync of each second to another."""
    calls = "trace=write,writev,fsync,fdatasync"
    command = ["strace", "-p", str(pid), "-y", "-s", "100000", "-e", calls, "-o", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
        try:
            assert "attached" in strace.stderr.readline()
            yield
        finally:
            strace.terminate()


def was_synced(trace, change, acknowledgement):
    """Whether the log got this change, and then an fsync, before this reply was sent."""
    written = r"^write\(\d+<[^>]*\.aof>.*" + change + r".*\n"
    synced = r"^f(?:data)?sync\(\d+<[^>]*\.aof>\) += 0"
    before, replied, _ = trace.partition(acknowledgement)
    write = re.search(written, before, re.MULTILINE)
    assert replied and write, change
    return re.search(synced, before[write.end() :], re.MULTILINE) is not None


@pytest.mark.extended
@pytest.mark.parametrize(
    ("server", "options", "is_safe"),
    [
        ("system", [], True),
        ("6.2", [], True),
        ("system", ["--listen"], True),
        ("6.2", ["--no-tls", "--listen"], True),
        ("system", ["--fsync", "everysec"], False),
    ],
)
def test_each_change_is_written_and_synced_before_it_is_acknowledged(
    tmp_path, server, options, is_safe
):
    chosen = {SERVER_VARIABLE: str(bundled_server())} if server == "6.2" else {}
    with cluster_in(tmp_path / "home", **chosen) as cluster:
        place = [f"127.0.0.1:{free_port()}"] if "--listen" in options else []
        pid, redis = cluster.up("celery", 0, *options, *place)["redis"]["pid"], cluster.redis()
        changes, client, as_joined = [], cluster.client, {}
        if place:
            layout = LocalCluster(cluster.home).layout()
            url = joining_address(cluster.home, layout, layout.listen).secret_url()
            client, as_joined = Client(url), {"PLYWORKS_REDIS_URL": url}

        def acknowledged(change):
            # Redis's echo puts the moment of the acknowledgement into its own trace.
            redis.echo(f"acknowledged {len(changes)}.")
            changes.append(change)

        with serving(cluster, **as_joined) as web, traced(pid, tmp_path / "trace"):
            job = web.client.submit(BRIEF)
            acknowledged(job.id)
            job.pause()
            acknowledged("paused")
            job.resume()
            acknowledged("runnable")
            job.cancel()
            acknowledged("cancelled")
            job.delete()
            acknowledged("UNLINK")
            client.config(keep_days=9)
            acknowledged("keep_days")
            duel = web.http.post("/api/duels", json={}).json()["id"]
            acknowledged(duel)
            web.http.post(f"/api/duels/{duel}/moves", json={"move": "d1d5", "ply": 0})
            acknowledged("d1d5")
            redis.ping()
    trace = (tmp_path / "trace").read_text()
    if not is_safe:
        assert not re.search(r"^f(data)?sync", trace, re.MULTILINE)
        return
    for number, change in enumerate(changes):
        acknowledgement = f"acknowledged {number}."
        assert was_synced(trace, change, acknowledgement), change
        trace = trace.partition(acknowledgement)[2]
