"""The background process that owns a local cluster."""

import json
import logging
import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import redis

from plyworks.cluster.disk import Reserve, rotate_log
from plyworks.cluster.home import Home
from plyworks.cluster.joining import admit_other_machines, joining_address
from plyworks.cluster.layout import LocalLayout
from plyworks.cluster.parts import (
    TEND_SECONDS,
    create_supervisor,
    leading_parts,
)
from plyworks.cluster.redis_server import Server, Version, server_command
from plyworks.cluster.supervisor import Part
from plyworks.store.durability import DiskKeeper
from plyworks.store.jobs import JobStore
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.host.logs import log_to_stderr
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys

_IDLE_VARIABLE = "PLYWORKS_IDLE_SECONDS"
_LISTENING_SECONDS = 20  # For a Redis that has just been started to make its socket.

_log = logging.getLogger("plyworks.local")


class LocalSupervisor:
    def __init__(
        self, home: Home, layout: LocalLayout, server: Server, locks: dict[str, int]
    ) -> None:
        self._home = home
        self._record = home.record_supervisor()
        self._server = server
        self._locks = locks
        self._layout = layout
        self._address = home.redis_address()
        self._store = JobStore(self._address.connect())
        self._supervisor = create_supervisor(self._address)
        # From 7.2 on, Redis exits if the user's locale is not installed.
        self._redis = Part("Redis", [], {"LC_ALL": "C"}, locks=(locks["server"],), umask=0o077)
        self._reserve = Reserve(home, self._store.redis)
        keeps_disk = layout.listen and layout.fsync == "acknowledged"
        self._disk_keeper = DiskKeeper(self._store.redis) if keeps_disk else None
        self._stays = home.stay_flag.exists()
        self._has_missed_run_files = False
        self._redis_that_listened: object = None
        self._redis_that_admits: object = None
        self._idle_seconds = _idle_seconds()
        self._last_busy = time.time()

    def run(self) -> None:
        try:
            self._configure_redis()
            self._supervisor.parts.append(self._redis)
            self._write_state()
            self._tend()
            if self._await_redis():
                self._redis_that_listened = self._redis.process
                self._reserve.tend()
                self._admit_other_machines()
                self._add_other_parts()
                self._keep_running()
        finally:
            self._stop()

    def _configure_redis(self) -> None:
        try:
            self._redis.command = server_command(self._home, self._server, self._layout)
        except OSError:  # The disk may be full.
            self._home.reserve.unlink(missing_ok=True)
            self._redis.command = server_command(self._home, self._server, self._layout)

    def _stop(self) -> None:
        self._supervisor.stop()
        shutil.rmtree(self._home.short_folder(), ignore_errors=True)

    def _await_redis(self) -> bool:
        """Waits for Redis to answer.

        If it exits instead, it is not restarted: the user must act.
        """
        process = self._redis.process
        while process and process.poll() is None and not self._supervisor.is_told_to_stop:
            with suppress(redis.RedisError):
                self._store.redis.exists(keys.FORMAT)
                return True
            time.sleep(0.02)
        return False

    def _admit_other_machines(self) -> None:
        """After each start of Redis, which forgets its scripts."""
        process = self._redis.process
        if self._layout.listen and process is not self._redis_that_admits:
            with suppress(redis.RedisError):  # It is still loading its data.
                if self._disk_keeper:  # First, since no change can be made without the scripts.
                    self._disk_keeper.listen()
                admit_other_machines(self._home, self._store.redis)
                self._redis_that_admits = process
                with suppress(OSError):  # So that the next Redis knows their user from its start.
                    self._configure_redis()

    def _add_other_parts(self) -> None:
        layout, address = self._layout, self._address
        if layout.listen and layout.backend == "ray":
            # Ray's head listens where Redis does, and its tasks carry this address to other nodes.
            address = joining_address(self._home, layout, layout.listen)
        self._supervisor.parts += leading_parts(
            address, layout.backend, layout.ray_address, layout.workers, self._home.short_folder()
        )

    def _keep_running(self) -> None:
        next_check = 0.0
        while not self._supervisor.is_told_to_stop:
            self._tend()
            self._admit_other_machines()
            if not self._record.exists():
                _log.warning("stopping, since the data folder has been removed")
                return
            self._stays = self._stays or self._home.stay_flag.exists()
            if time.monotonic() >= next_check:
                next_check = time.monotonic() + 1
                with suppress(OSError):  # A full disk must not end the cluster.
                    self._restore_run_files()
                self._exit_if_idle()
                self._reserve.tend()
                rotate_log(self._home)
            self._rest()

    def _rest(self) -> None:
        if self._disk_keeper and self._redis.process is self._redis_that_admits:
            with suppress(redis.RedisError):  # Whoever has asked will ask again.
                self._disk_keeper.serve(TEND_SECONDS)
                return
        time.sleep(TEND_SECONDS)

    def _tend(self) -> None:
        if self._supervisor.tend():
            self._write_state()

    def _write_state(self) -> None:
        state = {
            "supervisor": [(os.getpid(), psutil.Process().create_time())],
            "parts": [(it.pid, it.create_time()) for it in self._supervisor.running()],
            "layout": self._layout._asdict(),
            "compatibility": COMPATIBILITY,
        }
        self._home.write_state(state)

    def _restore_run_files(self) -> None:
        home, process = self._home, self._redis.process
        if has_socket := Path(self._address.socket_path).exists():
            self._redis_that_listened = process
        is_overdue = time.monotonic() - self._redis.started > _LISTENING_SECONDS
        lacks_socket = not has_socket and (process is self._redis_that_listened or is_overdue)
        lacks_flag = self._stays and not home.stay_flag.exists()
        is_whole = home.redis_configuration.exists() and home.read_state()
        are_missing = bool(lacks_socket or lacks_flag or not is_whole)
        # Wait for a second check, in case somebody is removing the whole folder.
        if are_missing and self._has_missed_run_files:
            home.run.mkdir(mode=0o700, exist_ok=True)
            if self._stays:
                home.stay_flag.touch(0o600)
            self._write_state()
            self._configure_redis()
            if process and lacks_socket:
                _log.warning("Redis's socket has been removed, and only a restart makes another")
                process.terminate()
        self._has_missed_run_files = are_missing

    def _exit_if_idle(self) -> None:
        if not self._is_idle():
            return
        try:
            with self._home.locked("use", wait=False):
                if self._is_idle():
                    _log.info("stopping after %g idle seconds", self._idle_seconds)
                    self._stop()
                    # First, so that the next holder of "use" finds no supervisor.
                    for lock in self._locks.values():
                        os.close(lock)
                    os._exit(0)
        except (BlockingIOError, FileNotFoundError):
            self._last_busy = time.time()

    def _is_idle(self) -> bool:
        if self._stays or self._home.stay_flag.exists():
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
        LocalSupervisor(home, LocalLayout(*order["layout"]), server, order["locks"]).run()
    except (PlyworksError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
