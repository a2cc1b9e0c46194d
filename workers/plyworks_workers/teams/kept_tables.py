"""The most valuable entries of long searches, put by in Redis for whoever goes on with them.

They only save time, so a Redis that fails here costs nothing but that time.
"""

import logging
from typing import Any

import redis

from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.scripts import Scripts

MOST_ENTRIES = 1 << 18  # Of one search: 4 MB.
_MOST_BYTES = 128 << 20  # Of all together. The oldest go first.
_MOST_TABLES = 1_000
_NODES_AN_ENTRY = 32

_log = logging.getLogger(__name__)


def entries_for(nodes: int) -> int:
    return min(max(nodes // _NODES_AN_ENTRY, 1 << 12), MOST_ENTRIES)


def keep(connection: Redis, team: str, entries: bytes) -> None:
    """A team's name is its job's ID, a colon, and a number."""
    record = records.pack({"engine": COMPATIBILITY, "entries": entries})
    try:
        if not _is_half_full(connection):
            bounds = _MOST_BYTES, _MOST_TABLES
            Scripts(connection).run("keep_table", *team.split(":"), record, *bounds)
    except redis.RedisError as error:
        _log.warning("cannot put a search's table by: %s", error)


def _is_half_full(connection: Redis) -> bool:
    """Results matter more than tables. Where Redis hides its limit, only our own bounds hold."""
    try:
        memory = connection.info("memory")
    except redis.ResponseError:
        return False
    return bool(memory.get("maxmemory") and memory["used_memory"] >= memory["maxmemory"] / 2)


def fetch(connection: Redis, team: str) -> bytes:
    """Nothing, if another engine wrote them."""
    job, number = team.split(":")
    record = connection.hget(keys.job(job, "tables"), number)
    kept: dict[str, Any] = records.unpack(record) if record else {"engine": None}
    return bytes(kept["entries"]) if kept["engine"] == COMPATIBILITY else b""
