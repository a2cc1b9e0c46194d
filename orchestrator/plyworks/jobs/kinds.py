"""The job kinds. Each is a package, with modules that are loaded on demand:

- `submission.prepare(fields) -> Submission` checks a specification and lays out the input.
  `submission.SPECIFICATION` is that specification's model.
- `planner.create(ledger) -> Planner`.
- `report.report(store, job) -> dict` is the result, or what is known of it so far.
- `view.view(result)` draws that result in a terminal.
- `downloads.DOWNLOADS`, if it has any, maps each name to a `Download`.
"""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple

from plyworks.jobs import PACKAGES
from plyworks.jobs.planner import Planner
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.ledger import Ledger
from plyworks_engine.errors import InputError


class Download(NamedTuple):
    """A file made from a job's output, such as "games.jsonl". It comes in pieces."""

    media_type: str
    produce: Callable[[JobStore, JobRecord, Mapping[str, str]], Iterator[bytes]]


def prepare(kind: object, fields: Mapping[str, Any]) -> Submission:
    submission: Submission = kind_module(kind, "submission").prepare(fields)
    return submission


def create_planner(kind: str, ledger: Ledger) -> Planner:
    planner: Planner = kind_module(kind, "planner").create(ledger)
    return planner


def report(store: JobStore, job: JobRecord, **options: object) -> dict[str, Any]:
    result: dict[str, Any] = kind_module(job.kind, "report").report(store, job, **options)
    totals = {"nodes": job.nodes, "cpu_seconds": job.cpu_seconds, "wall_seconds": job.wall_seconds}
    return result | totals | {"tasks": job.tasks}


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
