"""`JobKind`: all that the rest of Plyworks knows about one kind of job."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from pathlib import Path

    from plyworks.jobs.planner import Planner
    from plyworks.jobs.specification import Specification
    from plyworks.present.blocks import Block
    from plyworks.results import Totals
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger
    from plyworks_workers.protocol.context import TaskContext
    from plyworks_workers.tasks import TaskType

_Specification = TypeVar("_Specification", bound="Specification")
_Result = TypeVar("_Result", bound="Totals")

_NAMED_GUESTS = 10


class Download(NamedTuple):
    """A file made from a job's output, such as "games.jsonl". It comes in pieces."""

    media_type: str
    produce: Callable[[JobStore, JobRecord, Mapping[str, str]], Iterator[bytes]]
    is_offered: Callable[[JobRecord], bool] = lambda job: True
    # Raises what `produce` would, as far as that can be told without making the file.
    require_content: Callable[[JobStore, JobRecord], None] = lambda store, job: None


class JobKind(ABC, Generic[_Specification, _Result]):
    """One kind of job, from its options to the presentation of its result.

    The methods run in different processes. A large kind therefore imports what a method needs
    inside that method, so that a command does not load a planner, nor the orchestrator a report.
    """

    # What its planner opens: modules of `plyworks_workers.tasks`, or "kind" for its own `run_task`.
    task_types: tuple[TaskType, ...] = ("kind",)
    result: type[_Result]  # The OpenAPI document describes the result from this type.
    how_to_extend = ""  # What to do instead of `extend`, if it has no `extension`.

    @property
    @abstractmethod
    def specification(self) -> type[_Specification]:
        """Its options, in every interface. A small kind sets this as a class attribute."""

    @property
    def extension(self) -> type[Specification] | None:
        """The options of `extend`, if a new job can go on from one of this kind."""
        return None

    @abstractmethod
    def prepare(self, spec: _Specification) -> Submission:
        """Makes the checks that the specification cannot, and builds the job's stored input."""

    @abstractmethod
    def planner(self) -> Callable[[Ledger], Planner]:
        """Returns what makes a job's planner, which is usually its class."""

    @abstractmethod
    def report(self, store: JobStore, job: JobRecord) -> _Result:
        """Returns the result, or what is known of it so far."""

    @abstractmethod
    def present(self, result: _Result) -> list[Block]:
        """Returns what the terminal, a notebook and the page draw of a result."""

    def present_page(self, result: _Result, at: int, is_unfinished: bool) -> list[Block]:
        """Presents a result for the web page, where the reader has chosen the item `at`.

        Only a kind that reports its result in parts needs this.
        """
        return [*self.present(result), *about_guests(result)]

    def run_task(self, task: Any, context: TaskContext) -> Mapping[str, Any]:
        """Runs in a worker, and returns a result with at least the `nodes` that it searched.

        It gets the tasks that hold `"type": "kind"`, the kind's name as `kind`, and the game's
        `variant`. A worker loads the kind's module for them. The large kinds use the task types in
        `plyworks_workers.tasks` instead, which keeps their workers smaller.
        """
        raise NotImplementedError

    def report_part(
        self, store: JobStore, job: JobRecord, part: slice | None, is_lazy: bool
    ) -> Mapping[str, Any]:
        """Like `report`, for a kind whose result has a list that may be too long to hold.

        Only `part` of the list is read. If `is_lazy`, it comes in batches, for `json_pieces`.
        """
        return self.report(store, job)

    def downloads(self) -> Mapping[str, Download]:
        return {}

    def admit(self, store: JobStore, submission: Submission) -> None:
        """Refuses what this cluster cannot run, and fills in what comes from other jobs."""

    def note_listed_bots(self, submission: Submission, path: Path) -> None:
        """Records what the job's bot names stand for in the local cluster's list of bots."""

    def extension_keys(self, store: JobStore, job: JobRecord) -> list[str]:
        """The options of `extension` that suit this job. It raises if none does."""
        return list(self.extension.model_fields) if self.extension else []

    def extend(self, store: JobStore, job: JobRecord, extension: Any) -> Submission:
        """Builds a job that goes on from `job`. Only a kind with an `extension` needs this."""
        raise NotImplementedError


def about_guests(result: Mapping[str, Any]) -> list[Block]:
    """Says which guests took part, if any did."""
    from plyworks.present.blocks import note

    blocks: list[Block] = []
    for key, words in (("results", "by guests"), ("replaced", "by guests that were done again")):
        if counts := [f"{it['name']} {it[key]:,}" for it in result.get("guests", ()) if it[key]]:
            rest = f", and {len(counts) - _NAMED_GUESTS:,} more" * (len(counts) > _NAMED_GUESTS)
            items = "Searches" if "search" in result else "Games"
            blocks.append(note(f"{items} {words}: {', '.join(counts[:_NAMED_GUESTS])}{rest}."))
    return blocks


def totals(job: JobRecord) -> Totals:
    """The part of a result that every kind has."""
    found: Totals = {
        "fingerprint": job.settings.get("fingerprint"),
        "nodes": job.nodes,
        "cpu_seconds": job.cpu_seconds,
        "wall_seconds": job.wall_seconds,
        "tasks": job.tasks,
    }
    if notes := job.settings.get("input_notes"):
        found["input_notes"] = notes
    if books := job.settings.get("books"):
        found["books"] = books
    shares = [(name, it) for name, it in job.guest_work.items() if it["items"] or it["replaced"]]
    if shares:
        found["guests"] = [
            {"name": name, "results": it["items"], "replaced": it["replaced"]}
            for name, it in sorted(shares)
        ]
    return found
