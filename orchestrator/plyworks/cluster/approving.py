"""Approves the bots that this machine's own users submit. See `Approvals`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.migrate import migrate
from plyworks.store.users import Users
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.approvals import Approvals, bot_subject, shipper_subject, token_subject
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

_SETUP = "setup"  # The module that names it is slow to import.


def approve_bots(approvals: Approvals, submission: Submission, newest: int | None = None) -> None:
    """Approves all of its bots, or the `newest` so many. None of those may come from Redis."""
    if approvals.are_needed and newest != 0:
        players = _players(submission.inputs.get(_SETUP))
        approvals.grant(_bots(players[-newest:] if newest else players))


def approve_what_is_stored(approvals: Approvals, redis: Redis) -> None:
    """Only for a Redis to which no other machine has yet been admitted."""
    migrate(redis)
    for job_id in redis.zrange(keys.JOBS, 0, -1):
        with suppress(ClusterError):  # A damaged job runs nothing.
            approvals.grant(_bots(_players(redis.hget(keys.job(job_id.decode(), "input"), _SETUP))))
    users = [it for it in Users(redis).all() if not it.revoked]
    approvals.grant(token_subject(it.name, it.digest) for it in users)
    approvals.grant(shipper_subject(it.name, it.digest) for it in users if it.may_ship_code)


def stored_players(store: JobStore, job: JobRecord) -> list[dict[str, Any]]:
    return _players(store.redis.hget(keys.job(job.id, "input"), _SETUP))


def _players(setup: bytes | None) -> list[dict[str, Any]]:
    return list(records.unpack(setup).get("players", ())) if setup else []


def _bots(players: list[dict[str, Any]]) -> Iterator[object]:
    return (bot_subject(it) for it in players if it["kind"] == "bot")
