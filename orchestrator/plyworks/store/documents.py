"""Jobs and the cluster as the JSON documents that every interface gives.

The OpenAPI document is made from these types. Later releases may add keys to them.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, cast

from typing_extensions import TypedDict  # Pydantic cannot read Python 3.11's own.

from plyworks.results import Means
from plyworks.store.health import product, risk, server_facts, unfitness
from plyworks.store.jobs import ENDED_STATES, JobRecord, JobStore
from plyworks_workers.queue.connection import RedisAddress
from plyworks_workers.queue.members import Member as Heartbeat
from plyworks_workers.queue.members import Members

Document = dict[str, Any]
State = Literal["queued", "running", "paused", "done", "failed", "cancelled"]


class Progress(TypedDict):
    done: int
    total: int
    detail: str


class Job(TypedDict):
    id: str
    kind: str
    title: str
    state: State
    progress: Progress
    note: Annotated[str | None, Means("What keeps the job from moving, if anything does.")]
    priority: int
    owner: Annotated[
        str | None, Means("The user who submitted it. Null if it is the cluster's own.")
    ]
    guests: Annotated[bool, Means("Whether guest workers may take its tasks.")]
    created: Annotated[str, Means("Like the other times, in ISO 8601.")]
    started: str | None
    ended: str | None
    estimated_finish: str | None
    result: Document | None  # The OpenAPI document puts in the kinds' own types.
    error: str | None


class Member(TypedDict):
    host: str
    pid: int
    release: str
    note: str | None


class Orchestrator(Member):
    leads: bool


class Worker(Member):
    job: Annotated[str | None, Means("The job whose task it is running.")]
    games: Annotated[Mapping[str, str], Means("The version of each game that it can run.")]
    broken_games: Annotated[Mapping[str, str], Means("What is wrong with its other games.")]
    bots: Annotated[list[str] | None, Means("The names in its list of bots, if it can read it.")]


class Guest(TypedDict):
    name: Annotated[str, Means("The user whose token its machines show.")]
    workers: int
    busy: int
    sandboxes: Annotated[int, Means("How many of its workers run shipped code.")]
    jobs: Annotated[list[str], Means("The jobs whose tasks it is running.")]
    release: str
    games: Annotated[Mapping[str, str], Means("The version of each game, as it says.")]
    note: Annotated[str | None, Means("What one of its workers says that it is doing.")]


class RedisServer(TypedDict):
    url: str
    pid: int | None
    server: Annotated[str, Means("Redis or Valkey.")]
    version: str | None
    used_bytes: int | None
    problem: str | None
    warning: str | None


class Cluster(TypedDict):
    backend: str | None
    redis: RedisServer
    orchestrators: list[Orchestrator]
    workers: list[Worker]
    wanted_workers: Annotated[int, Means("How many the open jobs could keep busy.")]
    waiting_workers: list[Member]
    guests: list[Guest]


def job_document(job: JobRecord, obstacle: str | None, result: Document | None = None) -> Document:
    is_runnable = job.state not in (*ENDED_STATES, "paused")
    obstacle = job.obstacle or obstacle
    expected_end = job.expected_end if is_runnable and not obstacle else None
    document: Job = {
        "id": job.id,
        "kind": job.kind,
        "title": job.title,
        "state": cast(State, job.state),
        "progress": {"done": job.done, "total": job.total, "detail": job.detail},
        "note": obstacle if is_runnable else None,
        "priority": job.priority,
        "owner": job.owner or None,
        "guests": job.takes_guests,
        "created": _iso(job.created),
        "started": _timestamp(job.started),
        "ended": _timestamp(job.ended),
        "estimated_finish": _timestamp(expected_end),
        "result": result,
        "error": job.error,
    }
    return dict(document)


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
    if leader and Members(store.redis).has_guests():
        return (
            "only guests are connected, so the job waits for a worker on one of the cluster's own "
            "hosts, which checks guests' results and does what they may not"
        )
    if not workers:
        return "no workers are connected, so the job waits for one"
    return "no orchestrator is running, so the job waits for one"


def cluster_document(store: JobStore, address: RedisAddress) -> Document:
    members = Members(store.redis).alive()
    facts: dict[str, Any] = server_facts(store.redis)
    server, version = product(facts)
    leader = Members(store.redis).leader()
    document: Cluster = {
        "backend": leader.backend if leader else None,
        "redis": {
            "url": str(address),
            "pid": facts.get("process_id"),
            "server": server,
            "version": None if version is None else str(version),
            "used_bytes": facts.get("used_memory"),
            "problem": unfitness(store.redis, address),
            "warning": risk(store.redis, address),
        },
        "orchestrators": [
            {**_member(it), "leads": it.leads}
            for it in sorted(members, key=lambda it: not it.leads)
            if it.role == "orchestrator"
        ],
        "workers": [
            {
                **_member(it),
                "job": it.job,
                "games": it.games,
                "broken_games": it.broken_games,
                "bots": it.bots,
            }
            for it in members
            if it.role == "worker"
        ],
        "wanted_workers": sum(it.wanted_workers for it in members if it.leads),
        "waiting_workers": [_member(it) for it in members if it.role == "waiting"],
        "guests": _guests(Members(store.redis).guests()),
    }
    return dict(document)


def _member(member: Heartbeat) -> Member:
    note = member.note or None
    return {"host": member.host, "pid": member.pid, "release": member.release, "note": note}


def _guests(members: list[Heartbeat]) -> list[Guest]:
    by_name: dict[str, list[Heartbeat]] = {}
    for member in members:
        by_name.setdefault(member.guest, []).append(member)
    return [
        {
            "name": name,
            "workers": len(workers),
            "busy": sum(it.job is not None for it in workers),
            "sandboxes": sum(it.shipped_code == "sandbox" for it in workers),
            "jobs": sorted({it.job for it in workers if it.job}),
            "release": workers[0].release,
            "games": workers[0].games,
            "note": next((it.note for it in workers if it.note), None),
        }
        for name, workers in by_name.items()
    ]


def _timestamp(seconds: float | None) -> str | None:
    return None if seconds is None else _iso(seconds)


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
