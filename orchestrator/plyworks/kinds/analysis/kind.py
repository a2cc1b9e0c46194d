"""The kind `analyse`: search, prove or solve positions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from plyworks.jobs.kind import Download, JobKind, about_guests
from plyworks.results import AnalysisResult

if TYPE_CHECKING:
    from plyworks.jobs.planner import Planner
    from plyworks.kinds.analysis.specification import AnalysisExtension, AnalysisSpecification
    from plyworks.present.blocks import Block
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger


class AnalysisKind(JobKind["AnalysisSpecification", AnalysisResult]):
    task_types = ("searches", "outside_searches", "member", "check")
    result = AnalysisResult

    @property
    def specification(self) -> type[AnalysisSpecification]:
        from plyworks.kinds.analysis.specification import AnalysisSpecification

        return AnalysisSpecification

    @property
    def extension(self) -> type[AnalysisExtension]:
        from plyworks.kinds.analysis.specification import AnalysisExtension

        return AnalysisExtension

    def prepare(self, spec: AnalysisSpecification) -> Submission:
        from plyworks.kinds.analysis.submission import prepare

        return prepare(spec)

    def admit(self, store: JobStore, submission: Submission) -> None:
        from plyworks.kinds.analysis.known import note_known
        from plyworks.kinds.analysis.submission import admit

        admit(store, submission)
        note_known(store, submission)

    def extension_keys(self, store: JobStore, job: JobRecord) -> list[str]:
        from plyworks.kinds.analysis.extension import extension_keys

        return extension_keys(store, job)

    def extend(self, store: JobStore, job: JobRecord, extension: AnalysisExtension) -> Submission:
        from plyworks.kinds.analysis.submission import extend

        return extend(store, job, extension)

    def planner(self) -> Callable[[Ledger], Planner]:
        from plyworks.kinds.analysis.outside_planner import OutsidePlanner
        from plyworks.kinds.analysis.planner import AnalysisPlanner

        def create(ledger: Ledger) -> Planner:
            return (OutsidePlanner if "analyst" in ledger.settings else AnalysisPlanner)(ledger)

        return create

    def report(self, store: JobStore, job: JobRecord) -> AnalysisResult:
        from plyworks.kinds.analysis.report import report

        return report(store, job)

    def report_part(
        self, store: JobStore, job: JobRecord, part: slice | None, is_lazy: bool
    ) -> Mapping[str, Any]:
        from plyworks.kinds.analysis.report import lazy_report, report

        return (lazy_report if is_lazy else report)(store, job, part)

    def present(self, result: Any) -> list[Block]:
        from plyworks.kinds.analysis.view import present

        return present(result)

    def present_page(self, result: Any, at: int, is_unfinished: bool) -> list[Block]:
        from plyworks.kinds.analysis.view import present_page

        return [*present_page(result, at, is_unfinished), *about_guests(result)]

    def downloads(self) -> Mapping[str, Download]:
        from plyworks.kinds.analysis.report import DOWNLOADS

        return DOWNLOADS


KIND = AnalysisKind()
