"""A cluster that the soak strikes, and what can happen to it."""

import os
import secrets
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import psutil

from benchmarks.soak.storage import Storage
from plyworks_workers.queue import keys
from tests.support.clusters import eventually
from tests.support.every_kind import workers_environment

# Mostly short. The others outlast a heartbeat, the lead, and a lease.
_OUTAGE_SECONDS = [*[0.3] * 10, 1, 1, 1, 2, 2, 6, 10]
_STALL_SECONDS = 5


class Disaster(NamedTuple):
    weight: int  # Those that start Python processes again are rarer, since they cost the most.
    target: str  # Disasters overlap, unless they have the same target.
    strike: Callable[[Random], object]


class Site:
    """Two Redis servers, an orchestrator and two workers, each on a host of its own."""

    def __init__(self, deployment: Any, network: Any, backend: str) -> None:
        self.deployment = deployment
        self.storage = storage = Storage(deployment, network)
        self._network = network
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._hangs: Path = deployment.folder / "hangs"
        self._hangs.mkdir()
        deployment.client.config(stall_seconds=_STALL_SECONDS)
        hanging = {"PYTHONPATH": str(Path(__file__).parent / "hanging"), "SOAK_HANGS": self._hangs}
        environment = hanging | workers_environment(deployment.folder)
        self._leader = leader = deployment.start_orchestrator(
            backend, host=network.add_host("head")
        )
        self._helpers = helpers = [
            deployment.start_workers(backend, host=network.add_host(it), **environment)
            for it in ("one", "two")
        ]

        def to_redis(weight: int, strike: Callable[[Random], object]) -> Disaster:
            return Disaster(weight, "Redis", strike)

        def to_a_helper(weight: int, strike: Callable[[Any, Random], object]) -> Disaster:
            def in_turn(chance: Random) -> None:
                helper = chance.choice(helpers)
                with self._turns[helper.host.name]:
                    strike(helper, chance)

            return Disaster(weight, "", in_turn)

        self.disasters = {
            "a power cut loses Redis's last writes": to_redis(10, storage.cut_power),
            "failover to a lagging replica": to_redis(10, storage.fail_over_to_a_laggard),
            "planned failover": to_redis(8, lambda _: storage.pair.fail_over_as_planned()),
            "Redis is full": to_redis(8, lambda it: _last(storage.full(), it)),
            "Redis's disk is full": to_redis(8, lambda it: _last(storage.out_of_disk(), it)),
            "Redis closes every connection": to_redis(6, lambda _: storage.close_connections()),
            "SIGKILL Redis": to_redis(6, lambda it: _last(storage.killed(), it)),
            "SIGSTOP Redis": to_redis(4, lambda it: self._freeze(storage.pair.primary.service, it)),
            "cut Redis off": to_redis(3, lambda it: self._cut_off(storage.pair.primary.host, it)),
            "a task hangs": Disaster(2, "", lambda _: (self._hangs / secrets.token_hex(4)).touch()),
            "SIGKILL a worker process": to_a_helper(2, lambda it, _: self._kill(it, "workers")),
            "SIGKILL a worker's host": to_a_helper(1, self._cut_power),
            "SIGTERM a worker's host": to_a_helper(1, lambda it, _: self._restart(it)),
            "SIGSTOP a worker's host": to_a_helper(12, self._freeze),
            "cut a worker's host off": to_a_helper(
                12, lambda it, dice: self._cut_off(it.host, dice)
            ),
            "SIGKILL the orchestrator": Disaster(
                2, "head", lambda _: self._kill(leader, "orchestrators")
            ),
            "SIGKILL the orchestrator's host": Disaster(
                1, "head", lambda it: self._cut_power(leader, it)
            ),
            "SIGSTOP the orchestrator's host": Disaster(
                8, "head", lambda it: self._freeze(leader, it)
            ),
            "cut the orchestrator off": Disaster(
                8, "head", lambda it: self._cut_off(leader.host, it)
            ),
        }
        if backend == "ray":
            self.disasters["SIGKILL Ray's head"] = Disaster(2, "head", lambda _: self._kill_ray())
        self.await_health()

    def turn_of(self, name: str) -> AbstractContextManager[object]:
        target = self.disasters[name].target
        return self._turns[target] if target else nullcontext()

    def await_health(self) -> None:
        self.deployment.await_leading(self._leader)
        for helper in self._helpers:
            self.deployment.await_workers(helper)

    def has_hangs_to_come(self) -> bool:
        return any(self._hangs.iterdir())

    def require_nothing_left(self) -> None:
        parts = (keys.job("*", part) for part in ("tasks", "results", "attempts", "plan"))
        patterns = (keys.HOLDERS, keys.ACTIVE, *parts)
        left = [key for pattern in patterns for key in self.storage.connection.keys(pattern)]
        assert not left, left

    def _kill(self, service: Any, role: str) -> None:
        pids = eventually(lambda: self.deployment.members(service, role), 300, "a process to kill")
        with suppress(ProcessLookupError):
            os.kill(pids[0]["pid"], signal.SIGKILL)

    def _kill_ray(self) -> None:
        def kill() -> bool:
            with suppress(psutil.NoSuchProcess):
                for process in self._leader.processes():
                    if process.name() == "gcs_server":
                        process.kill()
                        return True
            return False

        eventually(kill, 300, "Ray's head")

    def _freeze(self, service: Any, chance: Random) -> None:
        service.freeze()
        time.sleep(chance.choice(_OUTAGE_SECONDS))
        service.thaw()

    def _cut_off(self, host: Any, chance: Random) -> None:
        self._network.cut_off(host)
        time.sleep(chance.choice(_OUTAGE_SECONDS))
        self._network.reconnect(host)

    def _cut_power(self, service: Any, chance: Random) -> None:
        service.lose_power()
        time.sleep(chance.choice(_OUTAGE_SECONDS))
        self._start(service)

    def _restart(self, service: Any) -> None:
        service.terminate()
        self._start(service)

    def _start(self, service: Any) -> None:
        def is_under_way() -> bool:
            if not service.is_running():  # Or it found Redis away. A service manager would do this.
                service.start()
            return len(service.processes()) > 1

        eventually(is_under_way, 120, "a part to start")


def _last(outage: AbstractContextManager[None], chance: Random) -> None:
    with outage:
        time.sleep(chance.choice(_OUTAGE_SECONDS))
