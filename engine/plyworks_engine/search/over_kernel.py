"""The scored search of a game with a kernel, once its history can draw it by repetition.

A kernel's keys cannot tell a repetition, so Python searches the moves and the replies, and the
kernel values what follows. Its wins may pass through a drawn position, so they count only as high
estimates until Python has confirmed them.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from plyworks_engine.api.game import Position
from plyworks_engine.api.repetition import Drawn, ending
from plyworks_engine.search import plain
from plyworks_engine.search.plain import AlphaBeta, Budget, Halted, Search
from plyworks_engine.search.root import Root
from plyworks_engine.values.findings import Finding, Limits, Report
from plyworks_engine.values.scores import INFINITY, PROVED, WIN

_PLIES_IN_PYTHON = 2
_HIGHEST = PROVED - 1_001  # Of the kernel's estimates. Its wins lie above, the shortest highest.
_NODES_TO_CONFIRM = 5_000


class _OverKernel(AlphaBeta):
    def __init__(
        self, seat: int, budget: Budget, drawn: Drawn, root_at: Callable[[Position], Root]
    ) -> None:
        super().__init__(seat, budget, drawn)
        self._root_at = root_at
        self._ply = 0

    def estimate(self, position: Position) -> int:
        return self._by_kernel(position, 0, -INFINITY, INFINITY)

    def _value(self, position: Position, depth: int, alpha: int, beta: int) -> int:
        self._ply += 1
        try:
            if self._ply < _PLIES_IN_PYTHON:
                return super()._value(position, depth, alpha, beta)
        finally:
            self._ply -= 1
        self.budget.count()
        final = ending(position, self.seat, self.drawn)
        return self._by_kernel(position, depth, alpha, beta) if final is None else final

    def _by_kernel(self, position: Position, depth: int, alpha: int, beta: int) -> int:
        root = self._root_at(position)
        root.workspace.start_budget(self.budget.rest())
        root.aim_for_score()
        alpha = -INFINITY if alpha <= -_HIGHEST else min(alpha, _HIGHEST - 1)
        beta = INFINITY if beta >= _HIGHEST else max(beta, 1 - _HIGHEST)
        value = root.score(root.tries(depth) if depth else [], depth, alpha, beta).value
        self.budget.nodes += root.workspace.nodes
        if root.workspace.halted:
            raise Halted
        size = abs(value)
        size = PROVED - 1 - min(WIN - size, 999) if size > PROVED else min(size, _HIGHEST)
        return size if value > 0 else -size


def analyse(
    position: Position,
    limits: Limits,
    seat: int,
    moves: Sequence[str] | None,
    is_stopped: Callable[[], bool],
    report: Report | None,
    drawn: Drawn,
    root_at: Callable[[Position], Root],
) -> Finding:
    """`root_at` makes a position ready for the kernel's search for the seat."""
    budget, last = Budget(limits, is_stopped), plain.last_depth(limits)
    confirmed: Finding | None = None
    has_tried = False

    def confirm(found: Finding) -> None:
        nonlocal confirmed, has_tried
        if _HIGHEST < abs(found.score) < PROVED and not has_tried:
            rest, has_tried = budget.rest(), True
            rest = rest._replace(nodes=min(rest.nodes or _NODES_TO_CONFIRM, _NODES_TO_CONFIRM))
            solved = plain.analyse(position, "solve", rest, seat, moves, is_stopped, drawn=drawn)
            budget.nodes += solved.nodes
            if solved.proved:
                confirmed = solved._replace(depth=solved.plies or min(solved.depth, found.depth))
                raise Halted
        if report:
            report(found)

    search = Search(position, moves, _OverKernel(seat, budget, drawn, root_at), confirm)
    with suppress(Halted):
        search.score(last, None)
    return confirmed._replace(nodes=budget.nodes, finished=True) if confirmed else search.finding()
