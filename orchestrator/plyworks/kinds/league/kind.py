"""The kind `league`: the games that rate some of a league's entrants."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plyworks.jobs.kind import Download, JobKind
from plyworks.kinds.league.documents import LeagueResult

if TYPE_CHECKING:
    from plyworks.jobs.planner import Planner
    from plyworks.kinds.league.specification import LeagueSpecification
    from plyworks.present.blocks import Block
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger


class LeagueKind(JobKind["LeagueSpecification", LeagueResult]):
    task_types = ("games",)
    result = LeagueResult
    how_to_extend = "`plyworks league rate` plays more games for its entrants"

    @property
    def specification(self) -> type[LeagueSpecification]:
        from plyworks.kinds.league.specification import LeagueSpecification

        return LeagueSpecification

    def prepare(self, spec: LeagueSpecification) -> Submission:
        from plyworks.kinds.league.submission import prepare

        return prepare(spec)

    def admit(self, store: JobStore, submission: Submission) -> None:
        from plyworks.kinds.league.submission import admit

        admit(store, submission)

    def note_listed_bots(self, submission: Submission, path: Path) -> None:
        from plyworks.kinds.tournament.contestants import note_listed_bots

        if "league" in submission.settings:  # Otherwise its players are not known yet.
            note_listed_bots(submission, path)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.league.planner import LeaguePlanner

        return LeaguePlanner

    def report(self, store: JobStore, job: JobRecord) -> LeagueResult:
        from plyworks.kinds.league.report import report

        return report(store, job)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.league.view import present

        return present(result)

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.tournament.downloads import DOWNLOADS, GAME_DOWNLOADS

        return GAME_DOWNLOADS | {"logs.jsonl": DOWNLOADS["logs.jsonl"]}


KIND = LeagueKind()
