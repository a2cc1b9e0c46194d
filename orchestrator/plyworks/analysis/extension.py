"""What a new analysis can take over from the job that it extends."""

from collections.abc import Sequence

from plyworks.analysis.layout import Found
from plyworks.analysis.specification import AnalysisSpecification
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError
from plyworks_engine.questions import Finding
from plyworks_workers.analysis.searches import Search


def known_findings(
    store: JobStore, job: JobRecord, spec: AnalysisSpecification, searches: Sequence[Search]
) -> list[Finding | None]:
    """For each search, what the job found. It is `finished` if the new limit adds nothing."""
    known: list[Finding | None] = [None] * len(searches)
    for _, stored in store.outputs(job.id):
        for number, finding, *_ in map(Found.load, stored):
            if spec.mode == "score":
                wanted, full_width = searches[number].depth, job.settings["full_width"]
                is_deep_enough = wanted is not None and finding.depth >= wanted
                is_decided = all(_is_decided(it, full_width) for it in finding.lines or [finding])
                finding = finding._replace(finished=is_deep_enough or is_decided)
            known[number] = finding
    if all(it and it.finished for it in known):
        raise _nothing_to_add(job, spec, searches, [it for it in known if it])
    return known


def _is_decided(finding: Finding, full_width: bool) -> bool:
    """A selective search never gives a distance, however deep it goes."""
    return finding.plies is not None or (finding.proved is not None and not full_width)


def _nothing_to_add(
    job: JobRecord, spec: AnalysisSpecification, searches: Sequence[Search], known: list[Finding]
) -> InputError:
    # The search of a move is one ply shallower than its position's.
    surplus = [
        finding.depth - search.depth
        for search, finding in zip(searches, known, strict=True)
        if search.depth is not None and not finding.proved
    ]
    if not surplus or spec.depth is None:
        return InputError(f"job {job.id} has proved all its values, so there is nothing to extend")
    reached = spec.depth + min(surplus)
    return InputError(
        f"job {job.id} has reached depth {reached} already: give a depth of {reached + 1} or more"
    ).at("depth")
