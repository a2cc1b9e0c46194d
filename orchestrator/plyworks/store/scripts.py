"""The orchestrator's and the client's Lua scripts."""

from pathlib import Path

import msgpack

from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.scripts import Scripts


def store_scripts(redis: Redis) -> Scripts:
    return Scripts(redis, Path(__file__).parent / "lua")


def for_lua(value: object) -> bytes:
    """A structure for `cmsgpack.unpack`, which has no binary type. Pass large numbers as text."""
    packed: bytes = msgpack.packb(value, use_bin_type=False)
    return packed
