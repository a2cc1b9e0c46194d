"""Games in progress, kept in Redis so that any server can go on with any of them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from plyworks.play.session import BusyError, Session, UnknownSessionError
from plyworks.store.durability import await_disk
from plyworks_engine.api.move_lists import excerpt
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.scripts import Scripts

S = TypeVar("S", bound=Session)

MOST_SESSIONS = 500  # Of each kind.
PROTECTED_SECONDS = 3_600  # After its last change, an unfinished game cannot be dropped for room.
KEPT_SECONDS = 7 * 86_400

_PREFIX = keys.PREFIX + "play:"
_DUE = _PREFIX + "due"
_READ_AT_ONCE = 25


class SessionStore:
    def __init__(self, redis: Redis, most: int = MOST_SESSIONS) -> None:
        self.redis = redis
        self._most = most
        self._scripts = Scripts(redis, Path(__file__).parent / "lua")

    def now(self) -> float:
        """The games' clock, in seconds. It stops while no server runs."""
        return int(self._scripts.run("time")) / 1000

    def add(self, session: S, is_spare: Callable[[S], bool] | None = None) -> None:
        """At the limit, the oldest past game that `is_spare` makes room, or else the oldest."""
        spare = []
        if is_spare and self.redis.zcard(f"{_PREFIX}{session.kind}s") >= self._most:
            spare = [it.id for it in self.past(type(session)) if is_spare(it)]
        if self._save(session, spare[::-1]) == b"full":
            raise BusyError(
                f"{self._most} games are in play, which is the limit: try again when one has ended"
            )

    def read(self, kind: type[S], session_id: str) -> S:
        record = self.redis.hget(f"{_PREFIX}{kind.kind}:{session_id}", "record")
        if record is None:
            raise UnknownSessionError(
                f"there is no game {excerpt(session_id, 40)}: games are kept for at most "
                f"{KEPT_SECONDS // 86_400} days after their last move"
            )
        return kind.model_validate(records.unpack(record))

    def revision(self, kind: type[Session], session_id: str) -> int:
        return int(self.redis.hget(f"{_PREFIX}{kind.kind}:{session_id}", "revision") or 0)

    def update(self, kind: type[S], session_id: str, change: Callable[[S, float], None]) -> S:
        """Applies a change atomically, calling it again if another got in first."""
        while True:
            session = self.read(kind, session_id)
            before = session.model_dump()
            change(session, self.now())
            if session.model_dump() == before or self._save(session) == b"saved":
                return session

    def active(self, kind: type[S]) -> list[S]:
        """The unfinished games that have changed lately, the latest first."""
        return list(self._listed(kind, "+inf", f"({self._milliseconds()}"))

    def past(self, kind: type[S]) -> Iterator[S]:
        """The games that have ended or been left idle, the latest first, read as they are taken."""
        return self._listed(kind, str(self._milliseconds()), "-inf")

    def _milliseconds(self) -> int:
        seconds, microseconds = self.redis.time()
        return int(1000 * seconds + microseconds // 1000)

    def _listed(self, kind: type[S], latest: str, earliest: str) -> Iterator[S]:
        ids = self.redis.zrevrangebyscore(f"{_PREFIX}{kind.kind}s", latest, earliest)
        for first in range(0, len(ids), _READ_AT_ONCE):
            with self.redis.pipeline(transaction=False) as reads:
                for session_id in ids[first : first + _READ_AT_ONCE]:
                    reads.hget(f"{_PREFIX}{kind.kind}:{session_id.decode()}", "record")
                stored = reads.execute()
            yield from (kind.model_validate(records.unpack(it)) for it in stored if it)

    def due(self) -> list[tuple[str, str]]:
        """The kind and ID of each game that has something due. Asking keeps the clocks running."""
        if not self.redis.exists(_DUE):
            return []
        names = self.redis.zrangebyscore(_DUE, "-inf", self.now())
        return [tuple(name.decode().split(":")) for name in names]

    def forget_due(self, kind: str, session_id: str) -> None:
        self.redis.zrem(_DUE, f"{kind}:{session_id}")

    def _save(self, session: Session, spare: Sequence[str] = ()) -> bytes:
        session.revision += 1
        due = session.due()
        verdict: bytes = self._scripts.run(
            "save",
            session.kind,
            session.id,
            session.revision,
            records.pack(session.model_dump()),
            "" if due is None else due,
            0 if session.is_over else 1000 * PROTECTED_SECONDS,
            1000 * KEPT_SECONDS,
            self._most,
            *spare,
        )
        if verdict == b"saved":
            await_disk(self.redis)
        return verdict
