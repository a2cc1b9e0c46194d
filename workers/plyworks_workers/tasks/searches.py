"""The task that searches whole positions in turn, each on this worker alone."""

import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Limits, Mode, Report
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.history import History
from plyworks_workers.protocol.proofs import Subject
from plyworks_workers.protocol.teams import entries_to_save, save_table

TRIAL = 16  # A search that is likely to need a team gets only this part of the budget.
PLAIN_NODE = 200  # What a node in plain Python costs, in compiled ones.
_LEAST_NODES_TO_SAVE = 50_000  # Fewer are searched again sooner than a table is loaded.
_LEAST_KEPT_ENTRIES = 1 << 15  # With fewer, an extension repeats much of a short search.
_MOST_GROWTH = 2.5  # Of a search's nodes from one depth to the next, as far as it is foreseen.


class Search(NamedTuple):
    number: int  # Its place among the job's searches, from 0.
    position: str
    seat: int
    depth: int | None
    nodes: int | None
    seconds: float | None
    known: Sequence[Any] | None = None  # A `Finding`, from the job that this one extends.
    resumes: bool = False  # Whether that job has left its table.
    for_points: bool = False  # Then its mode is "points", whatever its job's is.
    for_proof: bool = False  # Then its mode is "prove". It goes with a review's scored search.
    history: Sequence[Any] | None = None  # A `History`, where the value may depend on it.

    def without_idle_history(self, position: Position) -> "Search":
        """A history that changes nothing would keep it from teams and from remembered results."""
        is_idle = self.history and not History(*self.history).changes_value(position)
        return self._replace(history=None) if is_idle else self

    @property
    def is_remembered(self) -> bool:
        """Whether what it proves holds for the bare position, in any later job."""
        return not self.for_points and self.history is None

    def mode(self, of_job: Mode) -> Mode:
        return "points" if self.for_points else "prove" if self.for_proof else of_job


class Answer(NamedTuple):
    number: int
    finding: Finding
    seconds: float
    outran: bool  # The task's budget ended it, and not one of its own limits.


class SearchesTask(TypedDict):
    type: Literal["searches"]
    variant: Variant
    job: str
    fresh_job: str | None
    mode: Mode
    lines: int
    budget: int  # Nodes for each search.
    is_awaited: bool  # Whether idle workers would join a team at once.
    kept_entries: int  # How many of each search's table to save, for a job that extends this one.
    slice: float  # After so many seconds no further search starts, so that other jobs get a turn.
    searches: list[dict[str, Any]]  # Each a `Search`.


class SearchesResult(TypedDict):
    nodes: int
    answers: list[dict[str, Any]]  # An `Answer` for each of the first so many searches.


class _Outgrown(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def run(task: SearchesTask, context: TaskContext) -> SearchesResult:
    deadline = time.monotonic() + task["slice"]
    game, mode = open_game(Variant(*task["variant"])), task["mode"]
    searches = [Search(**stored) for stored in task["searches"]]
    positions = [game.parse_position(search.position) for search in searches]
    searches = list(map(Search.without_idle_history, searches, positions))
    subjects = []
    if mode != "score" and task["lines"] == 1:
        subjects = [Subject(p, s.seat) for p, s in zip(positions, searches, strict=True)]
        if task["fresh_job"] is None:
            context.proofs.load(subjects, mode)

    answers = []
    try:
        for index, search in enumerate(searches):
            is_remembered = bool(subjects) and search.is_remembered
            if is_remembered and (known := context.proofs.recall(subjects[index], mode)):
                answers.append(Answer(search.number, known, 0.0, outran=False))
                continue
            if answers and time.monotonic() > deadline:
                break
            answers.append(_resume(task, search, positions[index], context))
            if is_remembered and answers[-1].finding.finished:
                context.proofs.remember(subjects[index], mode, answers[-1].finding)
    finally:
        context.proofs.save()
    nodes = sum(answer.finding.nodes for answer in answers)
    return {"nodes": nodes, "answers": [answer._asdict() for answer in answers]}


def _resume(task: SearchesTask, search: Search, position: Position, context: TaskContext) -> Answer:
    if search.known is None:
        return _search(task, search, position, context)
    known = Finding.load(search.known)
    if known.finished or search.resumes:
        return Answer(search.number, known._replace(nodes=0), 0.0, outran=not known.finished)
    # With no table to go on from, it first has to get back to where it was.
    if search.nodes is not None:
        search = search._replace(nodes=search.nodes + known.nodes)
    answer = _search(task, search, position, context)
    return answer._replace(
        finding=known.or_further(answer.finding)._replace(nodes=answer.finding.nodes)
    )


def _search(task: SearchesTask, search: Search, position: Position, context: TaskContext) -> Answer:
    earlier = History(*search.history).earlier_positions(position.game) if search.history else []
    mode, budget = search.mode(task["mode"]), task["budget"]
    repeatable = task["mode"] == "score" and search.seconds is None
    has_lines = position.seat == search.seat and not search.for_proof
    is_compiled = position.game.has_kernel_for(mode) and not earlier
    if not is_compiled:
        budget = max(budget // PLAIN_NODE, 100)
    fits = search.nodes is not None and search.nodes <= budget
    needs_a_team = search.nodes is not None or (task["is_awaited"] and not repeatable)
    if is_compiled and not fits and needs_a_team:
        budget = max(budget // TRIAL, 100)

    engine = context.engine(task["fresh_job"])
    if search.seconds is not None or not fits:  # Only then does the time that it takes matter.
        engine.prepare(position, mode)
    started = time.monotonic()
    try:
        finding = engine.analyse(
            position,
            mode,
            Limits(search.depth, search.nodes if fits else budget, search.seconds),
            seat=search.seat,
            keep_tables=not repeatable,
            lines=task["lines"] if has_lines else 1,
            report=_stop_if_outgrown(search.depth, budget)
            if search.depth and is_compiled
            else None,
            known=Finding.load(search.known) if search.known else None,
            history=earlier,
        )
    except _Outgrown as outgrown:
        finding = outgrown.finding
    seconds = time.monotonic() - started
    context.raise_if_stopped()
    out_of_time = search.seconds is not None and seconds >= search.seconds
    outran = not (finding.finished or fits or out_of_time)
    most = entries_to_save(finding.nodes)
    if not outran:
        is_settled = finding.finished and (mode != "score" or finding.plies is not None)
        most = 0 if is_settled else min(max(most, _LEAST_KEPT_ENTRIES), task["kept_entries"])
    if most and is_compiled and finding.nodes >= _LEAST_NODES_TO_SAVE:
        entries = engine.export_entries(position, most)
        save_table(context.store, f"{task['job']}:{search.number}", entries, is_minor=not outran)
    return Answer(search.number, finding, seconds, outran)


def _stop_if_outgrown(last_depth: int, budget: int) -> Report:
    """Ends a search that is heading far past the budget, so that no worker waits for it in vain."""
    counts: list[int] = []

    def look_ahead(finding: Finding) -> None:
        counts.append(finding.nodes)
        if len(counts) > 4 and finding.nodes * TRIAL >= budget:
            growth = min((counts[-1] / counts[-5]) ** (1 / 4), _MOST_GROWTH)
            if finding.nodes * growth ** (last_depth - finding.depth) > 2 * budget:
                raise _Outgrown(finding)

    return look_ahead
