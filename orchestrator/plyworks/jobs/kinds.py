"""The job kinds. Each is a package, with modules that are loaded on demand:

- `specification.SPECIFICATION` is the model of its options. A planner or a report gets the job's
  own with `SPECIFICATION.restore(settings)`.
- `submission.prepare(spec) -> Submission` makes the remaining checks, and lays out the input.
- `specification.EXTENSION` and `submission.extend(store, job, extension) -> Submission`, if a new
  job can go on from one of this kind. `specification.HOW_TO_EXTEND` may name another way.
- `submission.admit(store, submission)`, if it has one, refuses what this cluster cannot run, and
  fills in what comes from other jobs.
- `planner.create(ledger) -> Planner`.
- `report.report(store, job) -> dict` is the result, or what is known of it so far.
- `view.view(result)` draws that result in a terminal.
- `downloads.DOWNLOADS`, if it has any, maps each name to a `Download`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from plyworks.jobs import PACKAGES
from plyworks.jobs.fingerprints import change_since, with_fingerprint
from plyworks.jobs.planner import Planner
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.ledger import Ledger
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.jobs.specification import Specification


class Download(NamedTuple):
    """A file made from a job's output, such as "games.jsonl". It comes in pieces."""

    media_type: str
    produce: Callable[[JobStore, JobRecord, Mapping[str, str]], Iterator[bytes]]
    is_offered: Callable[[JobRecord], bool] = lambda job: True


def specification(kind: object) -> type[Specification]:
    model: type[Specification] = kind_module(kind, "specification").SPECIFICATION
    return model


def prepare(kind: object, fields: Mapping[str, Any]) -> Submission:
    spec = specification(kind).check(fields)
    submission: Submission = kind_module(kind, "submission").prepare(spec)
    return with_fingerprint(submission)


def admit(store: JobStore, submission: Submission) -> None:
    if check := getattr(kind_module(submission.kind, "submission"), "admit", None):
        check(store, submission)


def extensions() -> dict[str, type[Specification]]:
    modules = {kind: kind_module(kind, "specification") for kind in PACKAGES}
    return {kind: it.EXTENSION for kind, it in modules.items() if hasattr(it, "EXTENSION")}


def extend(store: JobStore, job: JobRecord, fields: Mapping[str, Any]) -> Submission:
    module = kind_module(job.kind, "specification")
    if not hasattr(module, "EXTENSION"):
        hint = getattr(module, "HOW_TO_EXTEND", f"only these kinds can: {', '.join(extensions())}")
        raise InputError(f"job {job.id} is of kind {job.kind}, which cannot be extended: {hint}")
    extension = module.EXTENSION.check(fields)
    if change := change_since(job.settings):
        raise InputError(
            f"job {job.id} cannot be extended, since it was made with {change}: submit a new job"
        )
    submission: Submission = kind_module(job.kind, "submission").extend(store, job, extension)
    return with_fingerprint(submission)


def create_planner(kind: str, ledger: Ledger) -> Planner:
    planner: Planner = kind_module(kind, "planner").create(ledger)
    return planner


def report(store: JobStore, job: JobRecord, **options: object) -> dict[str, Any]:
    result: dict[str, Any] = kind_module(job.kind, "report").report(store, job, **options)
    totals = {"nodes": job.nodes, "cpu_seconds": job.cpu_seconds, "wall_seconds": job.wall_seconds}
    if notes := job.settings.get("input_notes"):
        result["input_notes"] = notes
    return {"fingerprint": job.settings.get("fingerprint")} | result | totals | {"tasks": job.tasks}


def find_download(job: JobRecord, name: str) -> Download:
    downloads: dict[str, Download] = {}
    if find_spec(f"{PACKAGES[job.kind]}.downloads"):
        downloads = kind_module(job.kind, "downloads").DOWNLOADS
    if name not in downloads:
        others = f": it has {', '.join(downloads)}" if downloads else ""
        raise InputError(f"job {job.id} is of kind {job.kind}, and has no {name[:60]}{others}")
    return downloads[name]


def preload_planners() -> None:
    """So that the first job of a kind does not wait for its imports."""
    for kind in PACKAGES:
        kind_module(kind, "planner")


def kind_module(kind: object, name: str) -> ModuleType:
    if not isinstance(kind, str) or kind not in PACKAGES:
        raise InputError(f"unknown job kind {kind!r:.60}: choose from {', '.join(PACKAGES)}")
    return import_module(f"{PACKAGES[kind]}.{name}")
