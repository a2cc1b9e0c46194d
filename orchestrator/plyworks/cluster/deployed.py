"""`plyworks orchestrator` and `plyworks worker`: one part of a cluster that spans hosts."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import redis

from plyworks.cluster.access import named_address
from plyworks.cluster.home import Home
from plyworks.cluster.layout import check_ray_address, parse_listen, require_ray_can_listen
from plyworks.cluster.local import LocalCluster
from plyworks.cluster.parts import TEND_SECONDS, create_supervisor, leading_parts, worker_parts
from plyworks.cluster.supervisor import Supervisor
from plyworks.store.health import require_sound_setup, risk
from plyworks.store.migrate import migrate_when_free
from plyworks_engine.errors import InputError
from plyworks_engine.system.cores import usable_cores
from plyworks_workers.backends import BackendName
from plyworks_workers.host.environment import (
    BOTS_VARIABLE,
    OWNER_HOME_VARIABLE,
    SHIPPED_CODE_POLICIES,
    SHIPPED_CODE_VARIABLE,
)
from plyworks_workers.host.logs import log_to_stderr
from plyworks_workers.players.outside.permission import read_bots
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.queue.connection import URL_VARIABLE, RedisAddress, explaining
from plyworks_workers.queue.members import Members

_log = logging.getLogger(__name__)


def run_orchestrator(
    url: str | None,
    password_file: str | None,
    backend: BackendName | None,
    ray_address: str | None,
    listen: str | None,
) -> None:
    backend = backend or ("ray" if ray_address or listen else None)
    if backend:
        check_ray_address(backend, ray_address)
    head = None
    if listen is not None:
        if backend != "ray" or ray_address:
            raise InputError("an orchestrator listens only as Ray's head: leave out --listen")
        head = parse_listen(listen, default_port=0)
        require_ray_can_listen(head[0])
    address, members = _join(url, password_file)
    backend = backend or _backend_in_use(members)
    with _supervising(address) as (supervisor, folder):
        supervisor.parts += leading_parts(address, backend, ray_address, 0, folder, head)
        _tend_until(supervisor, lambda: False)


def run_workers(
    url: str | None,
    password_file: str | None,
    chosen: BackendName | None,
    count: int | None,
    bots: str | None,
    shipped_code: str | None = None,
) -> None:
    """Runs this host's workers.

    Unless a back end is chosen, they follow the orchestrator's choice, even when that changes.
    """
    if bots := bots or os.environ.get(BOTS_VARIABLE):
        read_bots(Path(bots))
        os.environ[BOTS_VARIABLE] = str(Path(bots).absolute())
    os.environ.pop(OWNER_HOME_VARIABLE, None)
    set_policy(shipped_code or os.environ.get(SHIPPED_CODE_VARIABLE) or "refuse")
    address, members = _join(url, password_file)
    count = count or usable_cores()
    local = LocalCluster(Home())
    backend: BackendName = chosen or local.backend_at(address) or _backend_in_use(members)

    def has_changed() -> bool:
        nonlocal backend
        before = backend
        backend = chosen or local.backend_at(address) or _backend_in_use(members, backend)
        return backend != before

    with _supervising(address) as (supervisor, folder):
        while not supervisor.is_told_to_stop:
            _log.info("starting %d %s workers for Redis at %s", count, backend, address)
            supervisor.parts += worker_parts(address, backend, count, folder)
            _tend_until(supervisor, has_changed)
            supervisor.stop()


def set_policy(policy: str) -> None:
    if policy not in SHIPPED_CODE_POLICIES:
        choices = ", ".join(SHIPPED_CODE_POLICIES)
        raise InputError(f"{SHIPPED_CODE_VARIABLE} must be one of {choices}, not {policy!r:.40}")
    if policy == "sandbox" and (obstacle := sandbox_obstacle()):
        raise InputError(f"this machine cannot make a sandbox: {obstacle}")
    os.environ[SHIPPED_CODE_VARIABLE] = policy


def _join(url: str | None, password_file: str | None) -> tuple[RedisAddress, Members]:
    """Connects to Redis. A wrong address or password fails at once, but later outages do not."""
    log_to_stderr()
    address = named_address(url, password_file)
    if address is None and LocalCluster(Home()).is_running():
        address = Home().redis_address()
    if address is None:
        raise InputError(
            f"name the cluster's Redis with --redis or {URL_VARIABLE}. For a cluster on this "
            "machine alone, use `plyworks up`"
        )
    connection = address.connect()
    with explaining(address):
        require_sound_setup(connection, address)
        migrate_when_free(connection)
        if warning := risk(connection, address):
            _log.warning("warning: %s", warning)
    return address, Members(connection)


def _backend_in_use(members: Members, otherwise: BackendName = "celery") -> BackendName:
    with suppress(redis.RedisError):
        if leader := members.leader():
            return cast(BackendName, leader.backend)
    return otherwise


@contextmanager
def _supervising(address: RedisAddress) -> Iterator[tuple[Supervisor, Path]]:
    supervisor = create_supervisor(address)
    # In /tmp, since the paths of Ray's sockets may not be long.
    with TemporaryDirectory(prefix="plyworks-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        _log.info("temporary files, and any logs of Ray's, are in %s", folder)
        try:
            yield supervisor, Path(folder)
        finally:
            supervisor.stop()
    _log.info("stopped")


def _tend_until(supervisor: Supervisor, condition: Callable[[], bool]) -> None:
    """Supervises the parts until SIGTERM, Ctrl-C or the condition, which is checked each second."""
    next_check = 0.0
    while not supervisor.is_told_to_stop:
        supervisor.tend()
        if time.monotonic() >= next_check:
            if condition():
                return
            next_check = time.monotonic() + 1
        time.sleep(TEND_SECONDS)
