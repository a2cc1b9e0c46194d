"""Jobs as clients see them: submitting, reading, controlling and deleting."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, NamedTuple

from redis import RedisError

from plyworks.store.durability import await_disk
from plyworks.store.errors import ForbiddenError, UnknownJobError, WouldDeleteJobsError
from plyworks.store.health import require_fit
from plyworks.store.job_filter import EVERY_JOB, JobFilter
from plyworks.store.scripts import for_lua, store_scripts
from plyworks.store.settings import DEFAULT_OPEN_JOBS, read_settings, write_settings
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.approvals import Approvals
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis, RedisAddress

ENDED_STATES = ("done", "failed", "cancelled")

_JOB_ID = re.compile(r"[0-9a-f]{12}")
_BOOK_COUNTS = ("max_positions", "bytes", "history_bytes", "max_bytes", "version", "revision")
_DELETED_AT_ONCE = 100
_DAY_SECONDS = 86_400
_LOAD_BYTES = 4 * 2**20
_LOAD_ARGUMENTS = 4_000  # Lua unpacks no more than 8,000.
# The first two only say how the job was typed, and the others make up the fingerprint.
_NOT_IN_DIGEST = ("input_notes", "names", "programs", "listed_bots", "fingerprint")
PROVED_BEFORE = "proved:"  # Starts the inputs that say what the cluster knew, not what was asked.


@dataclass(frozen=True)
class Submission:
    """A job that has been checked, in the form in which it is stored."""

    kind: str
    title: str
    total: int
    settings: dict[str, Any]  # What its planner and its report need to know.
    inputs: dict[str, bytes]  # Records, read one at a time.
    fields: dict[str, str] = field(default_factory=dict)  # More for the job's hash.
    identity: str = ""  # Stands in for the digest, if the input depends on the moment.

    def noting(self, notes: Sequence[str]) -> "Submission":
        """With remarks on how its input was read, which its result will give."""
        if notes:
            self.settings["input_notes"] = list(notes)
        return self

    def digest(self) -> str:
        if self.identity:
            return self.identity
        asked = (it for it in self.inputs.items() if not it[0].startswith(PROVED_BEFORE))
        return digest_of(self.kind, self.settings, sorted(asked))


def digest_of(kind: str, settings: Mapping[str, Any], inputs: Iterable[tuple[str, bytes]]) -> str:
    """With the fingerprint, this is what an idempotency key stands for. Sort the inputs by name."""
    essential = {name: it for name, it in settings.items() if name not in _NOT_IN_DIGEST}
    digest = hashlib.sha256(json.dumps([kind, essential], sort_keys=True, default=repr).encode())
    for name, record in inputs:
        digest.update(f"{name} {len(record)} ".encode())
        digest.update(records.content(record))
    return digest.hexdigest()


class JobRecord:
    """One reading of a job's hash. Times are seconds since 1970, by Redis's clock."""

    def __init__(self, job_id: str, stored: dict[bytes, bytes]) -> None:
        fields = {name.decode(): value for name, value in stored.items()}
        self.id = job_id
        self.kind = fields["kind"].decode()
        self.title = fields["title"].decode()
        self.state = fields["state"].decode()
        self.error = fields.get("error", b"").decode() or None
        self.detail = fields.get("detail", b"").decode()
        self.obstacle = fields.get("obstacle", b"").decode()  # One that stops only this job.
        self.priority = int(fields["priority"])
        self.owner = fields.get("owner", b"").decode()  # The cluster's own jobs have none.
        self.league = fields.get("league", b"").decode()  # The league that keeps it, if any.
        self.is_resumable = "resumable" in fields  # Although it has ended.
        self.takes_guests = "no_guests" not in fields
        # By guest: how many of its `items` count, and how many have been `replaced`.
        self.guest_work: dict[str, dict[str, int]] = json.loads(fields.get("guest_work", b"{}"))
        # The state and the error to go back to, once a guest's results have been replaced.
        state, _, error = fields.get("ends_as", b"").decode().partition(" ")
        self.ends_as = (state, error) if state else None
        self.done = int(fields.get("done", 0))
        self.total = int(fields["total"])
        self.tasks = int(fields.get("tasks", 0))
        self.nodes = int(fields.get("nodes", 0))
        self.cpu_seconds = int(fields.get("cpu_microseconds", 0)) / 1e6
        self.created = int(fields["created"]) / 1000
        self.started, self.updated, self.ended, self.expected_end = (
            int(fields[name]) / 1000 if name in fields else None
            for name in ("started", "updated", "ended", "expected_end")
        )
        self.name = fields.get("name", b"").decode()  # Only a standing book has one.
        self.book_counts = {it: int(fields.get(it, 0)) for it in _BOOK_COUNTS} if self.name else {}
        self._settings = fields["settings"]

    @property
    def settings(self) -> dict[str, Any]:
        return dict(records.unpack(self._settings))

    @property
    def wall_seconds(self) -> float:
        """From the start of its first task to its end, or to its latest progress."""
        if self.started is None:
            return 0.0
        return round(max((self.ended or self.updated or 0) - self.started, 0), 3)


class Counts(NamedTuple):
    jobs: int
    ended_jobs: int
    running_tasks: int


class Page(NamedTuple):
    jobs: list[JobRecord]  # The newest first.
    total: int  # On all pages.
    next_cursor: str | None


class JobStore:
    def __init__(
        self, redis: Redis, user: str = "", owner: str = "", approvals: Approvals | None = None
    ) -> None:
        """`owner` is the user whose submissions these are, and so says which job `last` is.

        Those who share the cluster's own token or its Redis are told apart by `user`, an ID.
        """
        self.redis = redis
        self.owner = owner
        self.approvals = approvals or Approvals(None)
        self._user = f"user:{owner}" if owner else hashlib.sha256(user.encode()).hexdigest()[:32]
        self._scripts = store_scripts(redis)

    @contextmanager
    def new_id(self) -> Iterator[str]:
        """An ID to pin books for. They are let go unless a job has been submitted with it."""
        job_id = secrets.token_hex(6)
        try:
            yield job_id
        finally:
            with suppress(RedisError):  # The orchestrator will see to it.
                self.forget_uploads(job_id)

    def submit(
        self,
        submission: Submission,
        priority: int,
        idempotency_key: str | None,
        job_id: str | None = None,
        takes_guests: bool = True,
    ) -> str:
        fields = {
            **submission.fields,
            **({"owner": self.owner} if self.owner else {}),
            **({} if takes_guests else {"no_guests": "1"}),
            "kind": submission.kind,
            "title": submission.title,
            "total": str(submission.total),
            "priority": str(priority),
            "settings": records.pack(submission.settings),
            "fingerprint": submission.settings.get("fingerprint") or "",
        }
        job_id = job_id or secrets.token_hex(6)
        *ahead, last = _in_loads(submission.inputs)
        try:
            for load in ahead:
                self._scripts.run("upload", job_id, *load)
            verdict, detail = self._scripts.run(
                "submit",
                job_id,
                records.FORMAT,
                self._stored_key(idempotency_key),
                submission.digest(),
                DEFAULT_OPEN_JOBS,
                sum(map(len, ahead)) // 2,
                self._user,
                for_lua(fields),
                *last,
            )
        finally:
            if ahead:
                with suppress(RedisError):  # The orchestrator will see to it.
                    self.forget_uploads(job_id)
        if verdict == b"partial":
            raise ClusterError("Redis has lost some of the job's input on the way: submit it again")
        if verdict == b"conflict":
            raise InputError(
                f"the key {idempotency_key!r} belongs to job {detail.decode()}, which is a "
                "different job: use another key, or delete that job"
            )
        if verdict == b"unverified":
            raise InputError(
                f"the key {idempotency_key!r} belongs to job {detail.decode()}, which an earlier "
                "release stored and which cannot be shown to be the same job: see `plyworks "
                f"status {detail.decode()}`, and use another key if you want a new job"
            )
        if verdict == b"named":
            raise InputError(f"somebody has just made a book named {fields['name']!r}: try again")
        if verdict != b"ok":
            raise past_limit(self.owner, verdict.decode(), detail)
        await_disk(self.redis)
        return str(detail.decode())

    def forget_uploads(self, *job_id: str) -> None:
        """Removes the input of submissions that broke off long ago, and of this one."""
        self._scripts.run("forget_uploads", *job_id)

    def read(self, job_id: str) -> JobRecord:
        if job_id == "last":
            job_id = self._last_submitted()
        stored = _JOB_ID.fullmatch(job_id) and self.redis.hgetall(keys.job(job_id))
        if not stored:
            raise UnknownJobError.of(job_id)
        return JobRecord(job_id, stored)

    def newest(self, count: int, skip: int = 0, wanted: JobFilter = EVERY_JOB) -> list[JobRecord]:
        if wanted == EVERY_JOB:
            return self._read_all(self.redis.zrevrange(keys.JOBS, skip, skip + count - 1))
        found = islice(wanted.matches(self.redis), skip, skip + count)
        return self._read_all([job_id.encode() for job_id, _ in found])

    def page(
        self, count: int, skip: int, cursor: str | None, wanted: JobFilter = EVERY_JOB
    ) -> Page:
        """A cursor is the time of submission of the last job that was listed."""
        if wanted == EVERY_JOB:
            newest, total = f"({cursor}" if cursor else "+inf", self.redis.zcard(keys.JOBS)
            found = self.redis.zrevrangebyscore(keys.JOBS, newest, "-inf", skip, count + 1, True)
        else:
            every, newest_time = list(wanted.matches(self.redis)), float(cursor or "inf")
            found = [(it.encode(), time) for it, time in every if time < newest_time][skip:]
            total = len(every)
        jobs = self._read_all([job_id for job_id, _ in found[:count]])
        return Page(jobs, total, repr(found[count - 1][1]) if len(found) > count else None)

    def open_jobs(self) -> list[JobRecord]:
        return self._read_all(self.redis.hkeys(keys.ACTIVE))

    def counts(self) -> Counts:
        redis = self.redis
        return Counts(redis.zcard(keys.JOBS), redis.zcard(keys.ENDED), redis.hlen(keys.HOLDERS))

    def follow(self, job_id: str, seconds: float) -> Iterator[JobRecord]:
        """The job every so many seconds, and for the last time as soon as it ends."""
        with self.redis.pubsub() as endings:
            endings.subscribe(keys.job(job_id))
            while True:
                # The first message confirms the subscription, so no ending can slip by after it.
                endings.get_message(timeout=seconds)
                yield (job := self.read(job_id))
                if job.state in ENDED_STATES:
                    return

    def control(self, job_id: str, action: Literal["cancel", "pause", "resume"]) -> None:
        job = self.read(job_id)
        if refused := self._scripts.run("control", job.id, action, DEFAULT_OPEN_JOBS):
            raise past_limit(job.owner, refused[0].decode(), refused[1])
        await_disk(self.redis)

    def delete(self, job_id: str) -> None:
        job = self.read(job_id)
        if reader := self._scripts.run("delete", job.id):
            raise InputError(
                f"job {reader.decode()} plays from the book {job.name or job.id!r}: wait for that "
                "job, or cancel it first"
            )
        await_disk(self.redis)

    def read_part(self, job_id: str, part: Literal["input", "output"], name: str) -> Any:
        record = self.redis.hget(keys.job(job_id, part), name)
        if record is None:
            self.read(job_id)  # Raises if the job has been deleted meanwhile.
            return None
        return records.unpack(record)

    def read_outputs(self, job_id: str, names: list[str]) -> list[Any]:
        """These outputs as they were at one moment, still packed."""
        return list(self.redis.hmget(keys.job(job_id, "output"), names))

    def outputs(self, job_id: str) -> Iterator[tuple[str, Any]]:
        """Every output with its name, in no order. One that changes meanwhile may come twice."""
        for name, record in self.redis.hscan_iter(keys.job(job_id, "output"), count=100):
            yield name.decode(), records.unpack(record)

    def parts_like(self, job_id: str, part: str, pattern: str) -> dict[str, bytes]:
        """The inputs or the outputs whose names match, still packed."""
        found = self.redis.hscan_iter(keys.job(job_id, part), match=pattern, count=1_000)
        return {name.decode(): record for name, record in found}

    def kept_tables(self, job_id: str) -> list[int]:
        """The numbers of the job's searches whose tables are still put by."""
        return sorted(map(int, self.redis.hkeys(keys.job(job_id, "tables"))))

    def has_runnable_jobs(self) -> bool:
        return b"runnable" in self.redis.hvals(keys.ACTIVE)

    def latest_end(self) -> float:
        """When a job last ended, or 0."""
        latest = self.redis.zrevrange(keys.ENDED, 0, 0, withscores=True)
        return float(latest[0][1]) / 1000 if latest else 0.0

    def delete_expired(self, keep_days: int, keep_jobs: int) -> None:
        """Applies the retention settings to the ended jobs, the oldest first."""
        while keep_days or keep_jobs:
            oldest = self.redis.zrange(keys.ENDED, 0, _DELETED_AT_ONCE - 1, withscores=True)
            # Counted afterwards, so that another orchestrator's deletions cannot raise the surplus.
            surplus = self.redis.zcard(keys.ENDED) - keep_jobs if keep_jobs else 0
            now = self.redis.time()[0]
            for rank, (job_id, ended) in enumerate(oldest):
                age = now - ended / 1000
                is_old = keep_days and age > keep_days * _DAY_SECONDS
                # Even a surplus job stays for a moment, so that whoever waits for it can read it.
                if not (is_old or (rank < surplus and age > 5)):
                    return
                self._scripts.run("delete", job_id, ended)
            if len(oldest) < _DELETED_AT_ONCE:
                return

    def configure(self, changes: dict[str, int], delete_jobs: bool = False) -> dict[str, int]:
        """The cluster's settings, after these changes. Any that cost jobs need `delete_jobs`."""
        if not delete_jobs and (lost := self._count_lost(changes)) > 0:
            raise WouldDeleteJobsError.of(lost)
        write_settings(self.redis, changes)
        return read_settings(self.redis)

    def require_fit(self, address: RedisAddress) -> None:
        require_fit(self.redis, address)

    def _count_lost(self, changes: dict[str, int]) -> int:
        """How many more jobs `delete_expired` would delete with these changes than without."""
        if changes.keys().isdisjoint(("keep_days", "keep_jobs")):
            return 0
        present, now = read_settings(self.redis), self.redis.time()[0]
        both = (present, present | changes)
        counting = self.redis.pipeline(transaction=False).zcard(keys.ENDED)
        for it in both:
            oldest_kept = (now - it["keep_days"] * _DAY_SECONDS) * 1000 if it["keep_days"] else 0
            counting.zcount(keys.ENDED, 0, f"({oldest_kept}")
        ended, *too_old = counting.execute()
        before, after = (
            max(old, ended - (it["keep_jobs"] or ended))
            for it, old in zip(both, too_old, strict=True)
        )
        return int(after - before)

    def _stored_key(self, idempotency_key: str | None) -> str:
        """Each owner has keys of their own."""
        if not idempotency_key:
            return ""
        digest = hashlib.sha256(idempotency_key.encode()).hexdigest()
        return f"{self.owner}:{digest}" if self.owner else digest

    def _last_submitted(self) -> str:
        job_id: bytes | None = self.redis.hget(keys.PREFIX + "last", self._user)
        if job_id is None:
            raise UnknownJobError(
                "unknown job 'last': the job that you last submitted has been deleted, or you "
                "have submitted none here. Give an ID: `plyworks jobs` lists the jobs"
            )
        return job_id.decode()

    def _read_all(self, job_ids: list[bytes]) -> list[JobRecord]:
        """Those that have not been deleted meanwhile."""
        pipeline = self.redis.pipeline(transaction=False)
        for job_id in job_ids:
            pipeline.hgetall(keys.job(job_id.decode()))
        found = zip(job_ids, pipeline.execute(), strict=True)
        return [JobRecord(job_id.decode(), stored) for job_id, stored in found if stored]


def past_limit(owner: str, name: str, limit: int) -> ClusterError:
    if name == "cluster":
        return ClusterError(
            f"the queue is full: {limit:,} jobs have not ended. Wait, cancel some, or "
            "raise the limit with `plyworks config max_open_jobs N`"
        )
    cause, flag = {
        "priority": (f"may have a priority of at most {limit}. Give a lower one", "priority"),
        "open_jobs": (
            f"have reached their limit of {limit:,} that are open. Wait, or cancel some "
            f"(`plyworks jobs --owner {owner} --state open` lists them)",
            "open-jobs",
        ),
        "storage": (
            f"would pass their limit of {limit:,} MB of storage. Delete some (`plyworks jobs "
            f"--owner {owner}` lists them)",
            "storage-mb",
        ),
    }[name]
    return ForbiddenError(
        f"{owner}'s jobs {cause}, or have an admin run `plyworks user change {owner} "
        f"--max-{flag} N`",
        code=f"{name}_limit",
        limit=limit,
    )


def _in_loads(inputs: dict[str, bytes]) -> list[list[str | bytes]]:
    """Names and chunks in turn, as many as one script should take."""
    loads: list[list[str | bytes]] = [[]]
    size = 0
    for name, chunk in inputs.items():
        if size >= _LOAD_BYTES or len(loads[-1]) >= _LOAD_ARGUMENTS:
            loads.append([])
            size = 0
        loads[-1] += name, chunk
        size += len(chunk)
    return loads
