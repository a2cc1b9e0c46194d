"""Runs the store's Lua scripts. A leader's go through a fence, which checks that it still leads."""

import threading
from pathlib import Path
from typing import Any

import msgpack

from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.scripts import Scripts


def store_scripts(redis: Redis) -> Scripts:
    return Scripts(redis, Path(__file__).parent / "lua")


def for_lua(value: object) -> bytes:
    """A structure for `cmsgpack.unpack`, which has no binary type. Pass large numbers as text."""
    packed: bytes = msgpack.packb(value, use_bin_type=False)
    return packed


class Deposed(Exception):
    """This leader session is over, since another orchestrator leads now."""


class Rewound(Deposed):
    """This leader session is over, since Redis has lost writes that its planners count on."""


class Fence:
    """Numbers the scripts of one leader session. After any error, the session must be dropped."""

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
