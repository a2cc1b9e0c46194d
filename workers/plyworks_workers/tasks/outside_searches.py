"""The task that has an outside engine search positions in turn, or some moves of one."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NotRequired, TypedDict

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.api.repetition import is_third_time
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Limits
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.ugi.analyst import Analyst
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.history import History
from plyworks_workers.protocol.mate_claims import claimed_moves
from plyworks_workers.tasks.job_analyst import job_analyst
from plyworks_workers.tasks.searches import TRIAL, Answer, Search

_REPORT_SECONDS = 0.5
_DRAWN = Finding(0, (), 0, "draw", 0, 0, True)


class OutsideTask(TypedDict):
    type: Literal["outside_searches"]
    variant: Variant
    lines: int
    budget: int | None  # A search that needs more nodes is handed back, to be split.
    slice: float  # After so many seconds no further search starts, so that other jobs get a turn.
    searches: list[dict[str, Any]]  # Each a `Search`.
    among: NotRequired[list[str]]  # The root moves that are this task's part of one search.


class OutsideResult(TypedDict):
    nodes: int
    answers: NotRequired[list[Answer]]  # For the first so many searches.
    analyst: NotRequired[dict[str, Any] | None]
    failure: NotRequired[str]  # Why the engine cannot go on. This ends the job.


def run(task: OutsideTask, context: TaskContext) -> OutsideResult:
    game, answers = open_game(Variant(*task["variant"])), []
    try:
        with job_analyst(context) as analyst, _Reporter(context, analyst).running() as reporter:
            deadline = time.monotonic() + task["slice"]
            for search in (Search(**stored) for stored in task["searches"]):
                position = game.parse_position(search.position)
                reporter.begin(search, position)
                answers.append(_resume(task, search, position, analyst))
                reporter.nodes += answers[-1].finding.nodes
                if time.monotonic() > deadline:
                    break
            return {"nodes": reporter.nodes, "answers": answers, "analyst": analyst.about()}
    except PlayerError as error:
        return {"nodes": 0, "failure": str(error)}


def _resume(task: OutsideTask, search: Search, position: Position, analyst: Analyst) -> Answer:
    if search.known is None:
        return _search(task, search, position, analyst)
    known = Finding.load(search.known)
    if known.finished:
        return Answer(search.number, known._replace(nodes=0), 0.0, outran=False)
    answer = _search(task, search, position, analyst)
    further = known.or_further(answer.finding)
    return answer._replace(finding=further._replace(nodes=answer.finding.nodes))


def _search(task: OutsideTask, search: Search, position: Position, analyst: Analyst) -> Answer:
    started, limits = time.monotonic(), Limits(search.depth, search.nodes, search.seconds)
    history, outran = History(*search.history) if search.history else None, False
    if history and is_third_time(position, history.earlier_positions(position.game)):
        finding = _DRAWN
    elif position.seat != search.seat or position.outcome:
        finding = analyst.value(position, search.seat, limits, history)
    elif (trial := _trial_nodes(task["budget"], limits, position, analyst)) is None:
        finding = analyst.best_lines(position, limits, history, task["lines"], task.get("among"))
    else:
        finding = analyst.best_lines(position, limits._replace(nodes=trial), history, task["lines"])
        outran = _was_cut_short(finding, limits, trial, time.monotonic() - started)
        finding = finding._replace(finished=limits.depth is not None and not outran)
    return Answer(search.number, finding, time.monotonic() - started, outran)


def _trial_nodes(
    budget: int | None, limits: Limits, position: Position, analyst: Analyst
) -> int | None:
    """The nodes after which a search is to be split, or None if it is to run whole."""
    if budget is None or (limits.nodes is not None and limits.nodes <= budget):
        return None
    if len(position.legal_moves()) == 1 or not analyst.can_keep_to_moves(position):
        return None
    # Only a search to a depth may well fit the budget. Another is just given a first answer.
    return budget if limits.depth is not None else max(budget // TRIAL, 100)


def _was_cut_short(finding: Finding, limits: Limits, trial: int, seconds: float) -> bool:
    """Not every engine counts its nodes after its last whole depth, so the depth counts too."""
    if limits.seconds is not None:
        return 2 * seconds < limits.seconds
    if limits.depth is None or finding.nodes >= trial:
        return True
    return finding.depth < limits.depth and claimed_moves(finding.score) is None


class _Reporter:
    """Tells the planner of a search that takes long, which it can then show and recall."""

    def __init__(self, context: TaskContext, analyst: Analyst) -> None:
        self.nodes = 0  # Of the searches that have ended.
        self._report = context.report  # This task's, however late the thread gets to it.
        self._analyst = analyst
        self._running: tuple[int, bool] | None = None  # Its number, and if it is for the mover.
        self._is_over = threading.Event()

    def begin(self, search: Search, position: Position) -> None:
        self._running = search.number, position.seat == search.seat

    @contextmanager
    def running(self) -> Iterator["_Reporter"]:
        threading.Thread(target=self._keep_reporting, daemon=True).start()
        try:
            yield self
        finally:
            self._is_over.set()

    def _keep_reporting(self) -> None:
        started, last = time.monotonic(), None
        while not self._is_over.wait(_REPORT_SECONDS):
            running, finding = self._running, self._analyst.so_far()
            if running and running is last and running is self._running:
                number, is_for_the_mover = running
                report = {
                    "nodes": self.nodes + (finding.nodes if finding else 0),
                    "seconds": time.monotonic() - started,
                    "search": number,
                    "finding": finding if is_for_the_mover else None,
                }
                self._report(report, False)
            last = running
