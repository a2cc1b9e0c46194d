"""The part of `Client` that knows no kind of job, which the features' commands use too."""

from collections.abc import Mapping
from typing import Any, cast

from plyworks.client.job import Job
from plyworks.gateway.routing import choose_gateway
from plyworks.inputs.plain_values import plain
from plyworks.inputs.text_files import FilePath
from plyworks.results import KeptBook
from plyworks_engine.errors import InputError


class BaseClient:
    def __init__(
        self,
        redis: str | None = None,
        *,
        password_file: FilePath | None = None,
        home: FilePath | None = None,
        server: str | None = None,
        token: str | None = None,
        token_file: FilePath | None = None,
    ) -> None:
        self._service = choose_gateway(redis, password_file, home, server, token, token_file)

    def submit(self, specification: Mapping[str, Any]) -> Job:
        """Submits a job of any `kind`. Raises `InputError`, and queues nothing, if it is wrong."""
        fields = plain(specification)
        if isinstance(fields, dict) and fields.get("engine") is not None:
            from plyworks.submitting.analyst import resolve_engine

            fields["engine"] = resolve_engine(fields["engine"], self._service)
        return Job(self._service, self._service.submit(fields))

    def job(self, job_id: str) -> Job:
        """The job with this ID, or with "last" the one that you last submitted.

        Raises `UnknownJobError` if there is none.
        """
        return Job(self._service, self._service.job(job_id.strip().lower(), "never")["id"])

    def jobs(self, limit: int = 50, *, skip: int = 0) -> list[dict[str, Any]]:
        """Job documents without their results, the newest first."""
        if limit < 1 or skip < 0:
            raise InputError("limit must be at least 1, and skip at least 0")
        return self._service.jobs(plain(limit), plain(skip))

    def books(self) -> list[KeptBook]:
        """How each standing book stands."""
        return cast(list[KeptBook], self._service.books())

    def cluster(self) -> dict[str, Any]:
        """The cluster's parts. This alone never starts a local cluster."""
        return self._service.cluster()

    def config(self, **changes: int) -> dict[str, int]:
        """The cluster's settings, after making any changes."""
        return self._service.configure(plain(changes))
