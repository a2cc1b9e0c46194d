"""The side of the Ray back end that runs in Ray's worker processes."""

import os
import time

from plyworks_workers.connection import RedisAddress
from plyworks_workers.leases import TaskName
from plyworks_workers.logs import log_to_stderr
from plyworks_workers.members import new_member_id
from plyworks_workers.worker import Worker

# Our own nodes set this, since each may know Redis by another name than the orchestrator does.
NODE_URL_VARIABLE = "PLYWORKS_NODE_REDIS_URL"

_worker: Worker | None = None


def handle(url: str, name: str, token: str) -> None:
    """Ray reuses its processes, so a worker and its tables last from one message to the next.

    A message without a name only brings a worker into being.
    """
    global _worker
    if _worker is None:
        log_to_stderr()
        address = RedisAddress.parse(os.environ.pop(NODE_URL_VARIABLE, url))
        _worker = Worker(address, "ray", new_member_id())
        _worker.join()
        _worker.announce_ready()
    if name:
        _worker.run(TaskName.parse(name), token)
    else:
        time.sleep(0.2)  # So that the next such message goes to another process.
