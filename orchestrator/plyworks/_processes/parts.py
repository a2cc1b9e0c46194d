"""The supervised processes that make up an orchestrator or a host's workers."""

import logging
import os
import sys
import time
from contextlib import suppress

import redis

from plyworks._processes.supervisor import Part, Supervisor
from plyworks_workers.backends import BackendName
from plyworks_workers.connection import URL_VARIABLE, RedisAddress
from plyworks_workers.members import Members

TEND_SECONDS = 0.1

_log = logging.getLogger(__name__)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps a user's own files, in the current folder, from shadowing any module.
    return [sys.executable, "-P", "-m", module, *arguments]


def orchestrator_part(address: RedisAddress, backend: BackendName) -> Part:
    return _part("orchestrator", address, backend)


def worker_parts(address: RedisAddress, backend: BackendName, count: int) -> list[Part]:
    return [_part("worker", address, backend) for _ in range(count)]


def create_supervisor(address: RedisAddress) -> Supervisor:
    members = Members(address.connect())

    def report_death(member_id: str, cause: str) -> None:
        with suppress(redis.RedisError):  # Its lease and heartbeat then expire by themselves.
            members.dismiss(member_id, cause)

    return Supervisor(report_death)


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


def _part(name: str, address: RedisAddress, backend: BackendName) -> Part:
    # The URL goes in the environment, since every user of a machine can read a command line.
    environment = {URL_VARIABLE: address.secret_url(), "OPENBLAS_NUM_THREADS": "1"}
    return Part(name, python_command("plyworks._processes.run_part", name, backend), environment)
