"""Breaks one part of a running cluster, by its pid, and waits until it has been replaced."""

import os
import signal
from contextlib import contextmanager, suppress

import psutil

from plyworks_workers.queue import keys
from tests.support.clusters import eventually, is_alive

_ENDED = ("done", "failed", "cancelled")


def parts_of(backend):
    return ["worker", "orchestrator", "redis", *(["ray head"] if backend == "ray" else [])]


def kill_and_await(cluster, part, job=None):
    """SIGKILL for one of `parts_of`. With a job, a "worker" is one that is running its task."""
    workers = len(eventually(lambda: live_workers(cluster), 120, "a worker"))
    pid = kill(cluster, part, job)
    await_recovery(cluster, part, pid, workers)
    return pid


def kill_each_part(cluster, job, backend):
    """Fails if the job ends before the last kill, since that kill would then show nothing."""
    for part in parts_of(backend):
        await_progress(job)
        kill_and_await(cluster, part, job)


def kill(cluster, part, job=None):
    pid = find(cluster, part, job)
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
    return pid


def find(cluster, part, job=None):
    def look():
        if job:
            require_running(job)
        return next(iter(_pids(cluster, part, job)), None)

    return eventually(look, 120, f"the {part}")


def await_recovery(cluster, part, old_pid, workers):
    """Until the part has another pid, an orchestrator leads, and so many workers take tasks."""

    def has_recovered():
        pids = _pids(cluster, part)
        is_replaced = pids and old_pid not in pids and _pids(cluster, "orchestrator")
        return is_replaced and len(live_workers(cluster)) >= workers

    eventually(has_recovered, 240, f"the {part} to be back")


@contextmanager
def suspended(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def await_loss_of_lease(deployment, pid):
    """For a worker that can renew nothing, while the others' tasks are short."""
    held = set(deployment.connection.hvals(keys.HOLDERS))
    eventually(lambda: not held & set(deployment.connection.hvals(keys.HOLDERS)), 120, "an expiry")
    eventually(lambda: pid not in live_workers(deployment), what="its heartbeat to expire")


def live_workers(cluster, job=None):
    """Their pids. A dead worker's heartbeat takes a few seconds to expire, so it is left out."""
    workers = cluster.client.cluster()["workers"]
    pids = [it["pid"] for it in workers if job is None or it["job"] == job.id]
    return list(filter(is_alive, pids))


class TooLateError(AssertionError):
    pass


def require_running(job):
    status = next(job.watch())
    if status["state"] in _ENDED:
        raise TooLateError(f"the job ended before its fault: {status}")


def await_progress(job, by=1):
    """Waits until the job has done more than it has now."""

    def progress():
        status = next(job.watch())
        assert status["state"] != "failed", status["error"]
        return status["progress"]

    before = eventually(progress)
    wanted = min(before["done"] + by, before["total"])
    eventually(lambda: progress()["done"] >= wanted, 240, "progress")


def _pids(cluster, part, job=None):
    if part == "worker":
        return live_workers(cluster, job)
    if part == "ray head":
        return [process.pid for process in cluster.processes() if _is_ray_head(process)]
    document = cluster.client.cluster()
    if part == "redis":
        return [document["redis"]["pid"]]
    assert part == "orchestrator", part
    return [it["pid"] for it in document["orchestrators"] if it["leads"] and is_alive(it["pid"])]


def _is_ray_head(process):
    with suppress(psutil.NoSuchProcess):
        return process.name() == "gcs_server" and process.status() != psutil.STATUS_ZOMBIE
    return False
