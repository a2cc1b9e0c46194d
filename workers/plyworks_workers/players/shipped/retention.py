"""Removes a job's shipped code from this host once the cluster no longer keeps the job."""

import hashlib
import os
import time
from contextlib import suppress
from typing import NoReturn

import redis

from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.players.shipped import cache
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

_SECONDS_BETWEEN_LOOKS = 2.0


def user_name(connection: Redis, job_id: str) -> str:
    """Several clusters may share a cache, and each knows only of its own jobs."""
    pool = connection.connection_pool
    place = [pool.connection_kwargs.get(it) for it in ("path", "host", "port", "db")]
    cluster = os.environ.get(OWNER_HOME_VARIABLE) or repr(place)
    return f"{hashlib.sha256(os.fsencode(cluster)).hexdigest()[:16]}-{job_id}"


def forget_deleted_jobs(connection: Redis) -> None:
    ours = user_name(connection, "")
    users = [it for it in cache.users() if it.startswith(ours)]
    pipeline = connection.pipeline(transaction=False)
    for user in users:
        pipeline.exists(keys.job(user.removeprefix(ours)))
    cache.forget({it for it, is_kept in zip(users, pipeline.execute(), strict=True) if not is_kept})


def keep_forgetting(connection: Redis) -> NoReturn:
    while True:
        with suppress(redis.RedisError, OSError):
            forget_deleted_jobs(connection)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
