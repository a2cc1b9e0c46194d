"""Since when a bot at an address has been away, so that all its games here share one wait."""

import time
from contextlib import suppress
from hashlib import sha256

from plyworks_workers.queue.files import cache_folder


class Absence:
    """Only the holder of the address's turn may use it."""

    def __init__(self, job_id: str, address: str) -> None:
        self._job_id = job_id
        self._path = cache_folder() / "absences" / sha256(address.encode()).hexdigest()[:32]

    def seconds(self) -> float:
        """How long it has lasted. The first call begins it."""
        with suppress(OSError, ValueError):
            job_id, since = self._path.read_text().split(" ")
            if job_id == self._job_id:
                return time.time() - float(since)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.write_text(f"{self._job_id} {time.time()}")
        return 0.0

    def end(self) -> None:
        self._path.unlink(missing_ok=True)
