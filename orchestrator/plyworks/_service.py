"""Everything that a client can ask of a cluster, in JSON documents, straight from Redis."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from plyworks._access import Access
from plyworks._documents import Document, cluster_document, find_obstacle, job_document
from plyworks._jobs import kinds
from plyworks._store.health import require_fit
from plyworks._store.jobs import ENDED_STATES, JobRecord, JobStore
from plyworks._store.settings import check_settings, read_settings, write_settings
from plyworks_workers import keys
from plyworks_workers.errors import ClusterError, UnreachableError

_WATCH_SECONDS = 0.25
_PATIENCE_SECONDS = 60  # How long a wait outlasts a Redis that has gone away.


class Service:
    def __init__(self, access: Access) -> None:
        self.access = access

    def submit(self, specification: Mapping[str, Any]) -> str:
        """Checks the whole job before it touches the cluster."""
        from plyworks._jobs.specification import Queueing

        fields = {name: value for name, value in specification.items() if value is not None}
        queueing = Queueing.check(
            {it: fields.pop(it) for it in Queueing.model_fields if it in fields}
        )
        submission = kinds.prepare(fields.pop("kind", None), fields)
        with self.access.store() as store:
            require_fit(store.redis, self.access.address)
            return store.submit(submission, queueing.priority, queueing.key)

    def job(self, job_id: str, result: Literal["never", "if ended", "so far"]) -> Document:
        with self.access.store() as store:
            job = store.read(job_id)
            wanted = result == "so far" or (result == "if ended" and job.state in ENDED_STATES)
            return self._document(store, job, kinds.report(store, job) if wanted else None)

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
                patient = time.monotonic() - last_contact < _PATIENCE_SECONDS
                if not (patient and isinstance(error, UnreachableError)):
                    hint = f"The job is kept, and `plyworks wait {job_id}` follows it again"
                    raise ClusterError(f"{str(error).rstrip('.')}. {hint}") from None
                yield latest | {"note": "Redis does not answer: trying again"}
                time.sleep(_WATCH_SECONDS)
        yield latest

    def download(self, job_id: str, name: str, options: Mapping[str, str]) -> Iterator[bytes]:
        with self.access.store() as store:
            job = store.read(job_id)
            yield from kinds.find_download(job, name).produce(store, job, options)

    def control(self, job_id: str, action: Literal["cancel", "pause", "resume"]) -> Document:
        with self.access.store() as store:
            store.control(job_id, action)
            return self._document(store, store.read(job_id))

    def delete(self, job_id: str) -> None:
        with self.access.store() as store:
            store.delete(job_id)

    def jobs(self, limit: int, skip: int = 0) -> list[Document]:
        with self.access.store() as store:
            obstacle = find_obstacle(store, self.access.address)
            return [job_document(job, obstacle) for job in store.newest(limit, skip)]

    def cluster(self) -> Document:
        with self.access.store(may_start=False) as store:
            document = cluster_document(store, self.access.address)
        layout = self.access.local.layout() if self.access.local else None
        return document | {"backend": layout.backend} if layout else document

    def configure(self, changes: dict[str, int]) -> dict[str, int]:
        check_settings(changes)
        with self.access.store() as store:
            write_settings(store.redis, changes)
            return read_settings(store.redis)

    def _watch_while_connected(self, job_id: str) -> Iterator[Document]:
        with self.access.store(may_start=False) as store, store.redis.pubsub() as endings:
            endings.subscribe(keys.job(job_id))
            while True:
                # The first message confirms the subscription, so no ending can slip by after it.
                endings.get_message(timeout=_WATCH_SECONDS)
                job = store.read(job_id)
                yield self._document(store, job)
                if job.state in ENDED_STATES:
                    return

    def _document(
        self, store: JobStore, job: JobRecord, result: Document | None = None
    ) -> Document:
        has_ended = job.state in ENDED_STATES
        obstacle = None if has_ended else find_obstacle(store, self.access.address)
        return job_document(job, obstacle, result)
