"""An engine that starts each proof alone, and calls in a team if the proof takes long."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from plyworks_engine.api.game import Position
from plyworks_engine.engine import Engine
from plyworks_engine.system.cores import usable_cores
from plyworks_engine.values.findings import Finding, Limits, Mode
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.teams import Question, Team, entries_to_save
from plyworks_workers.teams.membership import Membership, answer, joining

NODES_ALONE = 2_000_000
_NODES_BEFORE_ASKING_AGAIN = 100_000  # Once the table is shared, help is cheap to call.


class EscalatingEngine:
    """It asks for help by reporting a `question`, which the planner gives to idle workers."""

    def __init__(self, context: TaskContext, stack: ExitStack) -> None:
        self._context, self._stack = context, stack
        self._engine: Engine = context.engine()
        self._membership: Membership | None = None
        self._calls = 0
        self.helpers_nodes = 0  # Findings include them, but the helpers charge them to the job.

    def analyse(
        self, position: Position, mode: Mode, limits: Limits, *, seat: int, keep_tables: bool = True
    ) -> Finding:
        question = Question(position.text, seat, mode, *limits)
        return self._answer(position, question, keep_tables)

    def first_to_reach(
        self, position: Position, moves: Sequence[str], score: int, limits: Limits
    ) -> Finding:
        question = Question(
            position.text, position.seat, "solve", *limits, moves=moves, reach=score
        )
        return self._answer(position, question, keep_tables=True)

    def _answer(self, position: Position, question: Question, keep_tables: bool) -> Finding:
        engine, membership = self._engine, self._membership
        if not keep_tables:
            engine.clear()
        is_warm = membership is not None and keep_tables
        alone = _NODES_BEFORE_ASKING_AGAIN if is_warm else NODES_ALONE
        can_share = question.mode != "score" and position.game.has_kernel_for(question.mode)
        if question.nodes is None or not can_share:
            return answer(engine, position, question)
        with ExitStack() as trial:
            if membership and is_warm:
                trial.enter_context(engine.joined(membership.hub))
            first = answer(engine, position, question._replace(nodes=min(question.nodes, alone)))
        if first.finished or question.nodes <= alone or self._context.stopped.is_set():
            return first

        if membership is None:
            team = Team(self._context.task_name, usable_cores())
            membership = self._stack.enter_context(joining(self._context.store, team, position))
            self._membership = membership
        if not is_warm:
            membership.import_entries(engine.export_entries(position, entries_to_save(first.nodes)))
        question = question._replace(nodes=question.nodes - first.nodes)
        before = membership.hub.nodes
        with engine.joined(membership.hub), self._asking_for_help(question):
            found = answer(engine, position, question)
        others = max(membership.hub.nodes - before - found.nodes, 0)
        self.helpers_nodes += others
        return found._replace(nodes=first.nodes + found.nodes + others)

    @contextmanager
    def _asking_for_help(self, question: Question) -> Iterator[None]:
        self._calls += 1
        self._context.report({"call": self._calls, "question": question._asdict()}, True)
        try:
            yield
        finally:
            self._context.report({"call": self._calls, "question": None}, True)


@contextmanager
def escalating_engine(context: TaskContext) -> Iterator[EscalatingEngine]:
    with ExitStack() as stack:
        yield EscalatingEngine(context, stack)
