"""The gate for all that a leader writes: Redis must still hold its epoch and its earlier steps."""

import threading
from typing import Any

from plyworks.store.scripts import store_scripts
from plyworks_workers.queue.connection import Redis


class Deposed(Exception):
    """This term is over, since another orchestrator leads now."""


class Rewound(Deposed):
    """This term is over, since Redis has lost writes that its planners count on."""


class Fence:
    """Numbers the scripts of one term. After any error, the term must be dropped."""

    def __init__(self, redis: Redis, epoch: str) -> None:
        self._scripts = store_scripts(redis)
        self._epoch = epoch
        self._steps = 0
        self._in_order = threading.Lock()

    def run(self, script: str, *arguments: bytes | str | float) -> Any:
        with self._in_order:
            self._steps += 1
            reply = self._scripts.run(script, self._epoch, self._steps, *arguments)
        if reply == b"deposed":
            raise Deposed
        if reply == b"rewound":
            raise Rewound
        return reply
