"""What a new analysis can take over from the job that it extends."""

from itertools import count
from typing import Any

from plyworks.kinds.analysis.layout import Chunks
from plyworks.kinds.analysis.specification import AnalysisSpecification
from plyworks.kinds.analysis.stored import StoredAnalysis
from plyworks.store.jobs import JobRecord
from plyworks_engine.errors import InputError
from plyworks_engine.games import is_built_in
from plyworks_engine.values.findings import Finding
from plyworks_workers.tasks.searches import Search


def lends_everything(job: JobRecord) -> bool:
    """Without a fingerprint, other rules or weights may have made a job's values and tables.

    The proofs of a built-in game hold all the same, because its rules do not change.
    """
    is_proof = job.settings["mode"] != "score"
    return "fingerprint" in job.settings or (is_proof and is_built_in(job.settings["variant"][0]))


def known_findings(
    stored: StoredAnalysis, job: JobRecord, spec: AnalysisSpecification, searches: Chunks[Any]
) -> Chunks[Finding | None]:
    """For each search, what the job found. It is `finished` if the new limit adds nothing."""
    known, full_width = Chunks[Finding | None]("known"), job.settings["full_width"]
    lends_all, lends_proofs = lends_everything(job), is_built_in(job.settings["variant"][0])
    had_proofs = next(stored.entries(range(1)))[0].has_proofs
    former_numbers = count()  # A review of an earlier release has no proofs among its searches.
    adds_something = False
    surpluses = set()  # Of depth. The search of a move is one ply shallower than its position's.
    for chunk in searches.unpacked():
        listed = [Search(*it) for it in chunk]
        former = {
            it.number: next(former_numbers) for it in listed if had_proofs or not it.for_proof
        }
        found = stored.found(set(former.values()))
        findings = {new: found[old].finding for new, old in former.items() if old in found}
        for search in listed:
            finding = findings.get(search.number)
            if finding and not (lends_all or (lends_proofs and _is_proved(finding))):
                # Only its nodes are passed on, so that the new search gets at least as far.
                finding = Finding(0, (), 0, None, None, finding.nodes, finished=False)
            elif finding and search.mode(spec.mode) == "score":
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


def _is_proved(finding: Finding) -> bool:
    return all(it.proved for it in finding.lines or [finding])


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
