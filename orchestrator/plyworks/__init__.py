"""A distributed game-engine cluster with a job queue. Only the names in `__all__` are public."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from plyworks.store.errors import JobFailedError, UnknownJobError
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.host.release import RELEASE as _RELEASE
from plyworks_workers.queue.errors import ClusterError

__version__ = _RELEASE

__all__ = [
    "Client",
    "ClusterError",
    "InputError",
    "Job",
    "JobFailedError",
    "PlyworksError",
    "UnknownJobError",
]

if _TYPE_CHECKING:
    from plyworks.client import Client
    from plyworks.gateway.job import Job
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `plyworks --help` does not wait for the Redis library.
        if name in ("Client", "Job"):
            return getattr(_import_module("plyworks.client"), name)
        raise AttributeError(f"module 'plyworks' has no attribute {name!r}")
