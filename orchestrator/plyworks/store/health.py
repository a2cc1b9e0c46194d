"""Whether a Redis is fit to hold our jobs."""

import re

import redis

from plyworks_workers.errors import ClusterError
from plyworks_workers.queue.connection import (
    CANNOT_SAVE,
    IS_A_REPLICA,
    IS_FULL,
    LACKS_REPLICAS,
    Redis,
    RedisAddress,
)
from plyworks_workers.queue.members import Members

_DENIED = "info_denied"


def server_facts(connection: Redis) -> dict[str, object]:
    """What INFO says. A hosted Redis may leave out any fact, or lack that command."""
    try:
        facts = dict(connection.info())
        if facts.get("role") != "slave":
            return facts
        # A connection that only reads never learns that its address now leads elsewhere.
        connection.connection_pool.disconnect(inuse_connections=False)
        return dict(connection.info())
    except redis.exceptions.NoPermissionError:
        return {_DENIED: True}
    except redis.ResponseError:
        return {}


def product(facts: dict[str, object]) -> tuple[str, object]:
    """The server's name and version. Valkey's `redis_version` is always that of its fork."""
    if version := facts.get("valkey_version"):
        return "Valkey", version
    return "Redis", facts.get("redis_version")


def unfitness(connection: Redis, address: RedisAddress) -> str | None:
    """Why work given to this Redis would be lost or refused, if it would."""
    facts = server_facts(connection)
    problem = _wrong_setup(facts) or _refusal_of_writes(facts)
    return problem and f"Redis at {address} {problem}"


def risk(connection: Redis, address: RedisAddress) -> str | None:
    """What could lose work in a Redis that is fit otherwise."""
    facts = server_facts(connection)
    if _DENIED in facts:
        return None
    if "maxmemory_policy" not in facts:
        return (
            f"Redis at {address} does not tell its settings: check that its maxmemory-policy is "
            "noeviction and that appendonly is yes, or jobs may be lost"
        )
    if facts.get("aof_enabled", 1):
        return None
    return (
        f"Redis at {address} keeps no log, so its restart loses every job since its last snapshot, "
        "unless a replica takes over: set appendonly to yes"
    )


def require_fit(connection: Redis, address: RedisAddress) -> None:
    if reason := unfitness(connection, address):
        raise ClusterError(reason)


def has_sound_setup(connection: Redis) -> bool:
    return _wrong_setup(server_facts(connection)) is None


def require_sound_setup(connection: Redis, address: RedisAddress) -> None:
    """For a part that starts, and that can wait for room to be made."""
    if problem := _wrong_setup(server_facts(connection)):
        raise ClusterError(f"Redis at {address} {problem}")
    Members(connection).alive()  # It runs a script that declares no keys, which some refuse.


def _wrong_setup(facts: dict[str, object]) -> str | None:
    if _DENIED in facts:
        return (
            "does not let this user run INFO, so Plyworks cannot tell whether it would evict jobs: "
            "allow that with `ACL SETUSER NAME +info`"
        )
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
        return (
            "is in cluster mode, as ElastiCache Serverless always is: Plyworks needs a single "
            "primary"
        )
    version = str(facts.get("redis_version", ""))
    if version and tuple(map(int, re.findall(r"\d+", version)[:2])) < (6, 2):
        return f"has version {version}: Plyworks needs 6.2 or later"
    return None


def _refusal_of_writes(facts: dict[str, object]) -> str | None:
    if facts.get("min_slaves_good_slaves") == 0:  # It is there only if replicas are required.
        return LACKS_REPLICAS
    limit = int(str(facts.get("maxmemory", 0)))
    if limit and int(str(facts["used_memory"])) >= limit:
        return IS_FULL
    return CANNOT_SAVE if facts.get("aof_last_write_status") == "err" else None
