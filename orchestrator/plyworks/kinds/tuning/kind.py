"""The kind `tune`: SPSA over a player's options."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from plyworks.jobs.kind import Download, JobKind
from plyworks.jobs.planner import Planner
from plyworks.kinds.tuning.specification import TuneSpecification
from plyworks.present.blocks import Block
from plyworks.results import TuneResult
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.ledger import Ledger


class TuneKind(JobKind[TuneSpecification, TuneResult]):
    """Its tasks are `games` in `plyworks_workers.tasks`."""

    specification = TuneSpecification
    result = TuneResult
    how_to_extend = "start a tune from the openbench lines of its result"

    def prepare(self, spec: TuneSpecification) -> Submission:
        from plyworks.kinds.tuning.submission import prepare

        return prepare(spec)

    def admit(self, store: JobStore, submission: Submission) -> None:
        from plyworks.kinds.tournament.submission import admit

        admit(store, submission)

    def note_listed_bots(self, submission: Submission, path: Path) -> None:
        from plyworks.kinds.tournament.contestants import note_listed_bots

        note_listed_bots(submission, path)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.tuning.planner import TunePlanner

        return TunePlanner

    def report(self, store: JobStore, job: JobRecord) -> TuneResult:
        from plyworks.kinds.tuning.report import report

        return report(store, job)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.tuning.view import present

        return present(result)

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.tournament.downloads import DOWNLOADS, GAME_DOWNLOADS

        return GAME_DOWNLOADS | {"logs.jsonl": DOWNLOADS["logs.jsonl"]}


KIND = TuneKind()
