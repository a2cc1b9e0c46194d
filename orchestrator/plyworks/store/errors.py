"""Errors about jobs, books and users."""

from typing import Any, Self

from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.errors import ClusterError


class UnknownJobError(InputError):
    """The cluster has no job with this ID."""

    @classmethod
    def of(cls, job_id: str) -> Self:
        job = job_id[:60]
        return cls(f"unknown job {job!r}: `plyworks jobs` lists the jobs", job=job)


class UnknownBookError(InputError):
    """The cluster has no book with this name or ID."""


class UnknownUserError(InputError):
    """The cluster has no user with this name."""


class TokenError(ClusterError):
    """The token is missing, wrong or revoked."""


class ForbiddenError(ClusterError):
    """The user's role, rights or limits do not allow this, and nothing was changed."""


class FullBookError(InputError):
    """A standing book has reached its bound."""


class WouldDeleteJobsError(InputError):
    """A change of the retention settings would delete jobs, and nobody has agreed to that."""

    @classmethod
    def of(cls, jobs: int) -> Self:
        return cls(
            f"this would delete {jobs:,} ended job{'s' * (jobs != 1)} for good. To agree, give "
            "--delete-jobs, or delete_jobs=True in Python, or ?delete_jobs=true over HTTP",
            jobs=jobs,
        )


class JobFailedError(PlyworksError):
    """The job failed or was cancelled. `job` is its last status, with what it had found."""

    def __init__(self, job: dict[str, Any]) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        if self.job["state"] == "cancelled":
            return f"job {self.job['id']} was cancelled"
        return f"job {self.job['id']} failed: {self.job['error']}"
