"""Which limits could take an analysis further."""

from plyworks.kinds.analysis.specification import AnalysisExtension, AnalysisSpecification
from plyworks.kinds.analysis.stored import CHUNK, Chunks, StoredAnalysis
from plyworks.kinds.analysis.submission import known_findings
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.tasks.searches import Search


def extension_keys(store: JobStore, job: JobRecord) -> list[str]:
    spec, total = AnalysisSpecification.restore(job.settings), job.settings["searches"]
    try:  # The first chunk nearly always has an open search, and then the rest need not be read.
        _require_open_search(store, job, spec, min(total, CHUNK))
    except InputError:
        if total <= CHUNK:
            raise
        _require_open_search(store, job, spec, total)
    return list(AnalysisExtension.model_fields) if spec.mode == "score" else ["time"]


def _require_open_search(
    store: JobStore, job: JobRecord, spec: AnalysisSpecification, count: int
) -> None:
    """Raises unless one of the first `count` searches would gain from going on without a limit."""
    searches = Chunks[Search]("searches")
    for first in range(0, count, CHUNK):
        for fields in store.read_part(job.id, "input", f"searches:{first // CHUNK}"):
            searches.append(Search(*fields)._replace(depth=None))
    known_findings(StoredAnalysis(store, job), job, spec, searches)
