"""The scored search of a game that has no estimate and no kernel.

Playouts choose the move. Beside them a full-width alpha-beta search deepens, which looks only for
wins and losses. It alone gives a finding its `depth` and its `plies`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from plyworks_engine.api.game import Position
from plyworks_engine.api.repetition import NONE_DRAWN, Drawn
from plyworks_engine.search.plain import AlphaBeta, Budget, Halted, last_depth
from plyworks_engine.search.playout_tree import Node, PlayoutTree
from plyworks_engine.values.findings import Finding, Limits, Report
from plyworks_engine.values.scores import INFINITY, PROVED, SCALE, WIN, Verdict, one_ply_later

PLAYOUT_NODES = 10  # So that a node takes about as long as in the other searches in Python.

_PLAYOUTS_AT_DEPTH_0, _PLAYOUTS_AT_DEPTH_1 = 20, 200  # They grow with the square of the depth.
_NODES_FOR_EACH_EXACT_ONE = 6
_PLAYOUTS_BETWEEN_REPORTS = 2_000


def uses_playouts(position: Position) -> bool:
    return not position.game.has_kernel_for("score") and not position.has_estimate


def analyse(
    position: Position,
    limits: Limits,
    seat: int,
    moves: Sequence[str] | None = None,
    is_stopped: Callable[[], bool] = lambda: False,
    report: Report | None = None,
    known: Finding | None = None,
    drawn: Drawn = NONE_DRAWN,
    lines: int = 1,
) -> Finding:
    """Searches a position in which the seat still has something to play for.

    It keeps nothing, so it always repeats exactly. `known` is an earlier finding of the same
    search, which stands until this one has got as far.
    """
    budget = Budget(limits, is_stopped)

    def furthest(found: Finding) -> Finding:
        if known is None or found.finished or found.nodes >= known.nodes:
            return found
        is_behind = (bool(found.proved), found.depth) <= (bool(known.proved), known.depth)
        return known._replace(nodes=found.nodes, finished=False) if is_behind else found

    def tell() -> None:
        if report:
            report(furthest(search.finding(finished=False)))

    tree = PlayoutTree(position, moves or position.legal_moves(), seat, drawn)
    search = _Search(position, tree, AlphaBeta(seat, budget, drawn), lines, tell)
    with suppress(Halted):
        search.run(limits)
        return search.finding(finished=True)
    return furthest(search.finding(finished=False))


def playouts_for(depth: int) -> int:
    return _PLAYOUTS_AT_DEPTH_1 * depth**2 or _PLAYOUTS_AT_DEPTH_0


class _Search:
    """Whenever it is halted, `finding` has what is known so far."""

    def __init__(
        self,
        position: Position,
        tree: PlayoutTree,
        exact: AlphaBeta,
        lines: int,
        tell: Callable[[], None],
    ) -> None:
        self._position, self._tree, self._exact, self._tell = position, tree, exact, tell
        self._lines = lines
        self._sign = 1 if position.seat == exact.seat else -1
        self._depth = 0
        self._exact_lines: dict[Node, tuple[str, ...]] = {}  # Of the moves with an exact distance.
        self._safe: dict[Node, int] = {}  # The mover is not lost within so many plies.
        self._is_settled = self._has_its_wins = False

    def run(self, limits: Limits) -> None:
        tree, budget, last = self._tree, self._exact.budget, last_depth(limits)
        most = math.inf if limits.depth is None else playouts_for(last)
        steps = self._deepen(last)
        while not self._is_settled:
            wants_playouts = tree.open and tree.visits < most and not self._has_its_wins
            exact_nodes = budget.nodes - PLAYOUT_NODES * tree.visits
            is_behind = exact_nodes * _NODES_FOR_EACH_EXACT_ONE <= budget.nodes
            if self._depth < last and (is_behind or not wants_playouts):
                next(steps, None)
            elif wants_playouts:
                budget.count(PLAYOUT_NODES)
                if tree.simulate():
                    self._take_stock()
                if tree.visits % _PLAYOUTS_BETWEEN_REPORTS == 0:
                    self._tell()
            else:
                break
        for _ in self._rule_out_losses(self._depth):  # The last playouts may favour other moves.
            pass

    def finding(self, finished: bool) -> Finding:
        ranked, found = self._ranked(), []
        for place, (node, score) in enumerate(ranked[: self._lines]):
            proved: Verdict | None = None
            if node.value:
                proved = "win" if node.value > 0 else "loss"
            elif _are_proved(ranked[place:]):
                proved = "draw"
            line = self._exact_lines.get(node)
            plies = line and len(line)
            pv, nodes = line or tuple(node.line()), self._exact.budget.nodes
            found.append(
                Finding(score, pv, plies or self._depth, proved, plies or None, nodes, finished)
            )
        return found[0]._replace(lines=tuple(found)) if self._lines > 1 else found[0]

    def _deepen(self, last: int) -> Iterator[None]:
        """Yields after each move, so that playouts get their turn."""
        for depth in range(1, last + 1):
            for node in self._tree.moves:
                if node not in self._exact_lines and self._may_end(node, self._sign):
                    self._look_for_end(node, depth, self._sign)
                    yield
            yield from self._rule_out_losses(depth)
            self._depth = depth
            self._tell()

    def _rule_out_losses(self, depth: int) -> Iterator[None]:
        """For the moves of the lines only: the other moves' losses change nothing."""
        while unchecked := [
            node
            for node, _ in self._ranked()[: self._lines]
            if node not in self._exact_lines
            and self._may_end(node, -self._sign)
            and self._safe.get(node, 0) < depth
        ]:
            for node in unchecked:
                self._look_for_end(node, depth, -self._sign)
                self._safe[node] = depth
                yield

    def _may_end(self, node: Node, sign: int) -> bool:
        """Whether the move may yet win (1) or lose (-1) for the seat."""
        return node.value is None or not node.is_sure or sign * node.value > 0

    def _look_for_end(self, node: Node, depth: int, sign: int) -> None:
        window = (PROVED, INFINITY) if sign > 0 else (-INFINITY, -PROVED)
        score, _ = self._exact.best(self._position, [node.move], depth, *window)
        if sign * score > PROVED:
            self._tree.close(node, one_ply_later(score))
            line = self._exact.exact_line(self._position, node.move, score)
            self._exact_lines[node] = tuple(line)
            self._take_stock()

    def _take_stock(self) -> None:
        ranked = self._ranked()
        best = [node for node, _ in ranked[: self._lines]]
        self._has_its_wins = all(self._sign * (it.value or 0) > 0 for it in best)
        self._is_settled = (self._has_its_wins or _are_proved(ranked)) and all(
            it in self._exact_lines or it.value == 0 for it in best
        )

    def _ranked(self) -> list[tuple[Node, int]]:
        """The moves with their scores, the best first."""
        tree, sign = self._tree, self._sign
        scored, bound = [], PROVED
        # A move with few visits may have been lucky, so it never scores above one with more.
        for node in sorted(tree.open, key=lambda it: (-it.visits, -sign * it.points)):
            bound = min(bound, sign * self._estimate(node))
            scored.append((node, sign * bound))
        closed = [it for it in tree.moves if it.value is not None]
        # Of moves without an exact distance, the shorter proof wins and the longer one resists.
        for node in sorted(closed, key=lambda it: -sign * (it.value or 0)):
            line, value = self._exact_lines.get(node), node.value or 0
            size = WIN - len(line) if line else PROVED if value else 0
            scored.append((node, size if value > 0 else -size))
        return sorted(scored, key=lambda it: -sign * it[1])

    def _estimate(self, node: Node) -> int:
        """The move's share of the points on the usual scale, drawn towards that of all moves."""
        tree = self._tree
        usual = (tree.points + 0.5) / (tree.visits + 1)
        weight = 1 + len(tree.open) / (1 + node.visits)  # The best of many is often just lucky.
        share = (node.points + weight * usual) / (node.visits + weight)
        return round(SCALE * math.atanh(2 * share - 1))


def _are_proved(moves: Sequence[tuple[Node, int]]) -> bool:
    return all(node.value is not None and node.is_sure for node, _ in moves)
