"""The supervised processes that make up an orchestrator or a host's workers."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import redis

from plyworks.cluster.supervisor import Death, Part, Supervisor
from plyworks_workers.backends import BackendChoice, BackendName
from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.queue.connection import URL_VARIABLE, RedisAddress
from plyworks_workers.queue.members import Members, new_member_id

TEND_SECONDS = 0.1
FAILING_NOTE = "keeps dying as it starts"


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps a user's own files, in the current folder, from shadowing any module.
    return [sys.executable, "-P", "-m", module, *arguments]


def leading_parts(
    address: RedisAddress,
    backend: BackendName,
    ray_address: str | None,
    workers: int,
    folder: Path,
    head_at: tuple[str, int] | None = None,
) -> list[Part]:
    """The parts of the orchestrator's host: itself, its Ray node if it has one, and any workers."""
    if backend == "celery":
        orchestrator = _part("orchestrator", address, backend=BackendChoice(backend))
        return [orchestrator, *worker_parts(address, backend, workers, folder)]
    ray_folder, is_ours = str(folder / "ray"), ray_address is None
    if ray_address is None:
        ray_address = _head_address(address, head_at)
        node = _part("Ray head", address, head=ray_address, cpus=workers, folder=ray_folder)
    else:
        node = _part("Ray node", address, guest_of=ray_address, cpus=0, folder=ray_folder)
    choice = BackendChoice(backend, ray_address, is_ours, ray_folder)
    node.dependants.append(_part("orchestrator", address, backend=choice))
    return [node, *node.dependants]


def worker_parts(
    address: RedisAddress, backend: BackendName, count: int, folder: Path
) -> list[Part]:
    if backend == "ray":
        return [_part("Ray node", address, cpus=count, folder=str(folder / "ray"))]
    return [_part("worker", address) for _ in range(count)]


def create_supervisor(address: RedisAddress) -> Supervisor:
    members, own_id = Members(address.connect()), new_member_id()

    def report(death: Death) -> None:
        with suppress(redis.RedisError):  # Its lease and heartbeat then expire by themselves.
            # A worker that held a task did start, so its death counts against that task.
            is_failing = death.failed_starts >= 3 and not any(
                it.id == death.member_id and it.job for it in members.alive()
            )
            members.dismiss(death.member_id, f"its worker {death.ending}")
            if is_failing:
                cause = death.cause or f"it {death.ending}"
                members.heartbeat(own_id, "waiting", f"the {death.name} {FAILING_NOTE}: {cause}")

    return Supervisor(report)


def _head_address(address: RedisAddress, chosen: tuple[str, int] | None) -> str:
    host = (
        bootstrap.own_address_toward(chosen[0]) if chosen else bootstrap.own_address_beside(address)
    )
    return f"{host}:{(chosen and chosen[1]) or bootstrap.free_port(host)}"


def _part(name: str, address: RedisAddress, **options: object) -> Part:
    # The URL goes in the environment, since every user of a machine can read a command line.
    environment = {URL_VARIABLE: address.secret_url(), "OPENBLAS_NUM_THREADS": "1"}
    command = python_command("plyworks.cluster.run_part", name, json.dumps(options))
    return Part(name, command, environment)
