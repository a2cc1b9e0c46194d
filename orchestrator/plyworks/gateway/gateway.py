"""What a client can ask of a cluster, whether it goes straight to Redis or through a server."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from plyworks.store.documents import Document
from plyworks.store.job_filter import EVERY_JOB, JobFilter
from plyworks.store.jobs import ENDED_STATES
from plyworks_workers.errors import ClusterError, UnreachableError

ResultWanted = Literal["never", "if ended", "so far"]
Action = Literal["cancel", "pause", "resume"]

WATCH_SECONDS = 0.25
PATIENCE_SECONDS = 60  # How long a wait outlasts a Redis or a server that has gone away.


class Gateway(ABC):
    _far_end: str

    @abstractmethod
    def submit(self, specification: Mapping[str, Any]) -> str:
        """Returns the job's ID."""

    @abstractmethod
    def extend(self, job_id: str, extension: Mapping[str, Any]) -> str:
        """Returns the new job's ID."""

    @abstractmethod
    def job(self, job_id: str, result: ResultWanted, part: slice | None = None) -> Document:
        """`part` narrows an analysis down to some of its positions."""

    @abstractmethod
    def job_json(
        self, job_id: str, result: ResultWanted, part: slice | None = None
    ) -> Iterator[bytes]:
        """The same as JSON, in pieces, so that the result's size does not matter."""

    @abstractmethod
    def download(self, job_id: str, name: str, options: Mapping[str, str]) -> Iterator[bytes]: ...

    @abstractmethod
    def control(self, job_id: str, action: Action) -> Document: ...

    @abstractmethod
    def delete(self, job_id: str) -> None: ...

    @abstractmethod
    def jobs(self, limit: int, skip: int = 0, wanted: JobFilter = EVERY_JOB) -> list[Document]: ...

    @abstractmethod
    def cluster(self) -> Document: ...

    @abstractmethod
    def configure(self, changes: dict[str, int], delete_jobs: bool = False) -> dict[str, int]:
        """Changes that would delete jobs are refused, unless `delete_jobs` agrees to that."""

    @abstractmethod
    def books(self) -> list[Document]:
        """How each standing book stands."""

    @abstractmethod
    def keep_book(self, name: str, fields: Mapping[str, Any]) -> Document:
        """Makes a standing book, or changes its bounds."""

    @abstractmethod
    def book_job(self, name: str) -> Document:
        """The job that holds a book. Here and below, a book's name may be that job's ID."""

    @abstractmethod
    def book_info(self, name: str) -> Document: ...

    @abstractmethod
    def probe_book(self, name: str, fields: Mapping[str, Any]) -> Document: ...

    @abstractmethod
    def queue_in_book(self, name: str, fields: Mapping[str, Any]) -> Document: ...

    @abstractmethod
    def drop_book(self, name: str) -> None: ...

    @abstractmethod
    def users(self) -> list[Document]: ...

    @abstractmethod
    def add_user(self, fields: Mapping[str, Any]) -> Document:
        """The user, with its token."""

    @abstractmethod
    def change_user(self, name: str, fields: Mapping[str, Any]) -> Document: ...

    @abstractmethod
    def replace_token(self, name: str) -> Document: ...

    @abstractmethod
    def revoke_user(self, name: str, fields: Mapping[str, Any]) -> Document: ...

    @abstractmethod
    def _watch_while_connected(self, job_id: str) -> Iterator[Document]:
        """Like `watch`, but an outage is an error."""

    def watch(self, job_id: str) -> Iterator[Document]:
        """The job without its result, a few times a second, until it has ended."""
        latest = self.job(job_id, "never")
        last_contact = time.monotonic()
        while latest["state"] not in ENDED_STATES:
            try:
                for latest in self._watch_while_connected(job_id):
                    last_contact = time.monotonic()
                    if latest["state"] not in ENDED_STATES:
                        yield latest
            except ClusterError as error:
                patient = time.monotonic() - last_contact < PATIENCE_SECONDS
                if not (patient and isinstance(error, UnreachableError)):
                    hint = f"The job is kept, and `plyworks wait {job_id}` follows it again"
                    raise ClusterError(f"{str(error).rstrip('.')}. {hint}") from None
                yield latest | {"note": f"{self._far_end} does not answer: trying again"}
                time.sleep(WATCH_SECONDS)
        yield latest
