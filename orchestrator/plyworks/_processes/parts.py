"""The supervised processes that make up an orchestrator or a host's workers."""

import json
import logging
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

import redis

from plyworks._processes.supervisor import Death, Part, Supervisor
from plyworks_engine.errors import InputError
from plyworks_workers.backends import BackendChoice, BackendName, ray_setup
from plyworks_workers.connection import URL_VARIABLE, RedisAddress
from plyworks_workers.members import Members, new_member_id

TEND_SECONDS = 0.1
FAILING_NOTE = "keeps dying as it starts"

_log = logging.getLogger(__name__)


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps a user's own files, in the current folder, from shadowing any module.
    return [sys.executable, "-P", "-m", module, *arguments]


def leading_parts(
    address: RedisAddress, backend: BackendName, ray_address: str | None, workers: int, folder: Path
) -> list[Part]:
    """An orchestrator, its Ray head unless the user has one, and any workers beside them."""
    if backend == "celery":
        orchestrator = _part("orchestrator", address, backend=BackendChoice(backend))
        return [orchestrator, *worker_parts(address, backend, workers, folder)]
    if ray_address:
        return [_part("orchestrator", address, backend=BackendChoice(backend, ray_address))]
    host = ray_setup.own_address_beside(address)
    with socket.create_server((host, 0)) as unused:
        ray_address = f"{host}:{unused.getsockname()[1]}"
    head = _part("Ray head", address, head=ray_address, cpus=workers, folder=str(folder / "ray"))
    orchestrator = _part("orchestrator", address, backend=BackendChoice(backend, ray_address, True))
    head.dependants.append(orchestrator)
    return [head, orchestrator]


def worker_parts(
    address: RedisAddress, backend: BackendName, count: int, folder: Path
) -> list[Part]:
    if backend == "ray":
        return [_part("Ray node", address, cpus=count, folder=str(folder / "ray"))]
    return [_part("worker", address) for _ in range(count)]


def check_ray_address(backend: BackendName, ray_address: str | None) -> None:
    if ray_address is None:
        return
    if backend != "ray":
        raise InputError("--ray-address goes with --backend ray")
    host, _, port = ray_address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise InputError("--ray-address is the HOST:PORT that `ray start --head` printed")


def create_supervisor(address: RedisAddress) -> Supervisor:
    members, own_id = Members(address.connect()), new_member_id()

    def report(death: Death) -> None:
        with suppress(redis.RedisError):  # Its lease and heartbeat then expire by themselves.
            members.dismiss(death.member_id, f"its worker {death.ending}")
            if death.failed_starts >= 3:
                note = f"the {death.name} {FAILING_NOTE}: it {death.ending}. Its log says why"
                members.heartbeat(own_id, "waiting", note)

    return Supervisor(report)


def run_in_foreground(address: RedisAddress, parts: list[Part]) -> None:
    """Until SIGTERM or Ctrl-C."""
    supervisor = create_supervisor(address)
    supervisor.parts += parts
    try:
        while not supervisor.is_told_to_stop:
            supervisor.tend()
            time.sleep(TEND_SECONDS)
    finally:
        supervisor.stop()
    _log.info("stopped")


def _part(name: str, address: RedisAddress, **options: object) -> Part:
    # The URL goes in the environment, since every user of a machine can read a command line.
    environment = {URL_VARIABLE: address.secret_url(), "OPENBLAS_NUM_THREADS": "1"}
    command = python_command("plyworks._processes.run_part", name, json.dumps(options))
    return Part(name, command, environment)
