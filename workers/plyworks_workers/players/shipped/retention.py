"""Removes a job's shipped code from this host once the cluster no longer keeps the job."""

import hashlib
import os
import time
from contextlib import suppress
from typing import NoReturn

from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.players.shipped import cache
from plyworks_workers.protocol.store import TaskStore

_SECONDS_BETWEEN_LOOKS = 2.0


def user_name(store: TaskStore, job_id: str) -> str:
    """The job's name in the build cache.

    It includes the cluster, since several may share a cache.
    """
    cluster = os.environ.get(OWNER_HOME_VARIABLE) or store.location
    return f"{hashlib.sha256(os.fsencode(cluster)).hexdigest()[:16]}-{job_id}"


def forget_deleted_jobs(store: TaskStore) -> None:
    ours = user_name(store, "")
    users = [it for it in cache.users() if it.startswith(ours)]
    presence = store.presence([it.removeprefix(ours) for it in users])
    cache.forget({user for user, job in zip(users, presence, strict=True) if job == "deleted"})


def keep_forgetting(store: TaskStore) -> NoReturn:
    while True:
        with suppress(store.error, OSError):
            forget_deleted_jobs(store)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
