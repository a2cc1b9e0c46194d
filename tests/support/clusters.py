"""Real clusters for tests, driven as a user would drive them."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from plyworks import Client, ClusterError
from plyworks.cluster.home import Home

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


def contents(redis):
    """All that a database holds. DUMP would not do, since a hash's order changes as it is read."""
    readers = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": redis.smembers,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
    }
    return {key: readers[redis.type(key)](key) for key in redis.scan_iter()}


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
        return self.json("up", "--backend", backend, "--workers", workers, *options, timeout=580)

    def down(self):
        self.run("down")

    def redis(self):
        return self.home.redis_address().connect()

    def supervisor(self):
        return psutil.Process(self.home.read_state()["supervisor"][0][0])

    def processes(self):
        return [self.supervisor(), *self.supervisor().children(recursive=True)]


@contextmanager
def cluster_in(folder, **environment):
    cluster = Cluster(folder, **environment)
    try:
        yield cluster
    finally:
        cluster.down()
