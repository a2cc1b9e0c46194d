"""Weights as a job holds them: in its input or its output, named by their digest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plyworks_engine.errors import PlyworksError
from plyworks_workers.queue import keys, records
from plyworks_workers.queue.connection import Redis

if TYPE_CHECKING:
    from plyworks_engine.weights.file import Weights

_KEPT = 8

_fetched: dict[str, Weights] = {}  # The last used come last.


class MissingWeightsError(PlyworksError):
    """As when Redis has lost the write that stored them, and with it the task that wants them."""


def weights_entry(digest: str) -> str:
    return f"weights:{digest}"


def weights_inputs(weights: Weights) -> dict[str, bytes]:
    return {weights_entry(weights.digest): records.pack(weights.content)}


def fetch_weights(redis: Redis, job_id: str, digest: str) -> Weights:
    weights = _fetched.pop(digest, None) or read_weights(redis, job_id, digest)
    _fetched[digest] = weights
    if len(_fetched) > _KEPT:
        del _fetched[next(iter(_fetched))]
    return weights


def read_weights(redis: Redis, job_id: str, digest: str) -> Weights:
    from plyworks_engine.weights.file import Weights

    for part in ("input", "output"):
        if record := redis.hget(keys.job(job_id, part), weights_entry(digest)):
            return Weights.from_bytes(records.unpack(record))
    raise MissingWeightsError(f"job {job_id} does not have the weights {digest[:16]}")
