"""The cluster's settings. They live in Redis, so that every host sees the same."""

from typing import NamedTuple

from plyworks.store.durability import await_disk
from plyworks.store.scripts import store_scripts
from plyworks_engine.errors import InputError
from plyworks_workers.protocol.proofs import DEFAULT_BOUND
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.leases import DEFAULT_STALL_SECONDS

DEFAULT_OPEN_JOBS = 1_000


class Setting(NamedTuple):
    default: int
    least: int
    most: int
    meaning: str


SETTINGS = {
    "keep_days": Setting(0, 0, 36_500, "delete a job this many days after its end (0: never)"),
    "keep_jobs": Setting(0, 0, 10**9, "keep only this many ended jobs, the latest (0: all)"),
    "max_open_jobs": Setting(
        DEFAULT_OPEN_JOBS, 1, 10_000, "refuse new jobs while this many have not ended"
    ),
    "remembered_results": Setting(DEFAULT_BOUND, 0, 10**9, "proved results kept for reuse"),
    "stall_seconds": Setting(
        DEFAULT_STALL_SECONDS, 2, 86_400, "end a task that shows no sign of life for this long"
    ),
}


def read_settings(redis: Redis) -> dict[str, int]:
    stored = redis.hgetall(keys.SETTINGS)
    return {name: int(stored.get(name.encode(), it.default)) for name, it in SETTINGS.items()}


def check_settings(changes: dict[str, int]) -> None:
    for name, value in changes.items():
        if name not in SETTINGS:
            raise InputError(f"unknown setting {name!r}: the settings are {', '.join(SETTINGS)}")
        least, most = SETTINGS[name].least, SETTINGS[name].most
        if type(value) is not int or not least <= value <= most:
            raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value}")


def write_settings(redis: Redis, changes: dict[str, int]) -> None:
    if changes:
        store_scripts(redis).run("configure", *(it for pair in changes.items() for it in pair))
        await_disk(redis)
