"""One alpha-beta question, answered by many workers.

A node's first move is searched alone, and then its other moves in parallel with the bound known.
A move that outruns a task's budget becomes a node of its own, and in a scored search so do the
unfinished nodes below it. A cut-off drops the node's whole subtree, and with it every task there.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyworks_engine.game import Position
from plyworks_engine.questions import Frame, Probe, Question
from plyworks_engine.scores import INFINITY, PROVED, final_score, one_ply_earlier, one_ply_later

# A tree is stored whole after each result. Past this size, tasks grow instead of the tree.
MAX_NODES = 400
# The share of its budget that a task's moves should be expected to take.
_LEAST_FILL = 0.3


class Assignment(NamedTuple):
    position: str
    question: Question
    moves: list[str] | None
    tried: int
    nodes: int


class Budget(NamedTuple):
    nodes: int  # For one task.
    width: int  # How many workers the tree may keep busy.
    whole_depth: int  # A scored search deeper than this is known not to fit in a task.


@dataclass(eq=False)
class Node:
    position: Position
    question: Question  # As it was asked. The window narrows in `window`.
    move: str = ""  # The one that leads here from the parent.
    hint: Sequence[str] = ()  # The line that the previous iteration preferred.
    best: int | None = None
    pv: Sequence[str] = ()
    waiting: list[str] | None = None  # None until a worker has put the moves in order.
    reserve: Sequence[str] = ()  # Moves that are needed only if all the others lose.
    tried: int = 0
    running: dict[str, list[str] | None] = field(default_factory=dict)  # Moves, by task ID.
    children: list[Node] = field(default_factory=list)
    effort: int = 0  # Nodes spent here and below.
    pace: float = math.inf  # Nodes that each of the latest finished moves took.
    stretch: int = 1  # Multiplies the budget of a node that cannot be split any further.

    @property
    def maximises(self) -> bool:
        return self.position.seat == self.question.seat

    @property
    def window(self) -> tuple[int, int]:
        alpha, beta = self.question.alpha, self.question.beta
        if self.best is None:
            return alpha, beta
        return (max(alpha, self.best), beta) if self.maximises else (alpha, min(beta, self.best))

    @property
    def is_answered(self) -> bool:
        alpha, beta = self.window
        return alpha >= beta or self._is_exhausted

    @property
    def _is_exhausted(self) -> bool:
        return self.waiting == [] and not self.running and not self.children

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    # Handing out work.

    def assign(self, task_id: str, budget: Budget) -> Assignment | None:
        if self.question.mode == "prove":
            return self._assign_most_promising(task_id, budget)
        if self._eldest_is_too_deep(budget):
            assert self.waiting is not None
            self._open_child(self.waiting.pop(0))
        for child in self.children:
            if assignment := child.assign(task_id, budget):
                return assignment
        # Starting the other moves sooner, on idle workers, measured no faster.
        eldest_is_out = self.best is None and (self.running or self.children)
        return None if eldest_is_out else self._assign_here(task_id, budget)

    def _assign_most_promising(self, task_id: str, budget: Budget) -> Assignment | None:
        # In a proof no move need be waited for, and one may never end. So all get a turn: the
        # waiting moves first, then each child in inverse proportion to its effort and rank.
        if assignment := self._assign_here(task_id, budget):
            return assignment
        by_claim = sorted(enumerate(self.children, 1), key=lambda it: it[0] * it[1].effort)
        for _, child in by_claim:
            if assignment := child.assign(task_id, budget):
                return assignment
        return None

    def _assign_here(self, task_id: str, budget: Budget) -> Assignment | None:
        moves, nodes = None, budget.nodes * self.stretch
        if self.waiting is None:
            if self.running:
                return None
            if self.hint:
                nodes = 1  # Only the order is wanted, and the hint goes first.
            elif budget.width > 1:
                nodes = max(nodes // 4, 1)  # Others are idle until this task is back.
        elif self.waiting:
            count = math.ceil(len(self.waiting) / (2 * budget.width - 1))
            # Late moves often take only a few nodes, and a task costs more than that.
            count = max(count, int(budget.nodes * _LEAST_FILL / self.pace))
            if self.tried == 0 and self.question.mode != "prove":
                count = 1 if budget.width > 1 else count
            moves, self.waiting = self.waiting[:count], self.waiting[count:]
        else:
            return None
        alpha, beta = self.window
        question = self.question._replace(alpha=alpha, beta=beta)
        assignment = Assignment(self.position.text, question, moves, self.tried, nodes)
        self.running[task_id] = moves
        self.tried += len(moves or ())
        return assignment

    def _eldest_is_too_deep(self, budget: Budget) -> bool:
        untouched = self.best is None and not self.running and not self.children
        if not (untouched and self.hint and self.waiting and self.waiting[0] == self.hint[0]):
            return False
        return self.question.depth - 1 > max(budget.whole_depth, 0) and self._can_open(self.hint[0])

    # Taking in results.

    def absorb(self, task_id: str, probe: Probe, may_grow: bool) -> bool:
        """Returns whether the task was in this subtree."""
        if task_id in self.running:
            self._absorb_here(self.running.pop(task_id), probe, may_grow)
        else:
            child = next((it for it in self.children if it.absorb(task_id, probe, may_grow)), None)
            if child is None:
                return False
            if child.is_answered:
                self._absorb_child(child)
        self.effort += probe.nodes
        self._call_up_reserve()
        return True

    def _call_up_reserve(self) -> None:
        if self.reserve and self._is_exhausted:
            if self.best is None or (self.best < -PROVED if self.maximises else self.best > PROVED):
                self.waiting = list(self.reserve)
            self.reserve = ()

    def _absorb_here(self, moves: list[str] | None, probe: Probe, may_grow: bool) -> None:
        remaining = list(probe.remaining)
        if probe.value is not None:
            self._improve(probe.value, probe.pv)
        if moves is not None:
            given = len(moves)
            self.tried -= len(remaining)
        elif self.question.mode == "score":
            given = probe.finished + len(remaining)
            self.tried, self.reserve = probe.finished, probe.reserve
        else:
            given = len(self.position.legal_moves())
            self.tried = given - len(remaining)
        self.waiting = remaining + (self.waiting or [])
        path = [Frame(*frame) for frame in probe.path]
        self._note_pace(probe.finished, probe.nodes, path)

        if moves is None and self.hint:
            if self.hint[0] in self.reserve:
                self.waiting.append(self.hint[0])
            self.waiting.sort(key=lambda move: move != self.hint[0])
        elif path and may_grow:
            self._resume(path)
        elif remaining and (len(remaining) == given or self.question.mode == "prove"):
            if may_grow and self._can_open(remaining[0]):
                self._open_child(self.waiting.pop(0))
                self.children[-1].effort = probe.nodes
            else:
                self.stretch *= 2

    def _note_pace(self, moves: int, nodes: int, unfinished: Sequence[Frame]) -> None:
        if moves:
            self.pace = max((nodes - (unfinished[0].nodes if unfinished else 0)) / moves, 1)

    def _resume(self, path: Sequence[Frame]) -> None:
        """Makes a node of each frame, so that none of the task's work is done again."""
        frame, question = path[0], Question(*path[0].question)
        self.waiting = [move for move in self.waiting or () if move != frame.move]
        self.reserve = [move for move in self.reserve if move != frame.move]
        child = Node(self.position.after(frame.move), question, frame.move)
        child.best, child.pv, child.tried = frame.value, frame.pv, frame.finished
        child.waiting, child.reserve = list(frame.remaining), frame.reserve
        child._note_pace(frame.finished, frame.nodes, path[1:])
        self._adopt(child)
        if path[1:]:
            child._resume(path[1:])
        elif not child.waiting:  # It was busy with a move of its reserve.
            child.waiting, child.reserve = list(child.reserve), ()
        if child.is_answered:
            self._absorb_child(child)
            self._call_up_reserve()

    def _absorb_child(self, child: Node) -> None:
        assert child.best is not None
        self.children.remove(child)
        value, asked = one_ply_earlier(child.best), child.question
        alpha, beta = self.window
        # A null window that the move beat gives only a bound. Unless that is a cut-off, ask again.
        if self.maximises:
            only_a_bound = child.best >= asked.beta and value < beta
        else:
            only_a_bound = child.best <= asked.alpha and value > alpha
        improves = value > alpha if self.maximises else value < beta
        was_reduced = asked.depth < self.question.depth - 1
        if only_a_bound or (was_reduced and improves):
            again = self._child(child.move, null_window=was_reduced or not improves, hint=child.pv)
            self.children.insert(0, again)
        else:
            self._improve(value, (child.move, *child.pv))

    def _improve(self, value: int, pv: Sequence[str]) -> None:
        if self.best is None or (value > self.best if self.maximises else value < self.best):
            self.best, self.pv = value, pv

    def _can_open(self, move: str) -> bool:
        if self.question.mode == "score" and self.question.depth <= 1:
            return False
        return final_score(self.position.after(move), self.question.seat) is None

    def _open_child(self, move: str) -> None:
        hint = self.hint[1:] if self.hint and self.hint[0] == move else ()
        self._adopt(self._child(move, null_window=self.tried > 0, hint=hint))

    def _adopt(self, child: Node) -> None:
        self.children.append(child)
        self.tried += 1

    def _child(self, move: str, null_window: bool, hint: Sequence[str]) -> Node:
        alpha, beta = self.window
        if null_window:
            alpha, beta = (alpha, alpha + 1) if self.maximises else (beta - 1, beta)
        question = self.question._replace(
            depth=self.question.depth - 1,
            alpha=max(one_ply_later(alpha), -INFINITY),
            beta=min(one_ply_later(beta), INFINITY),
            inner=True,
        )
        hint = hint if self.question.mode == "score" else ()
        return Node(self.position.after(move), question, move, hint)

    # Storing.

    def dump(self) -> dict[str, Any]:
        stored = vars(self) | {"children": [child.dump() for child in self.children]}
        del stored["position"]
        return stored

    @classmethod
    def load(cls, position: Position, stored: dict[str, Any]) -> Node:
        children = [cls.load(position.after(it["move"]), it) for it in stored["children"]]
        rebuilt: dict[str, Any] = {"question": Question(*stored["question"]), "children": children}
        return cls(position, **stored | rebuilt)
