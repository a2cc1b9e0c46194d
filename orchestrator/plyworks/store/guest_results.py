"""Disowning a guest's results. One step marks every job, and the orchestrator does the rest."""

from plyworks.store.durability import await_disk
from plyworks.store.scripts import store_scripts
from plyworks.store.users import Users
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis


def replace_results(redis: Redis, guest: str) -> list[str]:
    """Returns the IDs of the jobs that will do the guest's work again. Ended ones are reopened."""
    user = Users(redis).named(guest)
    found = store_scripts(redis).run("replace_results", user.name if user else guest)
    await_disk(redis)
    return [it.decode() for it in found]


def convict(redis: Redis, guest: str, cause: str) -> None:
    users = Users(redis)
    if users.named(guest):
        users.revoke(guest, cause)
    replace_results(redis, guest)


def times_disowned(redis: Redis) -> dict[str, int]:
    """By guest. A revoked user can be admitted again, and what it sends then counts."""
    return {name.decode(): int(it) for name, it in redis.hgetall(keys.DISOWNED).items()}
