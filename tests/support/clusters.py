"""Real clusters for tests, driven as a user would drive them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from plyworks import Client, ClusterError
from plyworks._processes.home import Home

PLYWORKS = [sys.executable, "-P", "-m", "plyworks"]
BACKENDS = ["celery", "ray"]


def eventually(condition, seconds=60, what=""):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(ClusterError):
            if value := condition():
                return value
        assert time.monotonic() < deadline, f"still waiting for {what or condition}"
        time.sleep(0.05)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Cluster:
    """A data folder, and the local cluster that lives in it."""

    def __init__(self, folder, **environment):
        self.home = Home(folder)
        self.environment = {**os.environ, "PLYWORKS_HOME": str(folder), **environment}
        self.client = Client(home=folder)

    def run(self, *arguments, status=0, timeout=240, **options):
        command = [*PLYWORKS, *map(str, arguments)]
        options = {"env": self.environment, "capture_output": True, "text": True, **options}
        done = subprocess.run(command, timeout=timeout, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, *arguments, **options):
        """A command that runs beside the test."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [*PLYWORKS, *map(str, arguments)]
        return subprocess.Popen(command, **{"env": self.environment, **pipes, **options})

    def up(self, backend="celery", workers=2, *options):
        return self.json("up", "--backend", backend, "--workers", workers, *options)

    def down(self):
        self.run("down")

    def redis(self):
        return self.home.redis_address().connect()

    def supervisor(self):
        return psutil.Process(self.home.read_state()["supervisor"][0][0])

    def processes(self):
        return [self.supervisor(), *self.supervisor().children(recursive=True)]

    def busy_worker(self, job):
        """The pid of a worker that is running one of the job's tasks."""

        def find():
            workers = self.client.cluster()["workers"]
            return [it["pid"] for it in workers if it["job"] == job.id and is_alive(it["pid"])]

        return eventually(find, what="a busy worker")[0]

    def kill(self, part, job=None):
        """SIGKILL for "worker" (one of the job's), "orchestrator", "redis" or "ray head"."""

        def find():
            if part == "worker":
                return self.busy_worker(job)
            if part == "ray head":
                return next((it.pid for it in self.processes() if _is_ray_head(it)), None)
            document = self.client.cluster()
            if part == "redis":
                return document["redis"]["pid"]
            pids = [it["pid"] for it in document["orchestrators"] if it["leads"]]
            return next(filter(is_alive, pids), None)

        pid = eventually(find, what=f"the {part}")
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        return pid


def _is_ray_head(process):
    with suppress(psutil.NoSuchProcess):
        return process.name() == "gcs_server" and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def cluster_in(folder, **environment):
    cluster = Cluster(folder, **environment)
    try:
        yield cluster
    finally:
        cluster.down()


def await_progress(job, by=1):
    """Waits until the job has done more than it has now."""

    def progress():
        return next(job.watch())["progress"]

    before = eventually(progress)
    wanted = min(before["done"] + by, before["total"])
    eventually(lambda: progress()["done"] >= wanted, seconds=120, what="progress")
