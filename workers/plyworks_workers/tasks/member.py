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
from plyworks_engine.values.findings import Finding, Report
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.teams import Question, Team
from plyworks_workers.teams.membership import answer, joining

_REPORT_SECONDS = 0.25
_REPORTS_A_SECOND = 200  # From a whole team.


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
    with ExitStack() as stack:
        membership = None
        if position.game.has_kernel_for(question.mode):
            try:
                membership = stack.enter_context(joining(context.store, team, position))
            except InputError as error:
                return {"nodes": 0, "refusal": str(error)}
            stack.enter_context(engine.joined(membership.hub))
        engine.clear()
        with _reporting(context, engine if membership else None, team) as report:
            finding = answer(engine, position, question, report)
        context.spent_nodes = finding.nodes
        # Only one member's result is taken, so each first tells the job what it has spent.
        context.report({"nodes": finding.nodes, "seconds": 0, "finding": None}, False)
        context.raise_if_stopped()
        if membership and task["keeps_table"]:
            membership.save_final_table()
    return {"nodes": finding.nodes, "finding": finding}


@contextmanager
def _reporting(context: TaskContext, engine: Engine | None, team: Team) -> Iterator[Report]:
    """Only a compiled search's `engine` has a running count. Another's grows by whole depths."""
    latest: list[Finding] = []
    over, started = threading.Event(), time.monotonic()

    def note(finding: Finding) -> None:
        latest[:] = [finding]

    def keep_reporting() -> None:
        while not over.wait(max(_REPORT_SECONDS, team.size / _REPORTS_A_SECOND)):
            nodes = engine.nodes if engine else sum(it.nodes for it in latest)
            spent = {"nodes": nodes, "seconds": time.monotonic() - started}
            report(spent | {"finding": latest[0] if latest else None}, False)

    report = context.report  # This task's, however late the thread gets to it.
    threading.Thread(target=keep_reporting, daemon=True).start()
    try:
        yield note
    finally:
        over.set()
