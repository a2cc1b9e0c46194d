"""Starting and stopping `plyworks serve`."""

import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from plyworks import Client, InputError
from plyworks.cluster.access import Access
from plyworks.cluster.local import LocalCluster
from plyworks.gateway.limits import Limits
from plyworks.web import server as web_server
from tests.support.clusters import cluster_in, eventually
from tests.support.servers import TOKEN, serving
from tests.support.specifications import ENDLESS


@pytest.mark.parametrize(
    ("host", "token", "cause"),
    [
        ("0.0.0.0", None, "needs a token"),
        ("::", None, "needs a token"),
        ("0", None, "needs a token"),
        ("192.0.2.1", None, "needs a token"),
        ("0.0.0.0", "short", "16 characters"),
    ],
)
def test_beyond_loopback_it_opens_no_socket_without_a_good_token(monkeypatch, host, token, cause):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    monkeypatch.setattr(web_server, "log_to_stderr", lambda: None)
    with pytest.raises(InputError, match=cause):
        web_server.serve(Access(None, None), host, 0, token, Limits(), print)


def test_a_port_that_is_taken_is_bad_input(server):
    refused = server.cluster.run("serve", "--port", server.port, status=2)
    assert f"port {server.port}" in refused.stderr


def test_a_wait_outlasts_a_restart_and_an_open_stream_does_not_hold_it_up(cluster):
    job = cluster.client.submit(ENDLESS)
    job.pause()
    with serving(cluster) as first, first.http.stream("GET", f"/api/jobs/{job.id}/events"):
        updates = Client(server=first.url).job(job.id).watch()
        assert next(updates)["state"] == "paused"
        first.process.terminate()
        assert first.process.wait(60) == 0
    assert "does not answer" in next(updates)["note"]
    job.cancel()
    with ThreadPoolExecutor(1) as thread:
        rest = thread.submit(list, updates)
        with serving(cluster, port=first.port):
            assert rest.result()[-1]["state"] == "cancelled"


@pytest.mark.extended
def test_a_local_cluster_stays_while_it_is_attached_and_stops_after(tmp_path):
    with (
        cluster_in(tmp_path / "served", PLYWORKS_IDLE_SECONDS="1") as served,
        cluster_in(tmp_path / "yardstick", PLYWORKS_IDLE_SECONDS="5") as yardstick,
    ):
        with serving(served) as server:
            supervisor = served.supervisor().pid
            yardstick.run("jobs")
            eventually(lambda: not LocalCluster(yardstick.home).is_running(), seconds=120)
            assert server.http.get("/healthz").status_code == 200
            assert served.supervisor().pid == supervisor
        eventually(lambda: not LocalCluster(served.home).is_running(), seconds=120)


@pytest.mark.extended
def test_it_reports_a_cluster_that_is_down_and_works_again_once_it_is_up(own_cluster):
    with serving(own_cluster) as server:
        own_cluster.down()
        assert server.http.get("/healthz").status_code == 503
        assert server.http.get("/livez").status_code == 200
        assert "plyworks_redis_up 0" in server.http.get("/metrics").text
        assert "plyworks up" in own_cluster.run("jobs", "--server", server.url, status=3).stderr
        own_cluster.up(workers=0)
        assert server.client.jobs() == []


_IN_A_NAMESPACE = """
import json, sys, httpx
from tests.support.clusters import Cluster
from tests.support.servers import TOKEN, serving

cluster = Cluster(sys.argv[1])
refused = cluster.run("serve", "--host", "10.99.0.1", "--no-token", status=2).stderr
with serving(cluster, "--host", "10.99.0.1", token=TOKEN) as server:
    without = httpx.get(f"{server.url}/api/jobs", trust_env=False).status_code
    print(json.dumps([refused, without, server.http.get("/api/jobs").status_code, server.log()]))
"""


@pytest.mark.extended
def test_on_a_network_address_it_answers_only_to_its_token(cluster):
    if not shutil.which("ip") or subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("needs iproute2, and the right to make a network namespace")
    script = 'ip link set lo up && ip address add 10.99.0.1/32 dev lo && exec "$@"'
    inside = [sys.executable, "-c", _IN_A_NAMESPACE, cluster.home.path]
    done = subprocess.run(
        ["unshare", "-n", "sh", "-c", script, "sh", *inside],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    refused, without_token, with_token, log = json.loads(done.stdout)
    assert "needs a token" in refused
    assert (without_token, with_token) == (401, 200)
    assert TOKEN not in log
