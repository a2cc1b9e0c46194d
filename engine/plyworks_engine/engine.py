"""The engine as its callers see it. Importing this module loads Numba."""

from collections.abc import Sequence

from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.game import Position
from plyworks_engine.plain import search as plain
from plyworks_engine.questions import Finding, Limits, Mode, Probe, Question
from plyworks_engine.scores import Verdict, final_score
from plyworks_engine.search import layout, proving, scoring, solving
from plyworks_engine.search.hooks import NEVER
from plyworks_engine.search.root import Root
from plyworks_engine.search.workspace import Workspace

DEFAULT_TABLE_MB = 128

_NO_LIMITS = Limits()


class StoppedError(PlyworksError):
    """A count was stopped, and has no partial answer to give."""


class Engine:
    """Searches positions of any game. It owns a table and history, for one thread at a time."""

    def __init__(self, table_mb: int = DEFAULT_TABLE_MB) -> None:
        """The table grows as it is needed, to the largest power of two within `table_mb`."""
        if table_mb < 1:
            raise InputError(f"the table needs at least 1 MB, not {table_mb}")
        self._workspace = Workspace(table_mb)

    def analyse(
        self,
        position: Position,
        mode: Mode,
        limits: Limits = _NO_LIMITS,
        *,
        seat: int | None = None,
        keep_tables: bool = True,
    ) -> Finding:
        """Searches a whole position for `seat`, by default the one to move.

        Without `keep_tables` it starts afresh, and under a depth or node limit repeats exactly.
        """
        seat = position.seat if seat is None else seat
        if not 1 <= seat <= position.seats:
            raise InputError(f"there is no seat {seat}: the seats are 1 to {position.seats}")
        if not keep_tables:
            self.clear()
        if (score := final_score(position, seat)) is not None:
            verdict: Verdict = "win" if score > 0 else "loss" if score < 0 else "draw"
            return Finding(score, (), 0, verdict, 0, 0, True)
        if not position.game.has_kernel_for(mode):
            return plain.analyse(position, mode, limits, seat, is_stopped=self._is_stopped)
        root = self._root(position, seat, limits)
        if mode == "score":
            return scoring.analyse(root, limits.depth)
        return solving.analyse(root) if mode == "solve" else proving.analyse(root)

    def probe(
        self,
        position: Position,
        question: Question,
        moves: Sequence[str] | None,
        tried: int,
        limits: Limits,
    ) -> Probe:
        """Searches some moves of one node, in order, until a cut-off or the end of the budget.

        None stands for all its moves, best first. `tried` counts the node's moves before these.
        """
        if final_score(position, question.seat) is not None:
            raise ValueError(f"seat {question.seat} has nothing to play for in {position.text!r}")
        if moves is not None and not moves:
            return Probe(None, (), (), 0)
        if not position.game.has_kernel_for(question.mode):
            limits = limits._replace(depth=question.depth)
            found = plain.analyse(
                position, question.mode, limits, question.seat, moves, self._is_stopped
            )
            if found.finished:
                return Probe(found.score, found.pv, (), found.nodes)
            return Probe(None, (), tuple(moves or position.legal_moves()), found.nodes)
        root = self._root(position, question.seat, limits)
        if question.mode == "score":
            return scoring.probe(root, question, moves, tried)
        if question.mode == "solve":
            return solving.probe(root, question, moves)
        return proving.probe(root, question, moves)

    def perft(self, position: Position, depth: int) -> int:
        """The number of move sequences of exactly `depth` plies."""
        if depth < 0:
            raise InputError(f"the depth must be 0 or more, not {depth}")
        if depth == 0 or position.outcome is not None:
            return int(depth == 0)
        if position.game.has_kernel_for("score"):
            count = self._root(position, position.seat, _NO_LIMITS).perft(min(depth, NEVER))
            is_halted = self._workspace.halted
        else:
            count = plain.perft(position, depth, self._is_stopped)
            is_halted = self._is_stopped()
        if is_halted:
            raise StoppedError("the count was stopped")
        return count

    def clear(self) -> None:
        """Forgets the table and the history."""
        self._workspace.clear()

    def stop(self) -> None:
        """From any thread: the running search and all later ones return at once, until `resume`."""
        self._workspace.words[layout.STOP] = 1

    def resume(self) -> None:
        self._workspace.words[layout.STOP] = 0

    def _is_stopped(self) -> bool:
        return self._workspace.words[layout.STOP] != 0

    def _root(self, position: Position, seat: int, limits: Limits) -> Root:
        root = Root(self._workspace, position, seat)
        self._workspace.start_budget(limits)  # Only now, so that loading code takes none of it.
        return root
