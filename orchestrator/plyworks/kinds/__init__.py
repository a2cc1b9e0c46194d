"""`KINDS`, the table of job kinds, and the steps that a job of any kind goes through.

To add a kind, write a module with a `JobKind` named `KIND`, and give it a line in `_Table`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.present.blocks import Block
    from plyworks.jobs.kind import Download, JobKind
    from plyworks.jobs.specification import Specification
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks_workers.protocol.context import TaskContext

    Kind = JobKind[Any, Any]


# ruff: noqa: E702, I001
# fmt: off
class _Table:
    """Each line imports its kind when it is called, so a process loads only the kinds it uses."""

    def analyse(self) -> Kind: from plyworks.kinds.analysis.kind import KIND; return KIND
    def book(self) -> Kind: from plyworks.kinds.book.kind import KIND; return KIND
    def league(self) -> Kind: from plyworks.kinds.league.kind import KIND; return KIND
    def replay(self) -> Kind: from plyworks.kinds.replay import KIND; return KIND
    def selfplay(self) -> Kind: from plyworks.kinds.selfplay import KIND; return KIND
    def tournament(self) -> Kind: from plyworks.kinds.tournament.kind import KIND; return KIND
    def tune(self) -> Kind: from plyworks.kinds.tuning.kind import KIND; return KIND
    def train(self) -> Kind: from plyworks.kinds.training.kind import KIND; return KIND
# fmt: on


# Redis and the HTTP API hold these names.
KINDS: Mapping[str, Callable[[], Kind]] = {
    name: getattr(_Table(), name) for name in vars(_Table) if not name.startswith("_")
}


def find(name: object) -> Kind:
    if name is None:
        raise InputError(f"kind is missing: choose from {', '.join(KINDS)}")
    name = "analyse" if name == "analyze" else name
    if not isinstance(name, str) or name not in KINDS:
        raise InputError(f"unknown job kind {name!r:.60}: choose from {', '.join(KINDS)}")
    return KINDS[name]()


def prepare(name: object, fields: Mapping[str, Any]) -> Submission:
    from plyworks.jobs.submission import with_fingerprint

    kind = find(name)
    return with_fingerprint(kind.prepare(kind.specification.check(fields)))


def admit(store: JobStore, submission: Submission) -> None:
    find(submission.kind).admit(store, submission)


def extensions() -> dict[str, type[Specification]]:
    return {name: model for name, load in KINDS.items() if (model := load().extension)}


def extend(store: JobStore, job: JobRecord, fields: Mapping[str, Any]) -> Submission:
    from plyworks.jobs.submission import with_fingerprint

    extension = _extension_of(job).check(fields)
    return with_fingerprint(find(job.kind).extend(store, job, extension))


def extension_keys(store: JobStore, job: JobRecord) -> list[str]:
    _extension_of(job)
    return find(job.kind).extension_keys(store, job)


def _extension_of(job: JobRecord) -> type[Specification]:
    from plyworks.jobs.submission import change_since

    kind = find(job.kind)
    if kind.extension is None:
        hint = kind.how_to_extend or f"only these kinds can: {', '.join(extensions())}"
        raise InputError(f"job {job.id} is of kind {job.kind}, which cannot be extended: {hint}")
    if change := change_since(job.settings):
        raise InputError(
            f"job {job.id} cannot be extended, since it was made with {change}: submit a new job"
        )
    return kind.extension


def preload_planners() -> None:
    """Imports every planner, so that the first job of a kind does not wait for that."""
    for load in KINDS.values():
        load().planner()


def run_task(task: Mapping[str, Any], context: TaskContext) -> Mapping[str, Any]:
    """The workers are handed this function, since they cannot import the orchestrator."""
    return find(task["kind"]).run_task(task, context)


def report(
    store: JobStore, job: JobRecord, part: slice | None = None, is_lazy: bool = False
) -> dict[str, Any]:
    return dict(find(job.kind).report_part(store, job, part, is_lazy))


def present(name: str, result: Mapping[str, Any]) -> list[Block]:
    from plyworks.jobs.kind import about_guests

    return [*find(name).present(result), *about_guests(result)]


def find_download(job: JobRecord, name: str) -> Download:
    downloads = find(job.kind).downloads()
    if name not in downloads:
        others = f": it has {', '.join(downloads)}" if downloads else ""
        raise InputError(f"job {job.id} is of kind {job.kind}, and has no {name[:60]}{others}")
    return downloads[name]
