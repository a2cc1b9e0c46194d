"""The kind `tournament`: games between players or armies, in one of five formats."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plyworks.jobs.kind import Download, JobKind
from plyworks.results import TournamentResult

if TYPE_CHECKING:
    from plyworks.jobs.planner import Planner
    from plyworks.kinds.tournament.specification import TournamentExtension, TournamentSpecification
    from plyworks.present.blocks import Block
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger


class TournamentKind(JobKind["TournamentSpecification", TournamentResult]):
    task_types = ("games", "check")
    result = TournamentResult

    @property
    def specification(self) -> type[TournamentSpecification]:
        from plyworks.kinds.tournament.specification import TournamentSpecification

        return TournamentSpecification

    @property
    def extension(self) -> type[TournamentExtension]:
        from plyworks.kinds.tournament.specification import TournamentExtension

        return TournamentExtension

    def prepare(self, spec: TournamentSpecification) -> Submission:
        from plyworks.kinds.tournament.submission import prepare

        return prepare(spec)

    def admit(self, store: JobStore, submission: Submission) -> None:
        from plyworks.kinds.tournament.submission import admit

        admit(store, submission)

    def note_listed_bots(self, submission: Submission, path: Path) -> None:
        from plyworks.kinds.tournament.contestants import note_listed_bots

        note_listed_bots(submission, path)

    def extension_keys(self, store: JobStore, job: JobRecord) -> list[str]:
        from plyworks.kinds.tournament.extension import extension_keys

        return extension_keys(store, job)

    def extend(self, store: JobStore, job: JobRecord, extension: TournamentExtension) -> Submission:
        from plyworks.kinds.tournament.extension import extend

        return extend(store, job, extension)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.tournament.planner import create

        return create

    def report(self, store: JobStore, job: JobRecord) -> TournamentResult:
        from plyworks.kinds.tournament.report import report

        return report(store, job)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.tournament.view import present

        return present(result)

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.tournament.downloads import DOWNLOADS

        return DOWNLOADS


KIND = TournamentKind()
