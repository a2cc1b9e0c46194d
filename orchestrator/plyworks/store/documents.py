"""Jobs and the cluster as the JSON documents that every interface gives."""

from datetime import UTC, datetime
from typing import Any

from plyworks.store.health import product, risk, server_facts, unfitness
from plyworks.store.jobs import ENDED_STATES, JobRecord, JobStore
from plyworks_workers.queue.connection import RedisAddress
from plyworks_workers.queue.members import Member, Members

Document = dict[str, Any]


def job_document(job: JobRecord, obstacle: str | None, result: Document | None = None) -> Document:
    is_runnable = job.state not in (*ENDED_STATES, "paused")
    obstacle = job.obstacle or obstacle
    expected_end = job.expected_end if is_runnable and not obstacle else None
    return {
        "id": job.id,
        "kind": job.kind,
        "title": job.title,
        "state": job.state,
        "progress": {"done": job.done, "total": job.total, "detail": job.detail},
        "note": obstacle if is_runnable else None,
        "priority": job.priority,
        "created": _timestamp(job.created),
        "started": _timestamp(job.started),
        "ended": _timestamp(job.ended),
        "estimated_finish": _timestamp(expected_end),
        "result": result,
        "error": job.error,
    }


def find_obstacle(store: JobStore, address: RedisAddress) -> str | None:
    """What keeps jobs from moving, if anything does."""
    members = Members(store.redis).alive()
    workers = [member for member in members if member.role == "worker"]
    leader = next((member for member in members if member.leads), None)
    if leader and workers:
        return next((worker.note for worker in workers if worker.note), None)
    if reason := unfitness(store.redis, address):
        return reason
    # The longest note is the most telling: a cause, and not just "starting".
    notes = [member.note for member in members if member.note]
    if notes:
        return ("" if workers else "no workers yet: ") + max(notes, key=len)
    if not workers:
        return "no workers are connected, so the job waits for one"
    return "no orchestrator is running, so the job waits for one"


def cluster_document(store: JobStore, address: RedisAddress) -> Document:
    members = Members(store.redis).alive()
    facts = server_facts(store.redis)
    server, version = product(facts)
    leader = Members(store.redis).leader()
    return {
        "backend": leader and leader.backend,
        "redis": {
            "url": str(address),
            "pid": facts.get("process_id"),
            "server": server,
            "version": version,
            "used_bytes": facts.get("used_memory"),
            "problem": unfitness(store.redis, address),
            "warning": risk(store.redis, address),
        },
        "orchestrators": [
            _member(it) | {"leads": it.leads}
            for it in sorted(members, key=lambda it: not it.leads)
            if it.role == "orchestrator"
        ],
        "workers": [
            _member(it)
            | {"job": it.job, "games": it.games, "broken_games": it.broken_games, "bots": it.bots}
            for it in members
            if it.role == "worker"
        ],
        "wanted_workers": sum(it.wanted_workers for it in members if it.leads),
        "waiting_workers": [_member(it) for it in members if it.role == "waiting"],
    }


def _member(member: Member) -> Document:
    note = member.note or None
    return {"host": member.host, "pid": member.pid, "release": member.release, "note": note}


def _timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
