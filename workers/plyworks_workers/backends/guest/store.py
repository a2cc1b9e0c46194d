"""`TaskStore` for a guest. It reads its task's inputs from the server, and writes nothing there."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

from cachetools import LRUCache

from plyworks_workers.backends.guest.vetting import Unwelcome, vet_player
from plyworks_workers.errors import ClusterError
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guests import MOST_JOBS, MOST_NAMES
from plyworks_workers.protocol.store import JobPart, JobPresence
from plyworks_workers.tournaments.schedule import ALL_DEALT, SETUP

Fetch = Callable[[str, JobPart, Sequence[str]], list[bytes | None]]

_CACHE_BYTES = 64 * 2**20
_KNOWN_JOBS = 10_000
_PRESENCE_SECONDS = 10  # For which the server's word on a job is good.
# Every worker draws the same openings, and sooner than a distant server could send them.
_DRAWN = "drawn"
_KEPT_ELSEWHERE = ("file:", "weights:", "p:")  # Their readers have caches of their own.


class GuestStore:
    error = ClusterError

    def __init__(self, location: str, fetch: Fetch) -> None:
        self.location = location
        self._fetch = fetch
        self._inputs: LRUCache[tuple[str, str], bytes] = LRUCache(_CACHE_BYTES, _size)
        self._presence: LRUCache[str, tuple[JobPresence, float]] = LRUCache(_KNOWN_JOBS)
        self._asked_after: set[str] = set()
        self._lock = threading.Lock()

    def read(self, job_id: str, part: JobPart, names: Sequence[str]) -> list[bytes | None]:
        if part == "plan":  # It decides only whether bots stay running, which is worth no wait.
            return [records.pack(False) if it == ALL_DEALT else None for it in names]
        with self._lock:
            found = {
                it: self._inputs.get((job_id, it)) if part == "input" else None for it in names
            }
        unread = [it for it, record in found.items() if not (record or it.startswith(_DRAWN))]
        for first in range(0, len(unread), MOST_NAMES):
            some = unread[first : first + MOST_NAMES]
            found |= zip(some, self._fetch(job_id, part, some), strict=True)
        if SETUP in unread and (setup := found[SETUP]):
            for player in records.unpack(setup)["players"]:
                vet_player(player)
        if part == "input":
            fresh = ((it, found[it]) for it in unread if not it.startswith(_KEPT_ELSEWHERE))
            self._keep(job_id, {name: record for name, record in fresh if record})
        return [found[it] for it in names]

    def add_input(self, job_id: str, entries: Mapping[str, bytes]) -> None:
        self._keep(job_id, {name: it for name, it in entries.items() if name.startswith(_DRAWN)})

    def presence(self, job_ids: Sequence[str]) -> list[JobPresence]:
        """As of a recent heartbeat. A job counts as active until one has said otherwise."""
        with self._lock:
            known = [self._presence.get(it, ("active", 0)) for it in job_ids]
            now = time.monotonic()
            self._asked_after |= {
                job for job, (_, until) in zip(job_ids, known, strict=True) if until <= now
            }
        return [presence for presence, _ in known]

    def jobs_to_ask_after(self) -> list[str]:
        with self._lock:
            return [self._asked_after.pop() for _ in range(min(len(self._asked_after), MOST_JOBS))]

    def note_presence(self, job_ids: Sequence[str], presence: Sequence[JobPresence]) -> None:
        until = time.monotonic() + _PRESENCE_SECONDS
        with self._lock:
            for job_id, it in zip(job_ids, presence, strict=True):
                self._presence[job_id] = it, until
                self._asked_after.discard(job_id)

    def read_proofs(self, wanted: Sequence[bytes]) -> list[bytes | None]:
        return [None] * len(wanted)

    def save_proofs(self, proofs: Mapping[bytes, bytes]) -> None:
        """Nothing is remembered on a guest's word."""

    def save_table(self, team: str, record: bytes, is_minor: bool) -> bool:
        return False

    def publish(self, team: str, batch: bytes) -> None:
        raise Unwelcome("a guest joins no team")

    def subscribe(self, team: str) -> Iterator[bytes | None]:
        raise Unwelcome("a guest joins no team")

    def _keep(self, job_id: str, entries: Mapping[str, bytes]) -> None:
        with self._lock:
            self._inputs.update(
                {(job_id, name): it for name, it in entries.items() if _size(it) < _CACHE_BYTES}
            )


def _size(record: bytes) -> int:
    return 300 + len(record)
