"""The list of job kinds. Each is a folder with these modules, loaded only when needed:

- `submission.prepare(fields) -> Submission` checks a specification and lays out the input.
- `planner.create(ledger) -> Planner`.
- `report.report(store, job) -> dict` is the result, or what is known of it so far.
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from plyworks._jobs.planner import Planner
from plyworks._store.jobs import JobRecord, JobStore, Submission
from plyworks._store.ledger import Ledger
from plyworks_engine.errors import InputError

_FOLDERS = {"analyse": "analysis"}


def prepare(kind: object, fields: Mapping[str, Any]) -> Submission:
    submission: Submission = _module(kind, "submission").prepare(fields)
    return submission


def create_planner(kind: str, ledger: Ledger) -> Planner:
    planner: Planner = _module(kind, "planner").create(ledger)
    return planner


def report(store: JobStore, job: JobRecord) -> dict[str, Any]:
    result: dict[str, Any] = _module(job.kind, "report").report(store, job)
    totals = {"nodes": job.nodes, "cpu_seconds": job.cpu_seconds, "wall_seconds": job.wall_seconds}
    return result | totals | {"tasks": job.tasks}


def preload_planners() -> None:
    """So that the first job of a kind does not wait for its imports."""
    for kind in _FOLDERS:
        _module(kind, "planner")


def _module(kind: object, name: str) -> ModuleType:
    if not isinstance(kind, str) or kind not in _FOLDERS:
        raise InputError(f"unknown job kind {kind!r}: choose from {', '.join(_FOLDERS)}")
    return import_module(f"plyworks._jobs.{_FOLDERS[kind]}.{name}")
