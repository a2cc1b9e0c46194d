"""The part of `Client` that knows no kind of job, which the features' commands use too."""

from collections.abc import Mapping
from typing import Any, cast

from plyworks.client.job import Job
from plyworks.gateway.routing import choose_gateway
from plyworks.inputs.plain_values import plain
from plyworks.inputs.text_files import FilePath
from plyworks.results import KeptBook, RevokedUser, UserSummary, UserWithToken
from plyworks.store.job_filter import JobFilter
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

    def jobs(
        self,
        limit: int = 50,
        *,
        skip: int = 0,
        owner: str | None = None,
        kind: str | None = None,
        state: str | None = None,
        text: str | None = None,
    ) -> list[dict[str, Any]]:
        """Job documents without their results, the newest first.

        `state` may also be "open" or "ended". Each word of `text` must be in a job's ID, kind,
        owner or title.
        """
        if limit < 1 or skip < 0:
            raise InputError("limit must be at least 1, and skip at least 0")
        wanted = JobFilter.read(owner=owner, kind=kind, state=state, text=text)
        return self._service.jobs(plain(limit), plain(skip), wanted)

    def books(self) -> list[KeptBook]:
        """How each standing book stands."""
        return cast(list[KeptBook], self._service.books())

    def cluster(self) -> dict[str, Any]:
        """The cluster's parts. This alone never starts a local cluster."""
        return self._service.cluster()

    def config(self, *, delete_jobs: bool = False, **changes: int) -> dict[str, int]:
        """The cluster's settings, after making any changes.

        A change of `keep_jobs` or `keep_days` that would delete jobs at once needs `delete_jobs`.
        Without it, the error says how many.
        """
        return self._service.configure(plain(changes), delete_jobs)

    def users(self) -> list[UserSummary]:
        """Every user, with its limits and their use. Like the next four, this is for admins."""
        return cast(list[UserSummary], self._service.users())

    def add_user(self, name: str, role: str = "member", **traits: Any) -> UserWithToken:
        """Makes a viewer, member, admin or worker. Its `token` is given only now.

        The `traits` are `may_ship_code`, `max_priority`, `max_open_jobs` and `max_storage_mb`. A
        limit of None is no limit.
        """
        fields = plain({"name": name, "role": role, **traits})
        return cast(UserWithToken, self._service.add_user(fields))

    def change_user(self, name: str, **traits: Any) -> UserSummary:
        """Changes the `role`, or any of the traits of `add_user`."""
        return cast(UserSummary, self._service.change_user(name, plain(traits)))

    def replace_token(self, name: str) -> UserWithToken:
        """Ends the user's token and gives a new one. This admits a revoked user again."""
        return cast(UserWithToken, self._service.replace_token(name))

    def revoke_user(
        self, name: str, *, cause: str | None = None, replace_results: bool = False
    ) -> RevokedUser:
        """Ends the user's token. `replace_results` computes a guest's contributions again."""
        fields = plain({"cause": cause, "replace_results": replace_results})
        return cast(RevokedUser, self._service.revoke_user(name, fields))
