"""A training job's best weights, at any moment of its life."""

from collections.abc import Iterator, Mapping

from plyworks.jobs.kind import Download
from plyworks.kinds.training.report import summary_of
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.protocol.files import read_weights


def _best(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    if options:
        raise InputError(f"unknown option {next(iter(options))!r:.60}: this download has none")
    return iter([read_weights(store.redis, job.id, summary_of(store, job)["best"]).content])


DOWNLOADS = {"best.weights": Download("application/octet-stream", _best)}
