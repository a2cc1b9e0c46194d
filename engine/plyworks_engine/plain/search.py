"""The three modes, and perft."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from plyworks_engine.api.game import LONGEST_GAME, Position
from plyworks_engine.plain.alphabeta import AlphaBeta
from plyworks_engine.plain.budget import Budget, Halted
from plyworks_engine.plain.proof import Proof
from plyworks_engine.questions import MAX_DEPTH, Finding, Limits, Mode
from plyworks_engine.scores import INFINITY, PROVED, WIN, Verdict

_MOST_POSITIONS = 500_000  # In one table or proof: some hundreds of megabytes.
_DEEPEST = 300  # Plies of an exact search. Each takes two of Python's 1,000 frames.
_PROOF_SHARE = 2  # Nodes for each of the exact search's.
_SCORES: dict[Verdict | None, int] = {"win": PROVED, "loss": -PROVED, "draw": 0, None: 0}


def analyse(
    position: Position,
    mode: Mode,
    limits: Limits,
    seat: int,
    moves: Sequence[str] | None = None,
    is_stopped: Callable[[], bool] = lambda: False,
    on_depth: Callable[[Finding], object] | None = None,
) -> Finding:
    """Searches a position in which the seat still has something to play for.

    `moves` are legal root moves to keep to. It keeps nothing, so it always repeats exactly.
    """
    search = _Search(position, seat, moves, Budget(limits, is_stopped), on_depth)
    with suppress(Halted):
        if mode == "score":
            search.score(MAX_DEPTH if limits.depth is None else min(limits.depth, MAX_DEPTH))
        else:
            search.settle(with_distance=mode == "solve")
    found = search.finding()
    return found._replace(depth=len(found.pv)) if mode == "prove" else found


def perft(position: Position, depth: int, is_stopped: Callable[[], bool]) -> int:
    """Meaningless if it was stopped."""
    moves = position.legal_moves()
    if depth == 1 or is_stopped():
        return len(moves)
    return sum(perft(position.after(move), depth - 1, is_stopped) for move in moves)


class _Search:
    """Whenever it is halted, `finding` has what is known so far."""

    def __init__(
        self,
        position: Position,
        seat: int,
        moves: Sequence[str] | None,
        budget: Budget,
        on_depth: Callable[[Finding], object] | None,
    ) -> None:
        self._position, self._seat, self._budget, self._on_depth = position, seat, budget, on_depth
        self._moves = list(moves or position.legal_moves())  # The best first.
        self._sign = 1 if position.seat == seat else -1
        self._tree = AlphaBeta(seat, budget, _MOST_POSITIONS)
        self._proofs: dict[int, Proof] = {}  # By target.
        self._found = Finding(0, (self._moves[0],), 0, None, None, 0, False)

    def finding(self) -> Finding:
        return self._found._replace(nodes=self._budget.nodes)

    def score(self, last: int) -> None:
        tree, position = self._tree, self._position
        self._note(score=tree.estimate(position), finished=last == 0)
        for depth in range(1, last + 1):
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
                    self._position, self._moves, self._seat, target, self._budget
                )
            proof = self._proofs[target]
            while proof.succeeds is None:
                if proof.size > _MOST_POSITIONS or (last_node and self._budget.nodes > last_node):
                    return
                proof.step()
            if proof.succeeds:
                self._note_verdict("win" if target > 0 else "loss", proof.line(), not with_distance)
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
