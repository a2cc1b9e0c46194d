"""A distributed game-engine cluster with a job queue. Only the names in `__all__` are public."""

from importlib import import_module as _import_module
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
    "position",
    "results",
    "show",
    "to_pandas",
]

_HOMES = {
    "Book": "client.books",
    "Client": "client",
    "Job": "gateway.job",
    "Position": "client.positions",
    "position": "client.positions",
    "show": "client.display",
    "to_pandas": "client.display",
}

if _TYPE_CHECKING:
    from plyworks import results
    from plyworks.client import Client
    from plyworks.client.books import Book
    from plyworks.client.display import show, to_pandas
    from plyworks.client.job import Job
    from plyworks.client.positions import Position, position
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `plyworks --help` does not wait for the Redis library.
        if name in _HOMES:
            return getattr(_import_module(f"plyworks.{_HOMES[name]}"), name)
        if name == "results":
            return _import_module("plyworks.results")
        raise AttributeError(f"module 'plyworks' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
