"""`plyworks orchestrator` and `plyworks worker`: one part of a cluster that spans hosts."""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from plyworks._access import named_address
from plyworks._processes.parts import (
    check_ray_address,
    leading_parts,
    run_in_foreground,
    worker_parts,
)
from plyworks._store.health import require_known_layout
from plyworks_engine.errors import InputError
from plyworks_workers.backends import BackendName
from plyworks_workers.connection import URL_VARIABLE, RedisAddress, explaining
from plyworks_workers.environment import BOTS_VARIABLE
from plyworks_workers.logs import log_to_stderr
from plyworks_workers.members import Members, usable_cores

_log = logging.getLogger(__name__)


def run_orchestrator(
    url: str | None, password_file: str | None, backend: BackendName | None, ray_address: str | None
) -> None:
    address, backend = _join(url, password_file, backend or ("ray" if ray_address else None))
    check_ray_address(backend, ray_address)
    with _short_folder() as folder:
        run_in_foreground(address, leading_parts(address, backend, ray_address, 0, Path(folder)))


def run_workers(
    url: str | None,
    password_file: str | None,
    backend: BackendName | None,
    count: int | None,
    bots: str | None,
) -> None:
    if bots:
        os.environ[BOTS_VARIABLE] = str(Path(bots).absolute())
    address, backend = _join(url, password_file, backend)
    count = usable_cores() if count is None else count
    _log.info("starting %d %s workers for Redis at %s", count, backend, address)
    with _short_folder() as folder:
        run_in_foreground(address, worker_parts(address, backend, count, Path(folder)))


def _short_folder() -> TemporaryDirectory[str]:
    """For Ray's sockets, whose paths may not be long."""
    return TemporaryDirectory(prefix="plyworks-", dir="/tmp", ignore_cleanup_errors=True)


def _join(
    url: str | None, password_file: str | None, backend: BackendName | None
) -> tuple[RedisAddress, BackendName]:
    """A wrong address or password shows at once. Later outages are waited out."""
    log_to_stderr()
    address = named_address(url, password_file)
    if address is None:
        raise InputError(
            f"name the cluster's Redis with --redis or {URL_VARIABLE}. For a cluster on this "
            "machine alone, use `plyworks up`"
        )
    with explaining(address):
        connection = address.connect()
        require_known_layout(connection)
        leader = Members(connection).leader()
    return address, backend or cast(BackendName, leader.backend if leader else "celery")
