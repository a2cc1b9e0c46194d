"""A cluster as an operator runs it: a Redis, `plyworks orchestrator` and `plyworks worker`."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import redis

from plyworks import Client
from plyworks.cluster.home import Home
from plyworks.cluster.redis_server import choose_server
from plyworks_workers.queue.connection import RedisAddress
from tests.support.clusters import PLYWORKS, eventually, is_alive
from tests.support.networks import THIS_HOST

# With everything that a URL must encode. Any output that holds the middle word shows a leak.
PASSWORD = "p@ss/w:rd Sesame7 %41#?é"
SECRET_WORD = "Sesame7"


class Service:
    """A command that runs until it is ended, with its output in a file."""

    def __init__(self, command, log, host=THIS_HOST, environment=None, cwd=None):
        self.host = host
        self._command = [*host.prefix, *map(str, command)]
        self._options = {"env": os.environ | (environment or {}), "cwd": cwd}
        self._log = log
        self.start()

    def start(self):
        with self._log.open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(self._command, **streams, **self._options)

    def log(self):
        return self._log.read_text()

    def is_running(self):
        return self.process.poll() is None

    def processes(self):
        with suppress(psutil.NoSuchProcess):
            if self.is_running():
                root = psutil.Process(self.process.pid)
                return [root, *root.children(recursive=True)]
        return []

    def has_started(self, pid):
        with suppress(psutil.NoSuchProcess):
            return is_alive(pid) and self.process.pid in [
                it.pid for it in psutil.Process(pid).parents()
            ]
        return False

    def terminate(self):
        """SIGTERM. Returns its exit status."""
        self.process.terminate()
        return self.process.wait(120)

    def freeze(self):
        frozen = []
        while more := [it for it in self.processes() if it not in frozen]:
            frozen += more
            _signal_each(more, "suspend")
        return frozen

    def thaw(self):
        _signal_each(self.processes(), "resume")

    def lose_power(self):
        """Frozen first, so that no process sees another die and tells the cluster."""
        processes = self.freeze()
        _signal_each(processes, "kill")
        self.process.wait()
        eventually(lambda: not any(is_alive(it.pid) for it in processes), what="the kills")
        if folder := self.temporary_folder():
            shutil.rmtree(folder, ignore_errors=True)

    def temporary_folder(self):
        folders = re.findall(r"are in (/tmp/plyworks-\w+)$", self.log(), re.MULTILINE)
        return Path(folders[-1]) if folders else None


def _signal_each(processes, how):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            getattr(process, how)()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


class Deployment:
    """It has `client` and `processes`, as a local cluster does, so `faults` works on both."""

    def __init__(self, folder, socket_path):
        self.folder = folder
        self.socket_path = socket_path
        self.services = []
        self.password_file = folder / "password"
        self.password_file.write_text(PASSWORD + "\n", encoding="utf-8")
        self._address = RedisAddress(socket_path=socket_path, password=PASSWORD)
        self.socket_url = self._address.secret_url()
        self.client = Client(self.socket_url)
        self.connection = self._address.connect()

    def start_redis(self, host=THIS_HOST, settings=(), port=None, data=None, server=None):
        """`settings` are lines of its configuration."""
        port = port or free_port()
        data = data or self.folder / "redis"
        data.mkdir(exist_ok=True)
        lines = [
            f"bind {host.address}\nport {port}\nunixsocket {self._address.socket_path}",
            f'requirepass "{PASSWORD}"\ndir "{data}"\nappendonly yes\nsave ""',
            *settings,
        ]
        configuration = self.folder / "redis.conf"
        configuration.write_text("\n".join(lines) + "\n", encoding="utf-8")
        self.url = f"redis://{host.address}:{port}"
        server = server or choose_server(Home(self.folder)).path
        self.redis = self.start("redis", [server, configuration], host)
        self.await_redis()

    def await_redis(self):
        def answers():
            assert self.redis.is_running(), self.redis.log()
            with suppress(redis.ConnectionError, redis.TimeoutError):
                return self.connection.ping()

        eventually(answers, what="Redis")

    def start(self, name, command, host=THIS_HOST, environment=None, cwd=None):
        log = self.folder / f"{len(self.services)}-{name}.log"
        self.services.append(Service(command, log, host, environment, cwd))
        return self.services[-1]

    def start_part(self, name, *options, host=THIS_HOST, cwd=None, **environment):
        return self.start(name, [*PLYWORKS, name, *options], host, self.access | environment, cwd)

    def start_orchestrator(self, backend, *options, **keywords):
        return self.start_part("orchestrator", "--backend", backend, *options, **keywords)

    def start_workers(self, backend, count=1, *options, **keywords):
        return self.start_part(
            "worker", "--backend", backend, "--workers", count, *options, **keywords
        )

    @property
    def access(self):
        return {"PLYWORKS_REDIS_URL": self.url, "PLYWORKS_PASSWORD_FILE": str(self.password_file)}

    def run(self, *arguments, status=0, host=THIS_HOST, cwd=None, **environment):
        command = [*host.prefix, *PLYWORKS, *map(str, arguments)]
        options = {"env": os.environ | self.access | environment, "cwd": cwd}
        done = subprocess.run(command, **options, capture_output=True, text=True, timeout=240)
        output = done.stdout + done.stderr
        assert "Traceback" not in output and SECRET_WORD not in output, output
        assert done.returncode == status, output
        return done

    def members(self, service, role="workers"):
        return [it for it in self.client.cluster()[role] if service.has_started(it["pid"])]

    def await_workers(self, service, count=1, job=None):
        """The pids of so many of its workers, which are running the job if one is given."""

        def ready():
            assert service.is_running(), service.log()
            found = [it["pid"] for it in self.members(service) if not job or it["job"] == job.id]
            return len(found) >= count and found

        return eventually(ready, 300, "workers")

    def await_leading(self, service):
        def leads():
            assert service.is_running(), service.log()
            return any(it["leads"] for it in self.members(service, "orchestrators"))

        eventually(leads, 240, "an orchestrator to lead")

    def processes(self):
        return [process for service in self.services for process in service.processes()]

    def logs(self):
        return "\n".join(f"--- {it.process.args}\n{it.log()}" for it in self.services)


@contextmanager
def deployment_in(folder):
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        deployment = Deployment(folder, str(Path(short) / "redis.sock"))
        try:
            yield deployment
        finally:
            for service in deployment.services:
                service.lose_power()
