"""The tree of a Monte Carlo search: UCT, which backs up proved results (MCTS-Solver).

Points and values are the searched seat's, and the other seats play against it. A node keeps no
position, so that the tree's size does not depend on the game.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from math import log, sqrt
from random import Random

from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.api.game import Position
from plyworks_engine.api.repetition import Drawn, ending
from plyworks_engine.values.scores import one_ply_earlier

MOST_MOVES = 1_000_000  # In one tree, tried or not: at most about 250 MB.

_EXPLORATION = 0.5  # For points from 0 to 1.
_HISTORY_VISITS = 4  # What a move has scored elsewhere in the tree counts as so many visits.


class Node:
    """The position after `move`. It is open until it has a `value`."""

    __slots__ = (
        "best",
        "children",
        "is_sure",
        "move",
        "points",
        "record",
        "untried",
        "value",
        "visits",
    )

    def __init__(self, move: str, record: list[float]) -> None:
        self.move = move
        self.record = record  # The points and visits of this seat's move in the whole tree.
        self.visits = 0
        self.points = 0.0
        self.value: int | None = None  # A win or a loss may be shorter than this says.
        self.is_sure = True  # False if a 0 rests on a circle or a fault, and so is no proof.
        self.best: Node | None = None  # Of the closed children. The others are dropped.
        self.children: list[Node] | None = None  # The open ones.
        self.untried: list[str] | None = None  # The most promising last.

    def line(self) -> list[str]:
        """Its proof's longest line, or else the most visited one."""
        line, node = [], self
        while True:
            line.append(node.move)
            following = max(node.children or (), key=lambda it: it.visits, default=None)
            if following is None or following.visits < 2:
                following = node.best if node.value is not None else None
            if following is None:
                return line
            node = following

    def close(self, value: int, is_sure: bool = True) -> None:
        self.value, self.is_sure, self.children, self.untried = value, is_sure, None, None


class PlayoutTree:
    def __init__(self, position: Position, moves: Sequence[str], seat: int, drawn: Drawn) -> None:
        self._position, self._seat, self._drawn = position, seat, drawn
        self._random = Random(position.text)
        self._repeats = position.game.repeats
        self._records: dict[tuple[int, str], list[float]] = {}
        self._size = 0
        self.visits, self.points = 0, 0.0
        # The root keeps all its children and never closes, since each of its moves may be a line.
        self.moves = [self._node(position.seat, it) for it in self._shuffled(moves)]
        self.open = list(self.moves)

    def close(self, node: Node, value: int) -> None:
        """Takes one of the root's moves as proved, with that value for the position after it."""
        if node.value is None:
            self.open.remove(node)
        node.close(value)
        node.best = None

    def simulate(self) -> bool:
        """Goes down to a leaf, and plays it out. Returns whether a move of the root has closed."""
        position, seat = self._position, self._seat
        path: list[tuple[Node, bool]] = []  # Each node, and whether the seat is to move there.
        keys: set[Hashable] = set()
        node = self._choose(self.open, self.visits, position.seat == seat)
        while True:
            position = position.after(node.move)
            is_own = position.seat == seat
            path.append((node, is_own))
            if not node.visits or not self._can_grow(node, position):
                points = self._value_leaf(node, position, keys)
                break
            if self._repeats:
                keys.add(position.repetition_key)
            children = node.children
            assert children is not None
            if node.untried:
                children.append(node := self._node(position.seat, node.untried.pop()))
            else:
                node = self._choose(children, node.visits, is_own)

        child = None
        for node, is_own in reversed(path):
            if child and child.value is not None:
                _take_result(node, child, is_own)
            if node.value is not None:
                points = _points(node.value)
            elif child and _has_draw(node) and (child.points / child.visits < 0.5) == is_own:
                points = 0.5  # The mover would take its draw sooner than this move.
            node.visits += 1
            node.points += points
            node.record[0] += points
            node.record[1] += 1
            child = node
        self.visits += 1
        self.points += points
        if node.value is not None:
            self.open.remove(node)
        return node.value is not None

    def _choose(self, nodes: list[Node], visits: int, is_own: bool) -> Node:
        if not nodes[-1].visits:  # Only the root has such children, and they come last.
            return next(it for it in nodes if not it.visits)
        sign, weight = 1 if is_own else -1, _EXPLORATION * sqrt(log(visits))
        bounds = [
            sign
            * (it.points + _HISTORY_VISITS * it.record[0] / it.record[1])
            / (it.visits + _HISTORY_VISITS)
            + weight / sqrt(it.visits)
            for it in nodes
        ]
        return nodes[bounds.index(max(bounds))]

    def _can_grow(self, node: Node, position: Position) -> bool:
        """Lists the node's moves at its second visit, while there is room."""
        if node.children is None and self._size < MOST_MOVES:
            mover, records = position.seat, self._records
            sign, usual = 1 if mover == self._seat else -1, self.points / self.visits

            def promise(move: str) -> float:
                points, visits = records.get((mover, move)) or (0, 0)
                return sign * (points + usual) / (visits + 1)

            node.children = []
            node.untried = sorted(self._shuffled(position.legal_moves()), key=promise)
            self._size += len(node.untried)
        return node.children is not None

    def _value_leaf(self, node: Node, position: Position, keys: set[Hashable]) -> float:
        if (final := ending(position, self._seat, self._drawn)) is not None:
            node.close(final, is_sure=not is_broken_off(position))
        elif keys and position.repetition_key in keys:
            node.close(0, is_sure=False)  # No shortest win comes this way.
        elif (outcome := position.playout(self._random)) and self._seat not in outcome.drawn_seats:
            return float(outcome.winner == self._seat)
        return 0.5

    def _node(self, mover: int, move: str) -> Node:
        return Node(move, self._records.setdefault((mover, move), [0.0, 0]))

    def _shuffled(self, moves: Sequence[str]) -> list[str]:
        return sorted(moves, key=lambda _: self._random.random())


def _take_result(node: Node, child: Node, is_own: bool) -> None:
    """Closes the node if its mover wins by the child, or if that was its last open move."""
    assert node.children is not None and child.value is not None
    sign = 1 if is_own else -1
    node.children.remove(child)
    node.is_sure &= child.is_sure
    if node.best is None or sign * child.value > sign * (node.best.value or 0):
        node.best = child
    value = node.best.value or 0
    if sign * value > 0 or not (node.children or node.untried):
        node.close(one_ply_earlier(value), node.is_sure or value != 0)


def _has_draw(node: Node) -> bool:
    return node.best is not None and node.best.value == 0


def _points(value: int) -> float:
    return 1.0 if value > 0 else 0.0 if value < 0 else 0.5
