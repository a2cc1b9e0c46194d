"""A distributed game-engine cluster with a job queue. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from plyworks.store.errors import JobFailedError, UnknownJobError
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.release import RELEASE as _RELEASE

__version__ = _RELEASE

__all__ = [
    "Book",
    "Client",
    "ClusterError",
    "InputError",
    "Job",
    "JobFailedError",
    "PlyworksError",
    "Position",
    "UnknownJobError",
    "env",
    "position",
    "results",
    "show",
    "to_pandas",
]

if _TYPE_CHECKING:
    from plyworks import results
    from plyworks.client.books import Book
    from plyworks.client.client import Client
    from plyworks.client.display import show, to_pandas
    from plyworks.client.environments import env
    from plyworks.client.job import Job
    from plyworks.client.positions import Position, position
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `plyworks --help` does not wait for the Redis library.
        match name:
            case "Book":
                from plyworks.client import books

                return getattr(books, name)
            case "Client":
                from plyworks.client import client

                return getattr(client, name)
            case "env":
                from plyworks.client import environments

                return getattr(environments, name)
            case "Job":
                from plyworks.client import job

                return getattr(job, name)
            case "Position" | "position":
                from plyworks.client import positions

                return getattr(positions, name)
            case "show" | "to_pandas":
                from plyworks.client import display

                return getattr(display, name)
            case "results":
                import plyworks.results

                return plyworks.results
        raise AttributeError(f"module 'plyworks' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
