"""The kind `selfplay`."""

from collections.abc import Callable, Mapping
from typing import Any

from plyworks.jobs.kind import Download, JobKind
from plyworks.jobs.planner import Planner
from plyworks.kinds.selfplay.specification import SelfPlaySpecification
from plyworks.present.blocks import Block
from plyworks.results import SelfPlayResult
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.ledger import Ledger


class SelfPlayKind(JobKind[SelfPlaySpecification, SelfPlayResult]):
    """Its tasks are `games` in `plyworks_workers.tasks`."""

    specification = SelfPlaySpecification
    result = SelfPlayResult

    def prepare(self, spec: SelfPlaySpecification) -> Submission:
        from plyworks.kinds.selfplay.submission import prepare

        return prepare(spec)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.tournament.games_planner import GamesPlanner

        return GamesPlanner

    def report(self, store: JobStore, job: JobRecord) -> SelfPlayResult:
        from plyworks.kinds.selfplay.report import report

        return report(store, job)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.selfplay.view import present

        return present(result)

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.tournament.downloads import GAME_DOWNLOADS

        return GAME_DOWNLOADS


KIND = SelfPlayKind()
