"""The cluster that the soak strikes, and what can happen to it."""

import time
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

import psutil

from plyworks_workers.queue import keys
from tests.support.clusters import eventually
from tests.support.networks import THIS_HOST

# Shorter than a heartbeat, than the lead, than a lease, and longer than all of them.
_OUTAGE_SECONDS = [0.3, 0.3, 2, 2, 6, 10]


class Site:
    """Redis, an orchestrator and two workers, each on a host of its own."""

    def __init__(self, deployment: Any, network: Any, backend: str) -> None:
        names = ["store", "leader", "one", "two"]
        store, leader, *others = (network.add_host(it) if network else THIS_HOST for it in names)
        deployment.start_redis(store)
        self.deployment = deployment
        self._network = network
        self._leader = deployment.start_orchestrator(backend, host=leader)
        self._helpers = [deployment.start_workers(backend, host=host) for host in others]
        self._disasters: dict[str, Callable[[Random], None]] = {
            "SIGKILL a worker process": lambda it: self._kill(self._worker(it)),
            "SIGKILL a worker's host": lambda it: self._cut_power(it.choice(self._helpers), it),
            "SIGTERM a worker's host": lambda it: self._restart(it.choice(self._helpers)),
            "SIGSTOP a worker process": lambda it: self._suspend(self._worker(it), it),
            "SIGKILL the orchestrator": lambda _: self._kill(self._orchestrator()),
            "SIGKILL the orchestrator's host": lambda it: self._cut_power(self._leader, it),
            "SIGSTOP the orchestrator": lambda it: self._suspend(self._orchestrator(), it),
            "SIGKILL Redis": lambda it: self._cut_power(deployment.redis, it),
            "SIGSTOP Redis": lambda it: self._suspend(deployment.redis.processes()[0], it),
        }
        if backend == "ray":
            self._disasters["SIGKILL Ray's head"] = lambda _: self._kill(self._ray_head())
        if network:
            self._disasters["cut a host off"] = self._partition
        self.disasters = list(self._disasters)
        self.await_health()

    def strike(self, name: str, chance: Random) -> None:
        self._disasters[name](chance)

    def await_health(self) -> None:
        self.deployment.await_leading(self._leader)
        for helper in self._helpers:
            self.deployment.await_workers(helper)

    def require_nothing_left(self) -> None:
        connection = self.deployment.connection
        parts = (keys.job("*", part) for part in ("tasks", "results", "attempts", "plan"))
        left = [
            key
            for pattern in (keys.HOLDERS, keys.ACTIVE, *parts)
            for key in connection.keys(pattern)
        ]
        assert not left, left
        assert "Traceback" not in self.deployment.logs()

    def _worker(self, chance: Random) -> psutil.Process:
        helpers = chance.sample(self._helpers, len(self._helpers))
        return self._find(lambda: [pid for it in helpers for pid in self._pids(it, "workers")])

    def _orchestrator(self) -> psutil.Process:
        return self._find(lambda: self._pids(self._leader, "orchestrators"))

    def _ray_head(self) -> psutil.Process:
        return self._find(
            lambda: [it.pid for it in self._leader.processes() if it.name() == "gcs_server"]
        )

    def _pids(self, service: Any, role: str) -> list[int]:
        return [member["pid"] for member in self.deployment.members(service, role)]

    def _find(self, pids: Callable[[], list[int]]) -> psutil.Process:
        def look() -> psutil.Process | None:
            with suppress(psutil.NoSuchProcess):
                return next(map(psutil.Process, pids()), None)
            return None

        found: psutil.Process = eventually(look, 300, "a process to strike")
        return found

    def _kill(self, process: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            process.kill()

    def _suspend(self, process: psutil.Process, chance: Random) -> None:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
            time.sleep(chance.choice(_OUTAGE_SECONDS))
            process.resume()

    def _cut_power(self, service: Any, chance: Random) -> None:
        service.lose_power()
        time.sleep(chance.choice(_OUTAGE_SECONDS))
        self._start(service)

    def _restart(self, service: Any) -> None:
        service.terminate()
        self._start(service)

    def _start(self, service: Any) -> None:
        service.start()
        if service is self.deployment.redis:
            self.deployment.await_redis()
            return

        def is_under_way() -> bool:
            if not service.is_running():  # It found Redis away. A service manager would do this.
                service.start()
            return len(service.processes()) > 1

        eventually(is_under_way, 120, "a part to start")

    def _partition(self, chance: Random) -> None:
        host = chance.choice([self.deployment.redis, self._leader, *self._helpers]).host
        self._network.cut_off(host)
        time.sleep(chance.choice([*_OUTAGE_SECONDS, 20]))
        self._network.reconnect(host)
