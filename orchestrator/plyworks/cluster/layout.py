"""What a local cluster is made of."""

from typing import Literal, NamedTuple

from plyworks_workers.backends import BackendName

DEFAULT_PORT = 6380  # Not 6379, which a system's own Redis is likely to have.


class LocalLayout(NamedTuple):
    workers: int
    backend: BackendName = "celery"
    ray_address: str | None = None  # An existing Ray cluster, whose CPUs are then the workers.
    listen: str | None = None  # The address on which other machines reach this one.
    port: int = DEFAULT_PORT
    fsync: Literal["acknowledged", "always", "everysec"] = "acknowledged"
    redis_mb: int | None = None  # By default, as it was last chosen.
