"""The kind `tune`: SPSA over a player's options."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plyworks.jobs.kind import Download, JobKind
from plyworks.results import TuneResult

if TYPE_CHECKING:
    from plyworks.jobs.planner import Planner
    from plyworks.kinds.tuning.specification import TuneSpecification
    from plyworks.present.blocks import Block
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger


class TuneKind(JobKind["TuneSpecification", TuneResult]):
    task_types = ("games", "check")
    result = TuneResult
    how_to_extend = "start a tune from the openbench lines of its result"

    @property
    def specification(self) -> type[TuneSpecification]:
        from plyworks.kinds.tuning.specification import TuneSpecification

        return TuneSpecification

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
