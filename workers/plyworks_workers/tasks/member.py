"""The task of one member of a team. It runs the whole search, until that ends or it is recalled."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, TypedDict

from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_engine.search.workspace import PlannerLink
from plyworks_engine.values.findings import Finding
from plyworks_engine.values.proof_trees import Survey
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.teams import Question, Team
from plyworks_workers.teams.membership import Membership, answer, joining

_REPORT_SECONDS = 0.25
_REPORTS_A_SECOND = 200  # From a whole team.
_URGENT_SHARE = 0.1  # Of the period: the least time between two reports.


class MemberTask(TypedDict):
    type: Literal["member"]
    variant: Variant
    team: dict[str, Any]  # A `Team`.
    question: dict[str, Any]  # A `Question`.
    keeps_table: bool  # Whether a later job may want to go on from this one.


def run(task: MemberTask, context: TaskContext) -> dict[str, Any]:
    """The result has `nodes`, and a `finding` or a `refusal`. So has each report."""
    team, question = Team(**task["team"]), Question(**task["question"])
    position = open_game(Variant(*task["variant"])).parse_position(question.position)
    engine = context.engine()
    engine.prepare(position, question.mode)
    reporter = _Reporter(context, engine, team)
    with ExitStack() as stack:
        membership = None
        if position.game.has_kernel_for(question.mode) and not question.history:
            link = PlannerLink(reporter.note_survey) if team.has_planner else None
            try:
                membership = stack.enter_context(joining(context.store, team, position, link))
            except InputError as error:
                return {"nodes": 0, "refusal": str(error)}
            context.saving = membership.upkeep
            stack.enter_context(engine.joined(membership.hub, link))
        engine.clear()
        with reporter.running(membership):
            finding = answer(engine, position, question, reporter.note_finding)
        context.spent_nodes = finding.nodes
        # Only one member's result is taken, so each first tells the job what it has spent.
        context.report({"nodes": finding.nodes, "seconds": 0, "finding": None}, False)
        context.raise_if_stopped()
        if membership and task["keeps_table"]:
            membership.save_final_table()
    return {"nodes": finding.nodes, "finding": finding}


class _Reporter:
    """Reports on a thread of its own. Each report replaces the last, so it repeats the latest."""

    def __init__(self, context: TaskContext, engine: Engine, team: Team) -> None:
        self._report = context.report  # This task's, however late the thread gets to it.
        self._engine = engine
        self._period = max(_REPORT_SECONDS, team.size / _REPORTS_A_SECOND)
        self._finding: Finding | None = None
        self._survey: Survey | None = None
        self._urgent = threading.Event()
        self._is_over = False

    def note_finding(self, finding: Finding) -> None:
        self._finding = finding

    def note_survey(self, survey: Survey, is_urgent: bool) -> None:
        self._survey = survey
        if is_urgent:
            self._urgent.set()

    @contextmanager
    def running(self, membership: Membership | None) -> Iterator[None]:
        threading.Thread(target=self._keep_reporting, args=(membership,), daemon=True).start()
        try:
            yield
        finally:
            self._is_over = True

    def _keep_reporting(self, membership: Membership | None) -> None:
        started = time.monotonic()
        while True:
            is_urgent = self._urgent.wait(self._period)
            self._urgent.clear()
            if self._is_over:
                return
            finding = self._finding
            # Only a compiled search has a running count. Another's grows by whole depths.
            nodes = self._engine.nodes if membership else finding.nodes if finding else 0
            report = {"nodes": nodes, "seconds": time.monotonic() - started, "finding": finding}
            proof = membership and self._survey and (self._survey, membership.can_save)
            self._report({**report, "proof": proof} if proof else report, is_urgent)
            time.sleep(self._period * _URGENT_SHARE)
