"""Whether a Redis is fit to hold our jobs."""

import re

import redis

from plyworks_workers.queue import keys, records
from plyworks_workers.queue.connection import (
    CANNOT_SAVE,
    IS_A_REPLICA,
    IS_FULL,
    Redis,
    RedisAddress,
)
from plyworks_workers.queue.errors import ClusterError


def require_known_layout(connection: Redis) -> None:
    records.require_known_format(int(connection.get(keys.FORMAT) or records.FORMAT))


def server_facts(connection: Redis) -> dict[str, object]:
    """What INFO says, or nothing where a hosted Redis forbids that command."""
    try:
        facts = dict(connection.info())
        if facts.get("role") != "slave":
            return facts
        # A connection that only reads never learns that its address now leads elsewhere.
        connection.connection_pool.disconnect(inuse_connections=False)
        return dict(connection.info())
    except redis.ResponseError:
        return {}


def unfitness(connection: Redis, address: RedisAddress) -> str | None:
    """Why work given to this Redis would be lost or refused, if it would."""
    facts = server_facts(connection)
    problem = _wrong_setup(facts) or _lack_of_room(facts)
    return problem and f"Redis at {address} {problem}"


def risk(connection: Redis, address: RedisAddress) -> str | None:
    """What could lose work in a Redis that is fit otherwise."""
    if server_facts(connection).get("aof_enabled", 1):
        return None
    return (
        f"Redis at {address} keeps no log, so its restart loses every job since its last snapshot, "
        "unless a replica takes over: set appendonly to yes"
    )


def require_fit(connection: Redis, address: RedisAddress) -> None:
    if reason := unfitness(connection, address):
        raise ClusterError(reason)


def require_sound_setup(connection: Redis, address: RedisAddress) -> None:
    """For a part that starts, and that can wait for room to be made."""
    if problem := _wrong_setup(server_facts(connection)):
        raise ClusterError(f"Redis at {address} {problem}")


def _wrong_setup(facts: dict[str, object]) -> str | None:
    # The volatile policies evict only keys with an expiry, and none of ours has one. That no limit
    # shows is no safeguard: a hosted Redis may hide it, and anyone may set one later.
    policy = str(facts.get("maxmemory_policy"))
    if policy.startswith("allkeys"):
        return (
            f"would evict jobs when it is full (maxmemory-policy {policy}): set maxmemory-policy "
            "to noeviction"
        )
    if facts.get("role") == "slave":
        return IS_A_REPLICA
    if facts.get("cluster_enabled"):
        return "is in cluster mode: Plyworks needs a single primary"
    version = str(facts.get("redis_version", ""))
    if version and tuple(map(int, re.findall(r"\d+", version)[:2])) < (6, 2):
        return f"has version {version}: Plyworks needs 6.2 or later"
    return None


def _lack_of_room(facts: dict[str, object]) -> str | None:
    limit = int(str(facts.get("maxmemory", 0)))
    if limit and int(str(facts["used_memory"])) >= limit:
        return IS_FULL
    return CANNOT_SAVE if facts.get("aof_last_write_status") == "err" else None
