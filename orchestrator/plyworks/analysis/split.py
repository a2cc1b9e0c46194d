"""One search that outran its task: a strategy asks questions, and a tree of tasks answers each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from plyworks.analysis.strategies import STRATEGIES, Deepening, Narrowing, Proving, Strategy
from plyworks.analysis.tree import MAX_NODES, Budget, Node
from plyworks_engine.game import Game, Position
from plyworks_engine.questions import Finding, Limits, Mode, Probe
from plyworks_workers.analysis.searches import Answer, Search


class SplitSettings(NamedTuple):
    game: Game
    mode: Mode
    task_nodes: int

    def task_budget(self, width: int) -> int:
        """The more workers share a search, the longer the rest would idle until a task is back."""
        # A scored search loses no work when it is cut short, and so can be cut more finely.
        parts = min(4 * width, 32) if self.mode == "score" and width > 1 else min(width, 16)
        return max(self.task_nodes // parts, 100)

    def whole_task(
        self, searches: list[Search], seconds: float = 0, mode: Mode | None = None
    ) -> dict[str, Any]:
        return {
            "type": "searches",
            "mode": mode or self.mode,
            "budget": self.task_nodes,
            "slice": seconds,
            "searches": searches,
        }


@dataclass
class Spending:
    nodes: int
    seconds: float  # During which at least one task ran. Waiting in the queue is not counted.
    latest_commit: float

    def add(self, result: dict[str, Any]) -> None:
        self.nodes += result["nodes"]
        self.seconds += max(min(result["seconds"], result["time"] - self.latest_commit), 0)
        self.latest_commit = max(self.latest_commit, result["time"])


@dataclass
class Split:
    settings: SplitSettings
    search: Search
    strategy: Strategy
    spent: Spending
    whole_depth: int
    tree: Node | None = None
    rest_task: str | None = None  # The task that solves the rest of a known line.

    @classmethod
    def begin(cls, settings: SplitSettings, search: Search, answer: Answer, time: float) -> Split:
        finding = answer.finding
        strategy: Strategy = Proving(finding, search.seat)
        if settings.mode == "score":
            strategy = Deepening.begin(finding, search.seat, search.depth)
        elif settings.mode == "solve":
            strategy = Narrowing.begin(finding, search.seat)
        spent = Spending(finding.nodes, answer.seconds, time)
        return cls(settings, search, strategy, spent, finding.depth)

    @property
    def finding(self) -> Finding:
        return self.strategy.finding._replace(nodes=self.spent.nodes)

    @property
    def is_final(self) -> bool:
        return self.strategy.finding.finished or self.share_of_limit_used() >= 1

    def share_of_limit_used(self) -> float:
        if self._walks_a_line():
            return 0.0  # A solved value is never left without its line.
        if self.search.seconds is not None:
            return self.spent.seconds / self.search.seconds
        return 0.0 if self.search.nodes is None else self.spent.nodes / self.search.nodes

    def detail(self) -> str:
        finding = self.finding
        if self.settings.mode == "score":
            return f"depth {finding.depth}"
        if self.settings.mode == "prove":
            return f"{finding.nodes:,} nodes"
        if finding.proved:
            return f"a {finding.proved}, in more than {finding.depth} plies"
        return f"nothing is forced within {finding.depth} plies"

    def task_ids(self) -> set[str]:
        if self.tree is None:
            return {self.rest_task} if self.rest_task else set()
        return {task_id for node in self.tree.walk() for task_id in node.running}

    def open_task(self, task_id: str, width: int) -> dict[str, Any] | None:
        strategy = self.strategy
        if isinstance(strategy, Narrowing) and strategy.try_whole:
            if self.rest_task:
                return None
            self.rest_task = task_id
            rest = Search(
                self.search.number, self._position().text, strategy.seat, None, None, None
            )
            return self.settings.whole_task([rest], mode="solve")

        if self.tree is None:
            position = self._position()
            hint = strategy.finding.pv if isinstance(strategy, Deepening) else ()
            self.tree = Node(position, strategy.question(position), hint=hint)
        budget = Budget(self.settings.task_budget(width), width, self.whole_depth)
        assignment = self.tree.assign(task_id, budget)
        if assignment is None:
            return None
        position_text, question, moves, tried, nodes = assignment
        return {
            "type": "probe",
            "position": position_text,
            "question": question,
            "moves": moves,
            "tried": tried,
            "limits": self._limits(nodes, width),
        }

    def absorb(self, task_id: str, result: dict[str, Any]) -> None:
        self.spent.add(result)
        if self.tree is None:
            assert isinstance(self.strategy, Narrowing)
            self.rest_task = None
            self.strategy.learn_rest(Answer.load(result["answers"][0]).finding)
            return
        tree = self.tree
        may_grow = sum(1 for _ in tree.walk()) < MAX_NODES
        tree.absorb(task_id, Probe(*result["probe"]), may_grow)
        if tree.is_answered:
            assert tree.best is not None
            self.strategy, self.tree = self.strategy.learn(tree.position, tree.best, tree.pv), None

    def dump(self) -> dict[str, Any]:
        kind = next(name for name, it in STRATEGIES.items() if isinstance(self.strategy, it))
        return {
            "search": self.search,
            "strategy": (kind, vars(self.strategy)),
            "spent": vars(self.spent),
            "whole_depth": self.whole_depth,
            "tree": self.tree.dump() if self.tree else None,
            "rest_task": self.rest_task,
        }

    @classmethod
    def load(cls, settings: SplitSettings, stored: dict[str, Any]) -> Split:
        kind, fields = stored["strategy"]
        split = cls(
            settings,
            Search(*stored["search"]),
            STRATEGIES[kind](**fields),
            Spending(**stored["spent"]),
            stored["whole_depth"],
            rest_task=stored["rest_task"],
        )
        if stored["tree"]:
            split.tree = Node.load(split._position(), stored["tree"])
        return split

    def _position(self) -> Position:
        position = self.settings.game.parse_position(self.search.position)
        for move in self.strategy.line if isinstance(self.strategy, Narrowing) else ():
            position = position.after(move)
        return position

    def _walks_a_line(self) -> bool:
        return isinstance(self.strategy, Narrowing) and self.strategy.is_exact

    def _limits(self, nodes: int, width: int) -> Limits:
        search, spent = self.search, self.spent
        if self._walks_a_line():
            return Limits(nodes=nodes)
        if search.nodes is not None:
            nodes = min(nodes, max((search.nodes - spent.nodes) // width, 100))
        seconds = None if search.seconds is None else max(search.seconds - spent.seconds, 0.001)
        return Limits(nodes=nodes, seconds=seconds)
