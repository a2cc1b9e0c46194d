"""What a supervised process runs: `python -m plyworks.cluster.run_part NAME OPTIONS`."""

import json
import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

from plyworks.cluster.supervisor import CAUSE_BYTES, CAUSE_VARIABLE
from plyworks_engine.errors import PlyworksError
from plyworks_workers.backends import BackendChoice
from plyworks_workers.host.logs import log_to_stderr
from plyworks_workers.queue.connection import URL_VARIABLE, RedisAddress, explaining
from plyworks_workers.queue.members import MEMBER_VARIABLE


def run(name: str, options: dict[str, Any], address: RedisAddress, member_id: str) -> None:
    if name == "orchestrator":
        from plyworks.scheduler.orchestrator import Orchestrator

        Orchestrator(address, BackendChoice(*options["backend"]), member_id).run()
    elif name == "worker":
        from plyworks.kinds import run_task
        from plyworks_workers.backends.celery import serve
        from plyworks_workers.queue.link import RedisLink
        from plyworks_workers.worker import Worker

        serve(Worker(RedisLink(address, "celery", member_id), run_task), address)
    else:
        from plyworks_workers.backends.ray.node import RayNode

        node = RayNode(address, member_id, options["cpus"], options["folder"])
        if "head" in options:
            node.run_as_head(options["head"])
        elif "guest_of" in options:
            node.run_as_guest(options["guest_of"])
        else:
            node.run_as_worker()


def _run_guest(url: str, worker_id: str) -> NoReturn:
    from plyworks_workers.backends.guest.link import serve
    from plyworks_workers.backends.guest.server import TOKEN_VARIABLE, Server

    serve(Server(url, os.environ.pop(TOKEN_VARIABLE)), worker_id)


def main() -> None:
    log_to_stderr()
    cause_pipe = int(os.environ.pop(CAUSE_VARIABLE))
    os.set_inheritable(cause_pipe, False)
    name, options, member_id = sys.argv[1], json.loads(sys.argv[2]), os.environ.pop(MEMBER_VARIABLE)
    try:
        if name == "guest":
            _run_guest(options["server"], member_id)
        # Taken out of the environment, so that no program that a task starts inherits the password.
        address = RedisAddress.parse(os.environ.pop(URL_VARIABLE))
        with explaining(address):
            run(name, options, address, member_id)
    except PlyworksError as error:
        _tell(cause_pipe, str(error))
        sys.exit(str(error))
    except Exception as error:
        _tell(cause_pipe, f"{type(error).__name__}: {error}")
        raise


def _tell(pipe: int, cause: str) -> None:
    with suppress(BrokenPipeError):  # The supervisor has been killed.
        os.write(pipe, cause.encode(errors="replace")[:CAUSE_BYTES])


if __name__ == "__main__":
    main()
