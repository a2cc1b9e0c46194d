"""A Celery application with one empty task, as a measuring stick for latency."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from celery import Celery

from plyworks_workers.queue.connection import RedisAddress

_URL_VARIABLE = "EMPTY_CELERY_URL"


def _nothing() -> None:
    pass


def _create(url: str) -> Any:
    app = Celery("empty", broker=url, backend=url)
    app.task(name="empty")(_nothing)
    return app


@contextmanager
def empty_task(address: RedisAddress) -> Iterator[Callable[[], object]]:
    """Gives a function that sends the task to a worker of its own, and waits for its result."""
    url = f"redis+socket://{address.credentials}{address.socket_path}?virtual_host=2"
    environment = os.environ | {_URL_VARIABLE: url}
    command = [sys.executable, "-m", __name__]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as worker:
        app = _create(url)
        try:
            yield lambda: app.send_task("empty").get(timeout=60)
        finally:
            app.backend.result_consumer.stop()
            worker.kill()


if __name__ == "__main__":
    _create(os.environ[_URL_VARIABLE]).worker_main(["worker", "--pool", "solo"])
