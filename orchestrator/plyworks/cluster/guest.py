"""`plyworks worker --server`: the supervised workers of a lent machine."""

import json
import logging
import os
import time
from contextlib import suppress

from plyworks.cluster.deployed import set_policy
from plyworks.cluster.parts import TEND_SECONDS, python_command
from plyworks.cluster.supervisor import Death, Part, Supervisor
from plyworks.present.words import counted
from plyworks_engine.errors import InputError
from plyworks_engine.system.cores import usable_cores
from plyworks_workers.backends.guest.server import TOKEN_VARIABLE, Server
from plyworks_workers.errors import UnreachableError
from plyworks_workers.host.environment import (
    BOTS_VARIABLE,
    OWNER_HOME_VARIABLE,
    SHIPPED_CODE_VARIABLE,
)
from plyworks_workers.host.logs import log_to_stderr
from plyworks_workers.protocol.guests import MOST_WORKERS

_log = logging.getLogger(__name__)


def run_guest(url: str, token: str, count: int | None, shipped_code: str | None) -> None:
    """A wrong address or token fails at once. Of later failures, only a refusal ends it."""
    policy = shipped_code or os.environ.get(SHIPPED_CODE_VARIABLE) or "refuse"
    if policy == "allow":
        raise InputError("a guest runs shipped code only in a sandbox: give --shipped-code sandbox")
    if count and count > MOST_WORKERS:
        raise InputError(f"one token may have up to {MOST_WORKERS} workers, not {count}")
    server = Server(url, token)
    set_policy(policy)
    for name in (BOTS_VARIABLE, OWNER_HOME_VARIABLE):  # Either would let a job name a command.
        os.environ.pop(name, None)
    log_to_stderr()
    name, count = server.greet(), count or min(usable_cores(), MOST_WORKERS)

    def report(death: Death) -> None:
        """A worker that the server has turned away ends, and this then raises the cause."""
        with suppress(UnreachableError):  # Its lease and heartbeat then expire by themselves.
            server.leave(death.member_id, f"its worker {death.ending}")

    supervisor = Supervisor(report)
    command = python_command("plyworks.cluster.run_part", "guest", json.dumps({"server": url}))
    environment = {TOKEN_VARIABLE: token, "OPENBLAS_NUM_THREADS": "1"}
    supervisor.parts += [Part("worker", command, environment) for _ in range(count)]
    code = "runs shipped code in a sandbox" if policy == "sandbox" else "runs no shipped code"
    _log.info("%s lends %s to %s, and %s", name, counted(count, "worker"), server.address, code)
    try:
        while not supervisor.is_told_to_stop:
            supervisor.tend()
            time.sleep(TEND_SECONDS)
    finally:
        supervisor.stop()
    _log.info("stopped")
