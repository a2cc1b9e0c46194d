"""The kind `train`: learn an evaluation's weights from self-play."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from plyworks.jobs.kind import Download, JobKind
from plyworks.results import TrainingResult

if TYPE_CHECKING:
    from plyworks.jobs.planner import Planner
    from plyworks.kinds.training.specification import TrainingSpecification
    from plyworks.present.blocks import Block
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger


class TrainingKind(JobKind["TrainingSpecification", TrainingResult]):
    task_types = ("training_games", "training_fit")
    result = TrainingResult
    how_to_extend = "write its weights with `plyworks weights`, and give them to `train --weights`"

    @property
    def specification(self) -> type[TrainingSpecification]:
        from plyworks.kinds.training.specification import TrainingSpecification

        return TrainingSpecification

    def prepare(self, spec: TrainingSpecification) -> Submission:
        from plyworks.kinds.training.submission import prepare

        return prepare(spec)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.training.planner import TrainingPlanner

        return TrainingPlanner

    def report(self, store: JobStore, job: JobRecord) -> TrainingResult:
        from plyworks.kinds.training.report import report

        return report(store, job)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.training.view import present

        return present(result)

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.training.report import DOWNLOADS

        return DOWNLOADS


KIND = TrainingKind()
