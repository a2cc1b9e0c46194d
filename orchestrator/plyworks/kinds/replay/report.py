"""A replay's result: both games, and how far they agree."""

from itertools import takewhile

from plyworks.jobs.kind import totals
from plyworks.results import ReplayResult
from plyworks.store.jobs import JobRecord, JobStore


def report(store: JobStore, job: JobRecord) -> ReplayResult:
    stored, replayed = store.read_part(job.id, "output", "games") or (None, None)
    identical = shared = None
    if stored and replayed:
        identical = all(stored[key] == replayed[key] for key in ("moves", "points", "reason"))
        both = zip(stored["moves"], replayed["moves"], strict=False)
        shared = len(list(takewhile(lambda moves: moves[0] == moves[1], both)))
    return {
        "job": job.settings["job"],
        "index": job.settings["index"],
        "identical": identical,
        "shared_plies": shared,
        "stored": stored,
        "replayed": replayed,
        **totals(job),
    }
