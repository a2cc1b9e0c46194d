"""The kind `book`: grow an opening book, or prove one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from plyworks.jobs.kind import Download, JobKind
from plyworks.results import BookResult

if TYPE_CHECKING:
    from plyworks.jobs.planner import Planner
    from plyworks.kinds.book.specification import BookSpecification
    from plyworks.present.blocks import Block
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger


class BookKind(JobKind["BookSpecification", BookResult]):
    task_types = ("book_entries", "book_proof", "member")
    result = BookResult
    how_to_extend = (
        "write its book with `plyworks book fetch`, and give that to `plyworks book extend`"
    )

    @property
    def specification(self) -> type[BookSpecification]:
        from plyworks.kinds.book.specification import BookSpecification

        return BookSpecification

    def prepare(self, spec: BookSpecification) -> Submission:
        from plyworks.kinds.book.submission import prepare

        return prepare(spec)

    def admit(self, store: JobStore, submission: Submission) -> None:
        from plyworks.players.analysts import admit_analyst

        admit_analyst(store, submission)
        if "name" in submission.settings:
            from plyworks.kinds.book.keeping import admit

            admit(store, submission)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.book.growth import GrowthPlanner
        from plyworks.kinds.book.proof import ProofPlanner
        from plyworks.kinds.book.standing_planner import StandingPlanner

        def create(ledger: Ledger) -> Planner:
            if "name" in ledger.settings:
                return StandingPlanner(ledger)
            return (ProofPlanner if ledger.settings["type"] == "proof" else GrowthPlanner)(ledger)

        return create

    def report(self, store: JobStore, job: JobRecord) -> BookResult:
        from plyworks.kinds.book.report import report

        return report(store, job)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.book.view import present

        return present(result)

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.book.downloads import DOWNLOADS

        return DOWNLOADS


KIND = BookKind()
