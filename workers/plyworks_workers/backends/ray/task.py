"""The side of the Ray back end that runs in Ray's worker processes."""

import os
import pickle
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from plyworks_engine.errors import PlyworksError
from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.logs import log_to_stderr
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.queue.connection import RedisAddress, explaining
from plyworks_workers.queue.leases import TaskName
from plyworks_workers.queue.link import RedisLink
from plyworks_workers.tasks import TaskFunction
from plyworks_workers.worker import Worker

_worker: Worker | None = None
_is_ready = False
# Taken out of the environment, so that no program that a task starts inherits the password.
_node_url = os.environ.pop(bootstrap.NODE_URL_VARIABLE, None)
if _home := os.environ.pop(bootstrap.REAL_HOME_VARIABLE, None):
    os.environ["HOME"] = _home


def handle(run_kind_task: bytes | None, driver: str, url: str, name: str, token: str) -> str | None:
    """Returns why this process takes no tasks, if it does not.

    Ray reuses its processes, so a worker and its tables last from one message to the next. A
    message without a name only brings a worker into being.
    """
    try:
        worker = _ready_worker(run_kind_task, driver, url)
    except PlyworksError as error:
        return str(error)
    if name:
        worker.run(TaskName.parse(name), token)
    else:
        time.sleep(0.2)  # So that the next such message goes to another process.
    return None


def _ready_worker(run_kind_task: bytes | None, driver: str, url: str) -> Worker:
    global _worker, _is_ready
    if _worker is None:
        import ray

        log_to_stderr()
        node = ray.get_runtime_context().get_node_id()
        run = partial(_run_pickled, run_kind_task) if run_kind_task else None
        link = RedisLink(_find_redis(driver, url), "ray", bootstrap.new_worker_id(driver), node)
        _worker = Worker(link, run)
        _worker.join()
    if not _is_ready:
        _worker.load_engine()
        _worker.announce_ready()
        _is_ready = True
    return _worker


def _run_pickled(function: bytes, task: dict[str, Any], context: TaskContext) -> Mapping[str, Any]:
    run: TaskFunction = pickle.loads(function)
    return run(task, context)


def _find_redis(driver: str, url: str) -> RedisAddress:
    """By the node's own name for it, or else by the orchestrator's."""
    problems = []
    for candidate in filter(None, dict.fromkeys([_node_url, url])):
        try:
            address = RedisAddress.parse(candidate)
            with explaining(address):
                # A name such as localhost may lead from here to quite another Redis.
                if bootstrap.read_driver(address.connect()) == driver:
                    return address
            problems.append(f"from there, {address} is not the orchestrator's Redis")
        except PlyworksError as error:
            problems.append(str(error))
    raise ClusterError("; ".join(problems))
