"""An analysis's result, whole or in part, and its download."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, cast

from plyworks.jobs.kind import Download, totals
from plyworks.kinds.analysis.forfeits import read_forfeits
from plyworks.kinds.analysis.positions import Batches, notation_of, positions
from plyworks.kinds.analysis.review_summary import whole_review
from plyworks.players.analysts import analyst_keys
from plyworks.records import streams
from plyworks.results import (
    AboutTheGame,
    AnalysisResult,
)
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError


def report(store: JobStore, job: JobRecord, part: slice | None = None) -> AnalysisResult:
    """With `part`, only those positions are read."""
    result, batches = _begin_report(store, job, part)
    result["positions"] = list(chain.from_iterable(batches))
    return result


def lazy_report(store: JobStore, job: JobRecord, part: slice | None) -> dict[str, Any]:
    """The same with its positions still to be read, in batches, for `json_pieces`."""
    result, batches = _begin_report(store, job, part)
    return {**result, "positions": batches}


def _begin_report(
    store: JobStore, job: JobRecord, part: slice | None
) -> tuple[AnalysisResult, Batches]:
    settings = job.settings
    about: AboutTheGame = settings["about"]
    result: AnalysisResult = {**about, "search": settings["mode"], "positions": [], **totals(job)}
    result.update(cast(Any, analyst_keys(store, job)))
    batches = positions(store, job, part)
    if settings["review"]:
        result["thrown_wins"], result["undecided"] = whole_review(store, job, part)
        if forfeits := read_forfeits(store, job):
            result["forfeits"] = forfeits
    if part:
        result["skipped_positions"], result["total_positions"] = part.start, settings["entries"]
    if (notation := notation_of(job)) != "squares":
        result["notation"] = notation
    return result, batches


def _json_lines(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    if options:
        raise InputError(f"unknown option {next(iter(options))!r:.60}: this download has none")
    return streams.json_lines(chain.from_iterable(positions(store, job)))


DOWNLOADS = {"positions.jsonl": Download("application/x-ndjson", _json_lines)}
