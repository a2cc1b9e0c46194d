"""Can a team force its result? Endless play counts as a no.

A position is won only through positions that were won before it, so no win rests on a circle. When
no work is left, the defenders have in every other position a way to stay among those others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from plyworks_engine.api.game import Position
from plyworks_engine.plain.budget import Budget
from plyworks_engine.scores import final_score


@dataclass(eq=False, slots=True)
class _Node:
    attacking: bool
    is_won: bool = False
    move: str = ""  # The attacker's winning move, or the one that the defender now relies on.
    untried: list[tuple[str, Position]] = field(default_factory=list)  # The best last.
    waiting: list[tuple["_Node", str]] = field(default_factory=list)  # Parents, with their moves.


class Proof:
    def __init__(
        self, root: Position, moves: Sequence[str], seat: int, target: int, budget: Budget
    ) -> None:
        """The attacker is whoever wants `target` for the seat: WIN or -WIN."""
        self._position, self._seat, self._target, self._budget = root, seat, target, budget
        self._nodes: dict[str, _Node] = {}
        self._work: list[_Node] = []
        # The root is not among the nodes, since it has all its moves again when play returns to it.
        self._root = self._expand(root, moves)

    @property
    def size(self) -> int:
        return len(self._nodes)

    @property
    def succeeds(self) -> bool | None:
        return True if self._root.is_won else None if self._work else False

    def line(self) -> list[str]:
        """Begins with a move that keeps the result, if the result is the mover's wish."""
        line, position = [self._root.move], self._position.after(self._root.move)
        while self._root.is_won and (node := self._nodes.get(position.text)):
            line.append(node.move)
            position = position.after(node.move)
        return line

    def step(self) -> None:
        """Tries one more move of the latest position that needs it."""
        node = self._work.pop()
        if node.is_won:
            return
        move, position = node.untried.pop()
        if not node.attacking:
            node.move = move
        elif node.untried:
            self._work.append(node)
        if (child := self._nodes.get(text := position.text)) is None:
            child = self._nodes[text] = self._expand(position, position.legal_moves())
        child.waiting.append((node, move))
        if child.is_won:
            self._spread(child)

    def _expand(self, position: Position, moves: Sequence[str]) -> _Node:
        node = _Node((position.seat == self._seat) == (self._target > 0), move=moves[0])
        untried = []
        for move in moves:
            self._budget.count_node()
            child = position.after(move)
            if (final := final_score(child, self._seat)) is None:
                untried.append((move, child))
            elif (final == self._target) == node.attacking:
                node.is_won, node.move = node.attacking, move
                return node
        sign = -1 if position.seat == self._seat else 1
        node.untried = sorted(untried, key=lambda it: sign * it[1].estimate(self._seat))[::-1]
        if untried:
            self._work.append(node)
        else:
            node.is_won = not node.attacking
        return node

    def _spread(self, first: _Node) -> None:
        won = [first]
        while won:
            node = won.pop()
            for parent, move in node.waiting:
                if parent.is_won:
                    continue
                if parent.attacking or not parent.untried:
                    parent.is_won, parent.move, parent.untried = True, move, []
                    won.append(parent)
                else:
                    self._work.append(parent)
            node.waiting = []
