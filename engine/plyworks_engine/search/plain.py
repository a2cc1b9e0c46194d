"""The searches in plain Python, for a game that has a referee but no kernel. They allow for
repeated positions.

The depth ends every line. An estimate may depend on the path, but no win or loss does.

A position is won only through positions that were won before it, so no win rests on a circle. When
no work is left, the defenders have in every other position a way to stay among those others.
"""

import math
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.api.game import LONGEST_GAME, Position
from plyworks_engine.api.repetition import NONE_DRAWN, Drawn, ending
from plyworks_engine.values.findings import MAX_DEPTH, Finding, Limits, Mode
from plyworks_engine.values.scores import (
    INFINITY,
    PROVED,
    WIN,
    Verdict,
    one_ply_earlier,
    one_ply_later,
)

_MOST_POSITIONS = 500_000  # In one table or proof: some hundreds of megabytes.
_DEEPEST = 300  # Plies of an exact search. Each takes two of Python's 1,000 frames.
_PROOF_SHARE = 2  # Nodes for each of the exact search's.
_SCORES: dict[Verdict | None, int] = {"win": PROVED, "loss": -PROVED, "draw": 0, None: 0}


class Halted(Exception):
    """The budget is spent."""


class Budget:
    def __init__(self, limits: Limits, is_stopped: Callable[[], bool]) -> None:
        self.nodes = 0
        self._most = math.inf if limits.nodes is None else limits.nodes
        self._deadline = math.inf if limits.seconds is None else time.monotonic() + limits.seconds
        self._is_stopped = is_stopped

    def count(self, nodes: int = 1) -> None:
        nodes += self.nodes
        if nodes > self._most or self._is_stopped() or time.monotonic() >= self._deadline:
            raise Halted
        self.nodes = nodes

    def rest(self) -> Limits:
        """What is left, and never quite nothing."""
        nodes, seconds = self._most - self.nodes, self._deadline - time.monotonic()
        return Limits(
            nodes=None if nodes == math.inf else max(int(nodes), 1),
            seconds=None if seconds == math.inf else max(seconds, 1e-6),
        )


class _Entry(NamedTuple):
    lower: int
    upper: int
    move: str


class AlphaBeta:
    def __init__(self, seat: int, budget: Budget, drawn: Drawn) -> None:
        self.seat, self.budget, self.drawn = seat, budget, drawn
        self._table: dict[str, _Entry] = {}  # The latest, whatever its depth.
        # A position that repeats comes at many depths, which must not push each other out.
        self._by_depth: dict[tuple[str, int], _Entry] = {}
        self._history: dict[tuple[int, str], int] = {}

    def best(
        self, position: Position, moves: Sequence[str], depth: int, alpha: int, beta: int
    ) -> tuple[int, str]:
        """The fail-soft value of these moves, tried in order, and the one that has it."""
        sign = 1 if position.seat == self.seat else -1
        best, chosen = -sign * INFINITY, moves[0]
        for move in moves:
            window = one_ply_later(alpha), one_ply_later(beta)
            value = one_ply_earlier(self._value(position.after(move), depth - 1, *window))
            if sign * value > sign * best:
                best, chosen = value, move
                alpha, beta = (max(alpha, best), beta) if sign > 0 else (alpha, min(beta, best))
            if alpha >= beta:
                key = position.seat, move
                self._history[key] = self._history.get(key, 0) + depth * depth
                break
        return best, chosen

    def estimate(self, position: Position) -> int:
        return max(1 - PROVED, min(round(position.estimate(self.seat)), PROVED - 1))

    def likely_line(self, position: Position, move: str, plies: int) -> list[str]:
        line = [move]
        while len(line) < plies:
            position = position.after(line[-1])
            if (entry := self._table.get(position.text)) is None:
                break
            line.append(entry.move)
        return line

    def exact_line(self, position: Position, move: str, score: int) -> list[str]:
        """The line of a win or loss whose distance is exact, and that `move` begins."""
        line = [move]
        for left in range(WIN - abs(score) - 1, 0, -1):
            position, score = position.after(line[-1]), one_ply_later(score)
            window = (score - 1, score) if position.seat == self.seat else (score, score + 1)
            line.append(self.best(position, self._ordered(position), left, *window)[1])
        return line

    def _value(self, position: Position, depth: int, alpha: int, beta: int) -> int:
        self.budget.count()
        if (final := ending(position, self.seat, self.drawn)) is not None:
            return final
        if depth == 0:
            return self.estimate(position)
        text, lower, upper = position.text, 1 - WIN, WIN - 1
        if entry := self._by_depth.get((text, depth)):
            lower, upper = entry.lower, entry.upper
        elif entry := self._table.get(text):
            # A win or a loss holds at every depth that reaches it.
            lower = entry.lower if entry.lower >= WIN - depth else lower
            upper = entry.upper if entry.upper <= depth - WIN else upper
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper

        value, move = self.best(position, self._ordered(position), depth, alpha, beta)
        if len(self._by_depth) >= _MOST_POSITIONS:
            self._table.clear()
            self._by_depth.clear()
        lower, upper = value if value > alpha else lower, value if value < beta else upper
        self._table[text] = self._by_depth[text, depth] = _Entry(lower, upper, move)
        return value

    def _ordered(self, position: Position) -> list[str]:
        entry, seat, history = self._table.get(position.text), position.seat, self._history
        hint = entry and entry.move
        return sorted(
            position.legal_moves(), key=lambda move: (move != hint, -history.get((seat, move), 0))
        )


class _SeeingCircles(AlphaBeta):
    """Estimates a line that returns to one of its positions as a draw, since it can do so again."""

    def __init__(self, seat: int, budget: Budget, drawn: Drawn) -> None:
        super().__init__(seat, budget, drawn)
        self._path: set[Hashable] = set()

    def _value(self, position: Position, depth: int, alpha: int, beta: int) -> int:
        if (key := position.repetition_key) not in self._path:
            self._path.add(key)
            value = super()._value(position, depth, alpha, beta)
            self._path.remove(key)
            return value
        # It still looks for a win or a loss, or the table would hide that from other paths.
        alpha = alpha if abs(alpha) > PROVED else -PROVED
        value = super()._value(position, depth, alpha, beta if abs(beta) > PROVED else PROVED)
        return value if abs(value) > PROVED else 0


@dataclass(eq=False, slots=True)
class _Node:
    attacking: bool
    is_won: bool = False
    move: str = ""  # The attacker's winning move, or the one that the defender now relies on.
    untried: list[tuple[str, Position]] = field(default_factory=list)  # The best last.
    waiting: list[tuple["_Node", str]] = field(default_factory=list)  # Parents, with their moves.


class Proof:
    def __init__(
        self,
        root: Position,
        moves: Sequence[str],
        seat: int,
        target: int,
        budget: Budget,
        drawn: Drawn,
    ) -> None:
        """The attacker is whoever wants `target` for the seat: WIN or -WIN."""
        self._position, self._seat, self._target, self._budget = root, seat, target, budget
        self._drawn = drawn
        self.has_met_fault = False  # Then its failure shows nothing.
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
            self._budget.count()
            child = position.after(move)
            if (final := ending(child, self._seat, self._drawn)) is None:
                untried.append((move, child))
                continue
            self.has_met_fault |= is_broken_off(child)
            if (final == self._target) == node.attacking:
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


def analyse(
    position: Position,
    mode: Mode,
    limits: Limits,
    seat: int,
    moves: Sequence[str] | None = None,
    is_stopped: Callable[[], bool] = lambda: False,
    on_depth: Callable[[Finding], object] | None = None,
    known: Finding | None = None,
    drawn: Drawn = NONE_DRAWN,
) -> Finding:
    """Searches a position in which the seat still has something to play for.

    `moves` are legal root moves to keep to. It keeps nothing, so it always repeats exactly.
    A scored search goes on from the depth of `known`, which is an earlier finding of the same one.
    """
    sees_circles = mode == "score" and position.game.repeats and position.has_estimate
    tree = (_SeeingCircles if sees_circles else AlphaBeta)(seat, Budget(limits, is_stopped), drawn)
    search = Search(position, moves, tree, on_depth)
    with suppress(Halted):
        if mode == "score":
            search.score(last_depth(limits), known)
        else:
            search.settle(with_distance=mode == "solve")
    found = search.finding()
    return found._replace(depth=len(found.pv)) if mode == "prove" else found


def last_depth(limits: Limits) -> int:
    return MAX_DEPTH if limits.depth is None else min(limits.depth, MAX_DEPTH)


def perft(position: Position, depth: int, is_stopped: Callable[[], bool]) -> int:
    """Meaningless if it was stopped."""
    moves = position.legal_moves()
    if depth == 1 or is_stopped():
        return len(moves)
    return sum(perft(position.after(move), depth - 1, is_stopped) for move in moves)


class Search:
    """Whenever it is halted, `finding` has what is known so far."""

    def __init__(
        self,
        position: Position,
        moves: Sequence[str] | None,
        tree: AlphaBeta,
        on_depth: Callable[[Finding], object] | None,
    ) -> None:
        self._position, self._tree, self._on_depth = position, tree, on_depth
        self._seat, self._budget = tree.seat, tree.budget
        self._moves = list(moves or position.legal_moves())  # The best first.
        self._sign = 1 if position.seat == self._seat else -1
        self._proofs: dict[int, Proof] = {}  # By target.
        self._found = Finding(0, (self._moves[0],), 0, None, None, 0, False)

    def finding(self) -> Finding:
        return self._found._replace(nodes=self._budget.nodes)

    def score(self, last: int, known: Finding | None) -> None:
        tree, position = self._tree, self._position
        self._note(score=tree.estimate(position), finished=last == 0)
        if known and 0 < known.depth < last and not known.proved:
            self._prefer(known.pv[0])
            self._note(score=known.score, pv=known.pv, depth=known.depth)
        for depth in range(self._found.depth + 1, last + 1):
            score, move = tree.best(position, self._moves, depth, -INFINITY, INFINITY)
            self._prefer(move)
            pv = tuple(tree.likely_line(position, move, depth))
            self._note(score=score, pv=pv, depth=depth, finished=depth == last)
            if abs(score) > PROVED:
                self._note_verdict("win" if score > 0 else "loss", pv, finished=True)
                self._note_distance(move, score)
            self._report()
            if self._found.proved:
                return

    def settle(self, with_distance: bool) -> None:
        """Deepening finds the short wins and their lengths. Proofs find long ones, and draws."""
        proof_nodes = 0
        for depth in range(1, _DEEPEST + 1):
            for sign in (self._sign, -self._sign):
                if self._found.proved == ("loss" if sign > 0 else "win"):
                    continue
                score = sign * (WIN - depth)
                window = (score - 1, score) if sign > 0 else (score, score + 1)
                value, move = self._tree.best(self._position, self._moves, depth, *window)
                if sign * value >= WIN - depth:
                    # A loser's every move lasts this long at most, and the one preferred no less.
                    move = move if sign == self._sign else self._moves[0]
                    self._note_verdict("win" if sign > 0 else "loss", [move], not with_distance)
                    if with_distance:
                        self._note_distance(move, score)
                    return
                if sign != self._sign:
                    self._prefer(move)
                    self._note(pv=(move,))
            self._note(depth=depth)
            self._report()
            before = self._budget.nodes
            allowed = _PROOF_SHARE * (before - proof_nodes) - proof_nodes
            self._prove(before + allowed if depth < _DEEPEST else None, with_distance)
            proof_nodes += self._budget.nodes - before
            if self._found.finished:
                return

    def _prove(self, last_node: int | None, with_distance: bool) -> None:
        if self._found.proved:
            return
        for target in (self._sign * WIN, -self._sign * WIN):
            if target not in self._proofs:
                self._proofs[target] = Proof(
                    self._position, self._moves, self._seat, target, self._budget, self._tree.drawn
                )
            proof = self._proofs[target]
            while proof.succeeds is None:
                if proof.size > _MOST_POSITIONS or (last_node and self._budget.nodes > last_node):
                    return
                proof.step()
            if proof.succeeds:
                self._note_verdict("win" if target > 0 else "loss", proof.line(), not with_distance)
                return
        if any(it.has_met_fault for it in self._proofs.values()):
            self._note(score=0, pv=tuple(proof.line()), finished=True)
            return
        self._note_verdict("draw", proof.line(), finished=True)  # The mover defended in the last.
        self._note(depth=LONGEST_GAME - 1)

    def _note_verdict(self, verdict: Verdict, line: Sequence[str], finished: bool) -> None:
        self._note(score=_SCORES[verdict], proved=verdict, pv=tuple(line), finished=finished)

    def _note_distance(self, move: str, score: int) -> None:
        pv = tuple(self._tree.exact_line(self._position, move, score))
        self._note(score=score, pv=pv, depth=len(pv), plies=len(pv), finished=True)

    def _note(self, **known: object) -> None:
        self._found = self._found._replace(**known)  # type: ignore[arg-type]

    def _prefer(self, move: str) -> None:
        self._moves.remove(move)
        self._moves.insert(0, move)

    def _report(self) -> None:
        if self._on_depth:
            self._on_depth(self.finding())
