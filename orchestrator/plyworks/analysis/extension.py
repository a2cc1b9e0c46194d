"""What a new analysis can take over from the job that it extends."""

from typing import Any

from plyworks.analysis.layout import Chunks
from plyworks.analysis.specification import AnalysisSpecification
from plyworks.analysis.stored import StoredAnalysis
from plyworks.store.jobs import JobRecord
from plyworks_engine.errors import InputError
from plyworks_engine.questions import Finding
from plyworks_workers.analysis.searches import Search


def known_findings(
    stored: StoredAnalysis, job: JobRecord, spec: AnalysisSpecification, searches: Chunks[Any]
) -> Chunks[Finding | None]:
    """For each search, what the job found. It is `finished` if the new limit adds nothing."""
    known, full_width = Chunks[Finding | None]("known"), job.settings["full_width"]
    adds_something = False
    surpluses = set()  # Of depth. The search of a move is one ply shallower than its position's.
    for chunk in searches.unpacked():
        found = stored.found({it[0] for it in chunk})
        for search in (Search(*it) for it in chunk):
            finding = found[search.number].finding if search.number in found else None
            if finding and spec.mode == "score" and not search.for_points:
                is_deep_enough = search.depth is not None and finding.depth >= search.depth
                is_decided = all(_is_decided(it, full_width) for it in finding.lines or [finding])
                finding = finding._replace(finished=is_deep_enough or is_decided)
            if finding and search.depth is not None and not finding.proved:
                surpluses.add(finding.depth - search.depth)
            adds_something |= not (finding and finding.finished)
            known.append(finding)
    if not adds_something:
        raise _nothing_to_add(job, spec, surpluses)
    return known


def _is_decided(finding: Finding, full_width: bool) -> bool:
    """A selective search never gives a distance, however deep it goes."""
    return finding.plies is not None or (finding.proved is not None and not full_width)


def _nothing_to_add(job: JobRecord, spec: AnalysisSpecification, surpluses: set[int]) -> InputError:
    if not surpluses or spec.depth is None:
        return InputError(f"job {job.id} has proved all its values, so there is nothing to extend")
    reached = spec.depth + min(surpluses)
    return InputError(
        f"job {job.id} has reached depth {reached} already: give a depth of {reached + 1} or more"
    ).at("depth")
