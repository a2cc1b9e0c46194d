"""The local cluster: it starts by itself, is shared, keeps its data, and stops cleanly."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from plyworks.cluster.home import Home
from plyworks.cluster.redis_server import SERVER_VARIABLE, choose_server
from tests.support import faults
from tests.support.clusters import PLYWORKS, cluster_in, eventually, is_alive
from tests.support.deployments import free_port
from tests.support.workloads import check_shared_solve, submit_endless, submit_shared_solve


def test_two_commands_at_once_share_a_cluster_whose_results_outlive_it(tmp_path):
    # Starts are counted here, since newer servers log nothing about theirs.
    server, real = tmp_path / "server", shlex.quote(choose_server(Home(tmp_path)).path)
    server.write_text(f'#!/bin/sh\necho "$@" >> "$0.runs"\nexec {real} "$@"\n')
    server.chmod(0o700)
    # Too long for a socket's path, and with all that a configuration file or a URL must escape.
    with cluster_in(tmp_path / ("long " * 30) / 'a "home" #1 é%20?') as cluster:
        cluster.environment[SERVER_VARIABLE] = str(server)
        command = ("analyse", "kamisado", "--moves", "d1d5", "--solve", "--json")
        commands = [cluster.start(*command) for _ in range(2)]
        jobs = [json.loads(it.communicate(timeout=400)[0]) for it in commands]
        assert [job["state"] for job in jobs] == ["done", "done"]
        assert (tmp_path / "server.runs").read_text().count("redis.conf") == 1
        assert len(cluster.client.cluster()["orchestrators"]) == 1

        pids = [process.pid for process in cluster.processes()]
        assert cluster.json("down") == {"stopped": True}
        assert not any(map(is_alive, pids))
        assert "not running" in cluster.run("cluster", status=3).stderr
        assert cluster.json("result", jobs[0]["id"]) == jobs[0]


@pytest.mark.extended
def test_down_leaves_no_process_and_a_job_goes_on_at_the_next_start(own_cluster, backend):
    own_cluster.up(backend)
    job = submit_shared_solve(own_cluster.client, count=800, task_nodes=300)
    endless = submit_endless(own_cluster.client)
    eventually(lambda: endless.status()["state"] == "running")
    processes = own_cluster.processes()
    os.kill(own_cluster.client.cluster()["workers"][0]["pid"], signal.SIGSTOP)
    own_cluster.down()
    assert [it for it in processes if is_alive(it.pid)] == []
    assert own_cluster.json("down") == {"stopped": False}
    own_cluster.up("ray" if backend == "celery" else "celery")
    check_shared_solve(job)
    assert endless.cancel()["state"] == "cancelled"


@pytest.mark.extended
def test_a_killed_supervisor_leaves_nothing_and_the_next_command_starts_anew(own_cluster, backend):
    own_cluster.up(backend, 1)
    job = submit_shared_solve(own_cluster.client, count=400)
    processes = own_cluster.processes()
    own_cluster.supervisor().kill()
    eventually(lambda: not any(is_alive(it.pid) for it in processes), what="the parts to end")
    check_shared_solve(job)


@pytest.mark.extended
def test_an_idle_cluster_stops_but_not_with_a_job_or_a_server_or_after_up(tmp_path):
    def outlasts_a_cluster_that_idles():
        with cluster_in(tmp_path / "control", PLYWORKS_IDLE_SECONDS="3") as control:
            control.run("jobs")
            pid = control.supervisor().pid
            eventually(lambda: not is_alive(pid), 120, "the idle stop")
        return cluster.json("cluster")["redis"]["pid"] == redis_pid

    with cluster_in(tmp_path / "home", PLYWORKS_IDLE_SECONDS="1") as cluster:
        job = cluster.json(
            "analyse", "specdescent", "--armies", "RRN/MNS", "--time", 600, "--detach"
        )
        redis_pid = cluster.json("cluster")["redis"]["pid"]
        assert outlasts_a_cluster_that_idles()

        with cluster.start("serve", "--port", 0, "--json") as server:
            try:
                assert server.stdout.readline()
                cluster.run("cancel", job["id"])
                assert outlasts_a_cluster_that_idles()
                pids = [process.pid for process in cluster.processes()]
            finally:
                server.terminate()
        eventually(lambda: not any(map(is_alive, pids)), 120, "the idle stop")

        redis_pid = cluster.up(workers=0)["redis"]["pid"]
        assert outlasts_a_cluster_that_idles()


@pytest.mark.extended
def test_a_backup_of_a_running_cluster_restores_its_jobs(own_cluster, tmp_path):
    if not shutil.which("redis-cli"):
        pytest.skip("needs redis-cli")
    own_cluster.up(workers=1)
    ended = own_cluster.json("analyse", "kamisado", "--solve")
    job = submit_shared_solve(own_cluster.client, count=800, task_nodes=300)
    faults.await_progress(job)
    job.pause()
    backup = tmp_path / "restored" / "redis" / "appendonly.aof"
    backup.parent.mkdir(parents=True)
    address = own_cluster.home.redis_address()
    command = ["redis-cli", "-s", address.socket_path, "--rdb", backup]
    subprocess.run(command, env=os.environ | {"REDISCLI_AUTH": address.password}, check=True)
    own_cluster.down()
    with cluster_in(tmp_path / "restored") as restored:
        assert restored.json("result", ended["id"]) == ended
        assert restored.json("resume", job.id)["state"] == "running"
        check_shared_solve(restored.client.job(job.id))


@pytest.mark.extended
def test_a_worker_that_is_given_no_redis_joins_the_running_local_cluster(own_cluster, deployment):
    own_cluster.up(workers=0)
    deployment.start("worker", [*PLYWORKS, "worker"], environment=own_cluster.environment)
    check_shared_solve(submit_shared_solve(own_cluster.client, count=1))


def test_a_data_folder_that_cannot_be_made_is_named(own_cluster, tmp_path):
    (tmp_path / "file").touch()
    environment = own_cluster.environment | {"PLYWORKS_HOME": str(tmp_path / "file" / "home")}
    assert "as the data folder" in own_cluster.run("jobs", status=3, env=environment).stderr


def test_damaged_data_is_reported_and_left_as_it_is(own_cluster):
    own_cluster.home.redis_data.mkdir(parents=True)
    damaged = own_cluster.home.redis_data / "appendonly.aof"
    damaged.write_text("this is no log of commands\n")
    assert "append only file" in own_cluster.run("jobs", status=3).stderr
    kept = [it.read_text() for it in own_cluster.home.redis_data.rglob("appendonly.aof")]
    assert kept == ["this is no log of commands\n"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("up --listen http://127.0.0.1", "--listen takes"),
        ("up --listen 127.0.0.1:{taken}", "Address already in use"),
        ("up --backend ray --listen 0.0.0.0:{free}", "Ray must know its own address"),
        ("up --backend ray --listen 127.0.0.1:{free}", "accept both with --trusted-network"),
        ("up --no-tls", "go with --listen"),
        ("serve --self-signed --certificate a.pem", "not both"),
        ("up --ray-address ray://127.0.0.1:10001", "is the HOST:PORT"),
        ("up --backend celery --ray-address 127.0.0.1:1", "goes with --backend ray"),
        ("worker", "name the cluster's Redis"),
        ("worker --bots missing.toml", "missing.toml"),
    ],
)
def test_a_wrong_option_is_refused_and_starts_nothing(own_cluster, arguments, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = arguments.format(taken=taken.getsockname()[1], free=free_port())
        assert message in own_cluster.run(*arguments.split(), status=2).stderr
    assert not own_cluster.home.log.exists()


def test_a_supervisor_of_the_first_release_is_found_and_stopped(own_cluster):
    home = own_cluster.home
    home.create()
    as_it_ran = ["plyworks._processes.local_supervisor", json.dumps({"home": str(home.path)})]
    supervisor = subprocess.Popen(
        [sys.executable, "-c", "input()", *as_it_ran], stdin=subprocess.PIPE
    )
    with supervisor:
        home.write_state({"supervisor": [(supervisor.pid, 0)]})
        assert own_cluster.json("down") == {"stopped": True}
        assert supervisor.wait(60) == -signal.SIGTERM
