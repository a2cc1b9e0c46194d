"""`plyworks orchestrator` and `plyworks worker`, as an operator runs them."""

import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest

import plyworks_workers
from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.host.release import COMPATIBILITY, RELEASE
from plyworks_workers.queue import keys
from tests.support import faults
from tests.support.clusters import eventually
from tests.support.deployments import PASSWORD, SECRET_WORD, free_port
from tests.support.workloads import Batch, check_shared_solve, submit_endless, submit_shared_solve

pytestmark = pytest.mark.extended


def test_workers_join_and_leave_during_a_job(deployment, backend):
    deployment.start_redis()
    job = submit_shared_solve(deployment.client, count=1_000, task_nodes=300)
    # Before any orchestrator, and without being told the back end.
    first = deployment.start_part("worker", "--workers", 1)
    deployment.await_workers(first)
    assert "no orchestrator" in job.status()["note"]
    deployment.run("health", "orchestrator", status=3)
    orchestrator = deployment.start_orchestrator(backend)
    deployment.await_workers(first, job=job)
    processes = first.processes()
    assert first.terminate() == 0
    assert not any(it.is_running() and it.status() != "zombie" for it in processes)
    assert deployment.client.cluster()["workers"] == []
    faults.require_running(job)
    deployment.run("health", "worker", status=3)

    deployment.start_part("worker", "--workers", 2)
    check_shared_solve(job)
    deployment.run("health", "orchestrator"), deployment.run("health", "worker")
    assert "lost attempt" not in orchestrator.log()
    assert all(key.startswith(keys.PREFIX.encode()) for key in deployment.connection.scan_iter())


def test_sigterm_hands_a_task_back_before_the_worker_exits(deployment, backend):
    deployment.start_redis()
    orchestrator, leaving = (
        deployment.start_orchestrator(backend),
        deployment.start_workers(backend),
    )
    job = submit_endless(deployment.client)
    deployment.await_workers(leaving, job=job)
    assert leaving.terminate() == 0
    assert deployment.connection.zcard(keys.PREFIX + "leases") == 0
    deployment.await_workers(deployment.start_workers(backend), job=job)
    assert not deployment.connection.exists(keys.job(job.id, "attempts"))
    assert orchestrator.terminate() == 0
    assert deployment.client.cluster()["orchestrators"] == []


def test_a_standby_takes_over_and_a_woken_leader_changes_nothing(deployment, backend):
    deployment.start_redis()
    first = deployment.start_orchestrator(backend)
    deployment.await_leading(first)
    second = deployment.start_orchestrator(backend)
    deployment.start_workers(backend)
    batch = Batch(deployment.client)
    eventually(lambda: "standing by" in second.log(), 240)
    assert [it["leads"] for it in deployment.client.cluster()["orchestrators"]] == [True, False]

    job = batch.submit(deployment.client, cpu_seconds=4)
    faults.await_progress(job)
    first.freeze()
    faults.require_running(job)
    deployment.await_leading(second)
    faults.await_progress(job)
    first.thaw()
    eventually(lambda: "standing by" in first.log(), 240)
    solve = submit_shared_solve(deployment.client, count=200, task_nodes=300)
    second.lose_power()
    deployment.await_leading(first)
    batch.check(job)
    check_shared_solve(solve)


@pytest.fixture
def other_release(tmp_path):
    """A folder for the import path, with the workers' package as another release has it."""
    package = tmp_path / "other" / "plyworks_workers"
    shutil.copytree(Path(plyworks_workers.__file__).parent, package)
    release = package / "host" / "release.py"
    release.write_text(release.read_text().replace(f'"{RELEASE}"', '"99.0.0"'))
    return str(package.parent)


def test_a_worker_of_another_release_takes_nothing_and_says_why(deployment, backend, other_release):
    deployment.start_redis()
    deployment.await_leading(deployment.start_orchestrator(backend))
    stranger = deployment.start_workers(backend, PYTHONPATH=other_release)
    job = submit_shared_solve(deployment.client, count=2)
    eventually(lambda: "takes no tasks" in stranger.log(), 240)
    eventually(lambda: "takes no tasks" in job.status()["note"])
    for text in (stranger.log(), job.status()["note"], deployment.run("cluster").stdout):
        assert "99.0.0" in text
        assert COMPATIBILITY in text
    assert job.status()["state"] == "queued"
    deployment.start_workers(backend)
    check_shared_solve(job)
    assert deployment.members(stranger) == []


def test_a_node_of_an_existing_ray_says_that_its_release_is_another(
    deployment, own_cluster, other_release
):
    own_cluster.environment["PYTHONPATH"] = other_release
    own_cluster.up("ray", 1)
    theirs = own_cluster.redis()
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": bootstrap.cluster_token(theirs)}
    deployment.start_redis()
    deployment.start_orchestrator(
        "ray", "--ray-address", bootstrap.read_head(theirs).address, **token
    )
    job = submit_shared_solve(deployment.client, count=2)
    eventually(lambda: "its version of Plyworks is 99.0.0" in job.status()["note"], 240)
    # A node that joins that Ray with the right release gets all the tasks.
    deployment.start_workers("ray", **token)
    check_shared_solve(job)


@pytest.fixture
def certificate(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "our authority.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext"
    names = "subjectAltName=DNS:localhost"
    command = [*request.split(), names, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return key, certificate


def test_tls_and_a_password_in_the_url_work_and_nothing_shows_the_password(
    deployment, backend, certificate, tmp_path
):
    (key, authority), port = certificate, free_port()
    deployment.start_redis(
        settings=[
            f'port 0\ntls-port {port}\ntls-auth-clients no\ntls-key-file "{key}"',
            f'tls-cert-file "{authority}"\nuser cluster on ">{PASSWORD}" ~plyworks:* &* +@all',
        ]
    )
    server = f"rediss://cluster:{quote(PASSWORD, safe='')}@localhost:{port}/3"
    url = f"{server}?ssl_ca_certs={quote(authority.name)}"
    plain = {"PLYWORKS_REDIS_URL": "", "PLYWORKS_PASSWORD_FILE": "", "cwd": tmp_path}
    deployment.start_orchestrator(backend, "--redis", url, **plain)
    deployment.start_workers(backend, 1, f"--redis={url}", **plain)
    solved = deployment.run("analyse", "kamisado", "--solve", "--redis", url, **plain)
    assert "win" in solved.stdout
    shown = deployment.run("cluster", "--json", "--redis", url, **plain)
    assert f"rediss://localhost:{port}/3" in shown.stdout
    assert SECRET_WORD not in str([process.cmdline() for process in deployment.processes()])
    for folder in {it.temporary_folder() for it in deployment.services} - {None}:
        logs = [file for file in folder.glob("ray/session_latest/logs/**/*") if file.is_file()]
        assert bool(logs) == (backend == "ray")
        assert not any(SECRET_WORD.encode() in file.read_bytes() for file in logs)

    for wrong, message in [
        (server, "is not trusted"),
        (url.replace("localhost", "127.0.0.1"), "is not trusted"),
        (url.replace("%40", "%41", 1), "refused the login"),
        (server.replace("rediss", "redis"), "If it uses TLS, write rediss://"),
    ]:
        assert message in deployment.run("worker", "--redis", wrong, status=3, **plain).stderr
