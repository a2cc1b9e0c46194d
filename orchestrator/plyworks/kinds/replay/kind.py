"""The kind `replay`."""

from collections.abc import Callable
from typing import Any

from plyworks.jobs.kind import JobKind
from plyworks.jobs.planner import Planner
from plyworks.kinds.replay.specification import ReplaySpecification
from plyworks.present.blocks import Block
from plyworks.results import ReplayResult
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.ledger import Ledger


class ReplayKind(JobKind[ReplaySpecification, ReplayResult]):
    """Its tasks are `games` in `plyworks_workers.tasks`."""

    specification = ReplaySpecification
    result = ReplayResult

    def prepare(self, spec: ReplaySpecification) -> Submission:
        from plyworks.kinds.replay.submission import prepare

        return prepare(spec)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.replay.planner import ReplayPlanner

        return ReplayPlanner

    def report(self, store: JobStore, job: JobRecord) -> ReplayResult:
        from plyworks.kinds.replay.report import report

        return report(store, job)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.replay.view import present

        return present(result)


KIND = ReplayKind()
