"""The background process that owns a local cluster."""

import fcntl
import json
import logging
import os
import shutil
import sys
import time
from contextlib import suppress

import psutil
import redis

from plyworks.cluster.home import Home
from plyworks.cluster.layout import LocalLayout
from plyworks.cluster.parts import (
    TEND_SECONDS,
    create_supervisor,
    leading_parts,
)
from plyworks.cluster.redis_server import Server, Version, server_command
from plyworks.cluster.supervisor import Part
from plyworks.store.jobs import JobStore
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.host.logs import log_to_stderr
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue.connection import RedisAddress

_IDLE_VARIABLE = "PLYWORKS_IDLE_SECONDS"

_log = logging.getLogger("plyworks.local")


class LocalSupervisor:
    def __init__(self, home: Home, layout: LocalLayout, server: Server, lock: int) -> None:
        self._home = home
        self._lock = lock
        self._layout = layout
        self._address = home.redis_address()
        self._store = JobStore(self._address.connect())
        self._supervisor = create_supervisor(self._address)
        self._supervisor.parts.append(Part("Redis", server_command(home, server, layout)))
        self._idle_seconds = _idle_seconds()
        self._last_busy = time.time()

    def run(self) -> None:
        try:
            self._tend()
            if self._await_redis():
                self._add_other_parts()
                self._keep_running()
        finally:
            self._stop()

    def _stop(self) -> None:
        self._supervisor.stop()
        shutil.rmtree(self._home.short_folder(), ignore_errors=True)

    def _await_redis(self) -> bool:
        """A Redis that cannot start is the user's to mend, so it is not started again."""
        process = self._supervisor.parts[0].process
        while process and process.poll() is None and not self._supervisor.is_told_to_stop:
            with suppress(redis.RedisError):
                return bool(self._store.redis.ping())
            time.sleep(0.02)
        return False

    def _add_other_parts(self) -> None:
        layout, address = self._layout, self._address
        if layout.listen and layout.backend == "ray":
            # Ray's head listens where Redis does, and its tasks carry this address to other nodes.
            address = RedisAddress(layout.listen, layout.port, password=address.password)
        self._supervisor.parts += leading_parts(
            address, layout.backend, layout.ray_address, layout.workers, self._home.short_folder()
        )

    def _keep_running(self) -> None:
        next_check = 0.0
        while not self._supervisor.is_told_to_stop:
            self._tend()
            if not self._home.run.exists():
                _log.warning("stopping, since the data folder has been removed")
                return
            if time.monotonic() >= next_check:
                next_check = time.monotonic() + 1
                self._exit_if_idle()
            time.sleep(TEND_SECONDS)

    def _tend(self) -> None:
        if self._supervisor.tend():
            state = {
                "supervisor": [(os.getpid(), psutil.Process().create_time())],
                "parts": [(it.pid, it.create_time()) for it in self._supervisor.running()],
                "layout": self._layout._asdict(),
                "compatibility": COMPATIBILITY,
            }
            with suppress(OSError):  # A full disk must not end the cluster.
                self._home.write_state(state)

    def _exit_if_idle(self) -> None:
        if not self._is_idle():
            return
        try:
            with self._home.locked("use", fcntl.LOCK_EX | fcntl.LOCK_NB):
                if self._is_idle():
                    _log.info("stopping after %g idle seconds", self._idle_seconds)
                    self._stop()
                    # First, so that the next holder of "use" finds no supervisor.
                    os.close(self._lock)
                    os._exit(0)
        except BlockingIOError:
            self._last_busy = time.time()

    def _is_idle(self) -> bool:
        if self._home.stay_flag.exists():
            return False
        try:
            busy = time.time() if self._store.has_runnable_jobs() else self._store.latest_end()
        except redis.RedisError:
            return False
        self._last_busy = max(self._last_busy, busy)
        return time.time() - self._last_busy > self._idle_seconds


def _idle_seconds() -> float:
    try:
        return float(os.environ.get(_IDLE_VARIABLE) or 600)
    except ValueError:
        raise InputError(f"{_IDLE_VARIABLE} must be a number of seconds") from None


def main(order_text: str) -> None:
    if os.fork():  # So that whoever started us never has a zombie to collect.
        os._exit(0)
    log_to_stderr()
    order = json.loads(order_text)
    home = Home(order["home"])
    os.chdir(home.path)
    os.environ[OWNER_HOME_VARIABLE] = str(home.path)
    path, version = order["server"]
    server = Server(path, Version(*version))
    try:
        LocalSupervisor(home, LocalLayout(*order["layout"]), server, order["lock"]).run()
    except (PlyworksError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
