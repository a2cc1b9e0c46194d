"""Starts and stops the local cluster, from a command or a client.

File locks keep this in order. The supervisor holds "owner" for as long as it lives. Its Redis holds
"server", so that no second one ever writes to its log. Whoever starts or stops them holds "change".
A client shares "use" while it needs the cluster, and the supervisor takes that lock for itself
before it stops for idleness.
"""

import json
import logging
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import redis

from plyworks.cluster.home import Home, append_privately
from plyworks.cluster.layout import LocalLayout
from plyworks.cluster.log_repair import repair_log
from plyworks.cluster.parts import FAILING_NOTE, python_command
from plyworks.cluster.redis_server import choose_server
from plyworks.cluster.supervisor import await_exits, end_processes
from plyworks_engine.system.cores import usable_cores
from plyworks_workers.backends import BackendName
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.approvals import Approvals
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis, RedisAddress
from plyworks_workers.queue.members import Members

_SUPERVISOR = "plyworks.cluster.local_supervisor"
_ANSWER_SECONDS = 4
_START_SECONDS = 30
# The first release knows only the second lock. Without it, two Redis servers could share one log.
_SUPERVISORS_LOCKS = ("owner", "supervisor")

_log = logging.getLogger(__name__)


class LocalCluster:
    def __init__(self, home: Home) -> None:
        self.home = home

    def is_running(self) -> bool:
        return any(map(self.home.is_locked, _SUPERVISORS_LOCKS))

    def layout(self) -> LocalLayout | None:
        stored = self.home.read_state().get("layout")
        return LocalLayout(**stored) if stored and self.is_running() else None

    def backend_at(self, address: RedisAddress) -> BackendName | None:
        """For another part on this machine, which must not follow Redis to somebody's Ray."""
        if not (Approvals(self.home.path).are_needed and self.home.is_at(address)):
            return None
        return (self.layout() or LocalLayout(0)).backend

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Waits for any start or stop in progress, and blocks new ones meanwhile."""
        self.home.create()
        with self.home.locked("change", shared=True):
            yield

    @contextmanager
    def in_use(self, connection: Redis) -> Iterator[None]:
        """Starts the cluster if need be, and keeps it from stopping by itself meanwhile."""
        self.home.create()
        with self.home.locked("use", shared=True):
            if not (self.is_running() and _answers(connection)):
                with self.home.locked("change"):
                    if self.is_running():
                        # A missing socket means a restart of Redis, which takes longer.
                        has_socket = Path(self.home.redis_address().socket_path).exists()
                        self._await_redis(_ANSWER_SECONDS if has_socket else _START_SECONDS)
                    else:
                        self.home.stay_flag.unlink(missing_ok=True)
                        self._start(LocalLayout(usable_cores()))
            yield

    def up(self, choose: Callable[[LocalLayout], LocalLayout]) -> LocalLayout:
        """Starts the cluster with the layout that `choose` returns, given the present one.

        A cluster that runs with another layout or another release is restarted. Its jobs continue.
        """
        self.home.create()
        with self.home.locked("use", shared=True), self.home.locked("change"):
            state = self.home.read_state()
            # A supervisor that knows nothing of TLS must not pass for one that uses it.
            same_release = state.get("compatibility") == COMPATIBILITY and "tls" in state["layout"]
            present = self.layout() or LocalLayout(usable_cores())
            if not same_release and present.fsync == "everysec":  # It was that release's default.
                present = present._replace(fsync="acknowledged")
            layout = choose(present)
            self.home.stay_flag.touch(0o600)
            if self.layout() == layout and same_release:
                self._await_redis(_START_SECONDS)
            else:
                self._start(layout)
        return layout

    def down(self) -> bool:
        """Stops the cluster, and returns whether anything was running."""
        if not (self.home.run.exists() or self.is_running()):
            return False
        self.home.run.mkdir(mode=0o700, exist_ok=True)
        with suppress(OSError):  # Nothing may keep a cluster from being stopped.
            self.home.make_private()
        with self.home.locked("change"):
            return self._stop()

    def process_ids(self) -> set[int]:
        found = set()
        for supervisor in self._supervisor():
            with suppress(psutil.NoSuchProcess):
                found = {process.pid for process in supervisor.children(recursive=True)}
        return found

    def require_parts_can_start(self, connection: Redis) -> None:
        """Raises if this cluster's supervisor reports a part that cannot start.

        An earlier supervisor's report can linger for a moment, and is ignored.
        """
        for member in Members(connection).alive():
            if FAILING_NOTE in member.note and member.pid in self.home.recorded_supervisors():
                raise ClusterError(f"{member.note.rstrip('.')}. The log is {self.home.log}")

    def log_tail(self) -> str:
        with self.home.log.open("rb") as log:
            log.seek(max(log.seek(0, 2) - 2000, 0))
            lines = log.read().decode(errors="replace").splitlines()[-6:]
        return "\n".join([f"The end of {self.home.log}:", *lines])

    def _start(self, layout: LocalLayout) -> None:
        server = choose_server(self.home, layout.needs_tls)  # A refusal leaves the cluster running.
        self._stop()  # A supervisor that was killed may have left its parts behind.
        if layout.listen and self.home.replace_shared_password():
            _log.warning(
                "%s has a new password, since earlier releases shared it with the machines that "
                "joined. Start any `plyworks serve` on this machine again",
                self.home.password_file,
            )
        self.home.redis_data.mkdir(mode=0o700, exist_ok=True)
        order = {"home": str(self.home.path), "layout": layout, "server": server}
        # The supervisor inherits the locks, so there is no moment at which it seems not to run.
        with ExitStack() as stack, append_privately(self.home.log) as log:
            locks = {name: self._lock(name, stack) for name in ("server", *_SUPERVISORS_LOCKS)}
            for repair in repair_log(self.home):
                _log.warning("%s", repair)
                with suppress(OSError):
                    log.write(f"{repair}\n".encode(errors="replace"))
            order_text = json.dumps(order | {"locks": locks})
            subprocess.run(
                python_command(_SUPERVISOR, order_text),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                pass_fds=list(locks.values()),
            )
        self._await_redis(_START_SECONDS)
        self.home.sync_folders()

    def _lock(self, name: str, stack: ExitStack) -> int:
        """Waits for a lock, since a killed supervisor's Redis may still be stopping."""
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                lock = self.home.locked(name, wait=False)
                return stack.enter_context(lock).fileno()
            time.sleep(0.02)
        raise ClusterError(f"an earlier Redis still runs in {self.home.redis_data}: end it first")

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
        """Finds the supervisor, and waits for one that has not recorded its pid yet."""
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
        """Finds the supervisor by its command, since its start time moves with the clock."""
        for pid in self.home.recorded_supervisors():
            with suppress(psutil.Error, ValueError):
                *_, module, order = psutil.Process(pid).cmdline()
                is_supervisor = module.endswith(".local_supervisor")
                if is_supervisor and json.loads(order)["home"] == str(self.home.path):
                    return [psutil.Process(pid)]
        return []

    def _leftover_parts(self) -> list[psutil.Process]:
        """The recorded parts that still run. Start times must match, since pids are reused."""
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
