"""`TaskStore` on the cluster's Redis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import redis

from plyworks_workers.protocol import records
from plyworks_workers.protocol.files import LENDERS, digest_in
from plyworks_workers.protocol.proofs import DEFAULT_BOUND
from plyworks_workers.protocol.store import JobPart, JobPresence
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.scripts import Scripts

# The bounds on all saved tables together. Minor tables are dropped first, and then the oldest.
_MOST_TABLE_BYTES = 128 << 20
_MOST_TABLES = 1_000
_COPIES = 3  # That Redis holds of a table while it takes it in. They all count against its limit.

_SILENCE_SECONDS = 0.1


@dataclass(frozen=True)
class RedisTaskStore:
    _redis: Redis

    error = redis.RedisError

    @property
    def location(self) -> str:
        settings = self._redis.connection_pool.connection_kwargs
        return repr([settings.get(it) for it in ("path", "host", "port", "db")])

    def read(self, job_id: str, part: JobPart, names: Sequence[str]) -> list[bytes | None]:
        found = list(self._redis.hmget(keys.job(job_id, part), names)) if names else []
        if part != "input":
            return found
        return [it or self._borrowed(job_id, name) for name, it in zip(names, found, strict=True)]

    def add_input(self, job_id: str, entries: Mapping[str, bytes]) -> None:
        pairs = (it for name, record in entries.items() for it in (name.encode(), record))
        Scripts(self._redis).run("add_input", job_id, *pairs)

    def presence(self, job_ids: Sequence[str]) -> list[JobPresence]:
        pipeline = self._redis.pipeline(transaction=False)
        for job_id in job_ids:
            pipeline.hexists(keys.ACTIVE, job_id)
            pipeline.exists(keys.job(job_id))
        replies = pipeline.execute()
        return [
            "active" if is_active else "inactive" if exists else "deleted"
            for is_active, exists in zip(replies[::2], replies[1::2], strict=True)
        ]

    def read_proofs(self, wanted: Sequence[bytes]) -> list[bytes | None]:
        return list(self._redis.hmget(keys.PROOFS, wanted)) if wanted else []

    def save_proofs(self, proofs: Mapping[bytes, bytes]) -> None:
        Scripts(self._redis).run("remember", DEFAULT_BOUND, *chain(*proofs.items()))

    def save_table(self, team: str, record: bytes, is_minor: bool) -> bool:
        if not self._has_room_for(len(record)):  # Results need the room more than tables do.
            return False
        bounds = _MOST_TABLE_BYTES, _MOST_TABLES
        try:
            Scripts(self._redis).run("keep_table", *team.split(":"), record, *bounds, int(is_minor))
        except redis.OutOfMemoryError:
            return False
        return True

    def publish(self, team: str, batch: bytes) -> None:
        self._redis.publish(keys.team(team), batch)

    def subscribe(self, team: str) -> Iterator[bytes | None]:
        with self._redis.pubsub() as channel:
            channel.subscribe(keys.team(team))
            while True:
                if message := channel.get_message(timeout=_SILENCE_SECONDS):
                    yield message["data"] if message["type"] == "message" else b""
                else:
                    yield None

    def _borrowed(self, job_id: str, name: str) -> bytes | None:
        """A league's job reads its opponents' files from the jobs that brought them."""
        digest = digest_in(name)
        lenders = digest and self._redis.hget(keys.job(job_id, "input"), LENDERS)
        lender = lenders and records.unpack(lenders).get(digest)
        record: bytes | None = self._redis.hget(keys.job(lender, "input"), name) if lender else None
        return record

    def _has_room_for(self, size: int) -> bool:
        try:
            memory = self._redis.info("memory")
        except redis.ResponseError:  # This Redis hides its limit, so only our own bounds hold.
            return True
        limit, used = memory.get("maxmemory"), memory["used_memory"]
        return not limit or (used < limit / 2 and used + _COPIES * size < limit)
