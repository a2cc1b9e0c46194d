"""A training job's result and its best weights, at any moment of its life."""

from collections.abc import Iterator, Mapping
from typing import Any

from plyworks.jobs.kind import Download, totals
from plyworks.kinds.training.planner import SUMMARY
from plyworks.results import AboutTheGame, TrainingResult
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.protocol.files import read_weights
from plyworks_workers.queue.task_store import RedisTaskStore


def summary_of(store: JobStore, job: JobRecord) -> dict[str, Any]:
    nothing = {"best": job.settings["first_weights"], "games": 0, "positions": 0, "rounds": []}
    return store.read_part(job.id, "output", SUMMARY) or nothing


def report(store: JobStore, job: JobRecord) -> TrainingResult:
    settings, summary = job.settings, summary_of(store, job)
    rounds, closing = summary["rounds"], summary.get("closing_match")
    so_far = rounds[-1]["total_elo"] if rounds else 0.0
    about: AboutTheGame = settings["about"]
    return {
        **about,
        "seats": settings["seats"],
        "games": summary["games"],
        "positions": summary["positions"],
        "rounds": rounds,
        "closing_match": closing,
        "elo": closing["elo"] if closing else so_far,
        "improved": any(it["kept"] for it in rounds),
        "weights": summary["best"][:16],
        **totals(job),
    }


def _best(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    if options:
        raise InputError(f"unknown option {next(iter(options))!r:.60}: this download has none")
    return iter(
        [read_weights(RedisTaskStore(store.redis), job.id, summary_of(store, job)["best"]).content]
    )


DOWNLOADS = {"best.weights": Download("application/octet-stream", _best)}
