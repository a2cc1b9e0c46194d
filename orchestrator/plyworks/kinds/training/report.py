"""A training job's result, or what is known of it so far."""

from typing import Any

from plyworks.kinds.training.planner import SUMMARY
from plyworks.store.jobs import JobRecord, JobStore


def summary_of(store: JobStore, job: JobRecord) -> dict[str, Any]:
    nothing = {"best": job.settings["first_weights"], "games": 0, "positions": 0, "rounds": []}
    return store.read_part(job.id, "output", SUMMARY) or nothing


def report(store: JobStore, job: JobRecord) -> dict[str, Any]:
    settings, summary = job.settings, summary_of(store, job)
    rounds, closing = summary["rounds"], summary.get("closing_match")
    so_far = rounds[-1]["total_elo"] if rounds else 0.0
    return {
        **settings["about"],
        "seats": settings["seats"],
        "games": summary["games"],
        "positions": summary["positions"],
        "rounds": rounds,
        "closing_match": closing,
        "elo": closing["elo"] if closing else so_far,
        "improved": any(it["kept"] for it in rounds),
        "weights": summary["best"][:16],
    }
