"""Starts and stops the local cluster, from a command or a client.

Three file locks keep this in order. The supervisor holds "supervisor" for as long as it lives.
Whoever starts or stops it holds "change". A client shares "use" while it needs the cluster, and
the supervisor takes that lock for itself before it stops for idleness.
"""

import fcntl
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
import redis

from plyworks.cluster.home import Home
from plyworks.cluster.layout import LocalLayout
from plyworks.cluster.parts import python_command
from plyworks.cluster.redis_server import choose_server
from plyworks.cluster.supervisor import await_exits, end_processes
from plyworks_workers.host.cores import usable_cores
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.errors import ClusterError

_SUPERVISOR = "plyworks.cluster.local_supervisor"
# A cluster that 0.1.0 left running must still be found, to be stopped.
_SUPERVISORS = (_SUPERVISOR, "plyworks._processes.local_supervisor")
_ANSWER_SECONDS = 4
_START_SECONDS = 30
_LARGEST_LOG_BYTES = 10 * 2**20


class LocalCluster:
    def __init__(self, home: Home) -> None:
        self.home = home

    def is_running(self) -> bool:
        try:
            with self.home.locked("supervisor", fcntl.LOCK_SH | fcntl.LOCK_NB):
                return False
        except FileNotFoundError:
            return False
        except BlockingIOError:
            return True

    def layout(self) -> LocalLayout | None:
        stored = self.home.read_state().get("layout")
        return LocalLayout(**stored) if stored and self.is_running() else None

    @contextmanager
    def in_use(self, connection: Redis) -> Iterator[None]:
        """Starts the cluster if need be, and keeps it from stopping by itself meanwhile."""
        with self.home.locked("use", fcntl.LOCK_SH):
            if not (self.is_running() and _answers(connection)):
                with self.home.locked("change", fcntl.LOCK_EX):
                    if self.is_running():
                        self._await_redis(_ANSWER_SECONDS)
                    else:
                        self.home.stay_flag.unlink(missing_ok=True)
                        self._start(LocalLayout(usable_cores()))
            yield

    def up(self, layout: LocalLayout) -> None:
        """A cluster with another layout, or of another release, is started again. Jobs go on."""
        self.home.create()
        with self.home.locked("use", fcntl.LOCK_SH), self.home.locked("change", fcntl.LOCK_EX):
            self.home.stay_flag.touch()
            same_release = self.home.read_state().get("compatibility") == COMPATIBILITY
            if self.layout() == layout and same_release:
                self._await_redis(_START_SECONDS)
            else:
                self._stop()
                self._start(layout)

    def down(self) -> bool:
        """Returns whether anything was running."""
        if not self.home.run.exists():
            return False
        with self.home.locked("change", fcntl.LOCK_EX):
            return self._stop()

    def process_ids(self) -> set[int]:
        found = set()
        for supervisor in self._supervisor():
            with suppress(psutil.NoSuchProcess):
                found = {process.pid for process in supervisor.children(recursive=True)}
        return found

    def log_tail(self) -> str:
        with self.home.log.open("rb") as log:
            log.seek(max(log.seek(0, 2) - 2000, 0))
            lines = log.read().decode(errors="replace").splitlines()[-6:]
        return "\n".join([f"The end of {self.home.log}:", *lines])

    def _start(self, layout: LocalLayout) -> None:
        self._stop()  # A supervisor that was killed may have left its parts behind.
        server = choose_server(self.home)
        if self.home.log.exists() and self.home.log.stat().st_size > _LARGEST_LOG_BYTES:
            self.home.log.replace(self.home.log.with_suffix(".old.log"))
        order = {"home": str(self.home.path), "layout": layout, "server": server}
        # The supervisor inherits the lock, so there is no moment at which it seems not to run.
        with self.home.locked("supervisor", fcntl.LOCK_EX) as lock, self.home.log.open("a") as log:
            order_text = json.dumps(order | {"lock": lock.fileno()})
            subprocess.run(
                python_command(_SUPERVISOR, order_text),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                pass_fds=[lock.fileno()],
            )
        self._await_redis(_START_SECONDS)

    def _stop(self) -> bool:
        supervisor = self._await_supervisor()
        for process in supervisor:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                process.resume()
        if not await_exits(supervisor, 45):
            supervisor[0].kill()
            await_exits(supervisor, 10)
        leftovers = self._leftover_parts()
        for process in reversed(leftovers):
            end_processes([process])
        return bool(supervisor or leftovers)

    def _await_supervisor(self) -> list[psutil.Process]:
        """One that has only just been started takes a moment to record itself."""
        deadline = time.monotonic() + _ANSWER_SECONDS
        while not (supervisor := self._supervisor()) and self.is_running():
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"{self.home.path} is in use by a cluster that cannot be stopped from here, "
                    "perhaps in another container or on another host: run `plyworks down` there"
                )
            time.sleep(0.02)
        return supervisor

    def _supervisor(self) -> list[psutil.Process]:
        """Known by its command, since its time of birth moves whenever the clock is set."""
        for pid, _ in self.home.read_state().get("supervisor", []):
            with suppress(psutil.Error, ValueError):
                *_, module, order = psutil.Process(pid).cmdline()
                if module in _SUPERVISORS and json.loads(order)["home"] == str(self.home.path):
                    return [psutil.Process(pid)]
        return []

    def _leftover_parts(self) -> list[psutil.Process]:
        """Only processes that still are the ones recorded, since a pid can be used again."""
        processes = []
        for pid, born in self.home.read_state().get("parts", []):
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                if abs(process.create_time() - born) < 2 and process.status() != "zombie":
                    processes.append(process)
        return processes

    def _await_redis(self, seconds: float) -> None:
        connection, deadline = self.home.redis_address().connect(), time.monotonic() + seconds
        while self.is_running() and time.monotonic() < deadline:
            try:
                _greet(connection)
                return
            except redis.BusyLoadingError:
                deadline = time.monotonic() + seconds
            except redis.TimeoutError:
                break
            except redis.RedisError:
                pass
            time.sleep(0.02)
        raise ClusterError(f"the local cluster's Redis does not answer. {self.log_tail()}")


def _answers(connection: Redis) -> bool:
    try:
        _greet(connection)
    except redis.ConnectionError:
        return False
    return True


def _greet(connection: Redis) -> None:
    # Not PING, which a Redis with a full disk refuses although it can still be read.
    connection.exists(keys.FORMAT)
