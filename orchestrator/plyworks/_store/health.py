"""Whether a Redis is fit to hold our jobs."""

import redis

from plyworks_workers import keys, records
from plyworks_workers.connection import Redis, RedisAddress
from plyworks_workers.errors import ClusterError


def require_known_layout(connection: Redis) -> None:
    records.require_known_format(int(connection.get(keys.FORMAT) or records.FORMAT))


def server_facts(connection: Redis) -> dict[str, object]:
    """What INFO says, or nothing where a hosted Redis forbids that command."""
    try:
        return dict(connection.info())
    except redis.ResponseError:
        return {}


def unfitness(connection: Redis, address: RedisAddress) -> str | None:
    """Why work given to this Redis would be lost or refused, if it would."""
    facts = server_facts(connection)
    limit, policy = int(str(facts.get("maxmemory", 0))), str(facts.get("maxmemory_policy"))
    # The volatile policies evict only keys with an expiry, and none of ours has one.
    if limit and policy.startswith("allkeys"):
        return (
            f"Redis at {address} would evict jobs when it is full (maxmemory-policy {policy}): "
            "set maxmemory-policy to noeviction"
        )
    if facts.get("role") == "slave":
        return f"Redis at {address} is a read-only replica: use its primary"
    if facts.get("cluster_enabled"):
        return f"Redis at {address} is in cluster mode: Plyworks needs a single primary"
    if limit and int(str(facts["used_memory"])) >= limit:
        return (
            f"Redis at {address} is full: delete old jobs with `plyworks delete`, or raise its "
            "maxmemory. Nothing stored was lost"
        )
    return None


def require_fit(connection: Redis, address: RedisAddress) -> None:
    if reason := unfitness(connection, address):
        raise ClusterError(reason)
