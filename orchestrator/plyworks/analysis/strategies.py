"""What to ask next of a split search: one strategy for each of the engine's three searches.

A strategy is plain data, which is stored with the job. `finding` is always its best so far.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from plyworks_engine.game import Position
from plyworks_engine.questions import MAX_DEPTH, Finding, Question
from plyworks_engine.scores import INFINITY, PROVED, WIN, Verdict, one_ply_later

_ASPIRATION = 40  # How far a score is expected to move between two iterations.


@dataclass
class Deepening:
    """A scored search, one ply deeper each time."""

    finding: Finding
    seat: int
    last_depth: int
    alpha: int = -INFINITY
    beta: int = INFINITY

    def __post_init__(self) -> None:
        self.finding = Finding(*self.finding)

    @classmethod
    def begin(cls, finding: Finding, seat: int, last_depth: int | None) -> Deepening:
        strategy = cls(finding, seat, MAX_DEPTH if last_depth is None else last_depth)
        strategy._aspire()
        return strategy

    def question(self, position: Position) -> Question:
        return Question("score", self.seat, self.finding.depth + 1, self.alpha, self.beta)

    def learn(self, position: Position, value: int, pv: Sequence[str]) -> Strategy:
        if not self.alpha < value < self.beta:
            self.alpha = -INFINITY if value <= self.alpha else self.alpha
            self.beta = INFINITY if value >= self.beta else self.beta
            if (value > self.finding.score) == (position.seat == self.seat):
                self.finding = self.finding._replace(pv=tuple(pv))
            return self

        depth, proved = self.finding.depth + 1, _verdict(value)
        score = max(-PROVED, min(value, PROVED))
        full_width = position.game.full_width
        finished = depth >= self.last_depth or (proved is not None and not full_width)
        self.finding = Finding(score, tuple(pv), depth, proved, None, 0, finished)
        if full_width and WIN - abs(value) <= depth:
            # The distance is exact, but only a solver gives a line of that whole length.
            return Narrowing(self.finding._replace(finished=False), self.seat, value, value)
        self._aspire()
        return self

    def _aspire(self) -> None:
        score, is_estimate = self.finding.score, self.finding.proved is None
        self.alpha = max(score - _ASPIRATION, 1 - PROVED) if is_estimate else -INFINITY
        self.beta = min(score + _ASPIRATION, PROVED - 1) if is_estimate else INFINITY


@dataclass
class Proving:
    """Does the seat win? And if not, does it lose?"""

    finding: Finding
    seat: int
    may_win: bool = True
    holding_line: Sequence[str] = ()  # How the rival escapes, if it is to move.

    def __post_init__(self) -> None:
        self.finding = Finding(*self.finding)

    def question(self, position: Position) -> Question:
        beta = 1 if self.may_win else 0
        return Question("prove", self.seat, 0, beta - 1, beta)

    def learn(self, position: Position, value: int, pv: Sequence[str]) -> Strategy:
        if self.may_win and value == 0:
            self.may_win, self.holding_line = False, pv
            return self
        if value == 0 and position.seat != self.seat:
            pv = self.holding_line
        self.finding = Finding(value, tuple(pv), len(pv), _verdict(value) or "draw", None, 0, True)
        return self


@dataclass
class Narrowing:
    """An exact solution: the bounds on the value close in, and then its line is walked.

    `lower` and `upper` are those of the position at the end of `line`.
    """

    finding: Finding
    seat: int
    lower: int
    upper: int
    best_move: str = ""  # Known to reach the bound that the seat to move cares about.
    line: list[str] = field(default_factory=list)
    try_whole: bool = False  # Whether the rest of the line may fit in one task.

    def __post_init__(self) -> None:
        self.finding = Finding(*self.finding)

    @classmethod
    def begin(cls, finding: Finding, seat: int) -> Narrowing:
        soonest = WIN - finding.depth - 1
        lower = PROVED if finding.proved == "win" else -soonest
        upper = -PROVED if finding.proved == "loss" else soonest
        return cls(finding._replace(plies=None), seat, lower, upper)

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def question(self, position: Position) -> Question:
        lower, upper = self.lower, self.upper
        if self.is_exact:  # Only the move that has this value is still wanted.
            beta = lower if position.seat == self.seat else lower + 1
            if lower == 0:
                return Question("prove", self.seat, 0, beta - 1, beta)
        elif lower > PROVED:
            beta = lower + 1
        elif upper < -PROVED:
            beta = upper
        elif upper > PROVED and (lower >= 0 or upper >= -lower):
            beta = upper - 1  # Two plies at a step, since most wins come on the winner's move.
        else:
            beta = lower + 2
        return Question("solve", self.seat, 0, beta - 1, beta)

    def learn(self, position: Position, value: int, pv: Sequence[str]) -> Strategy:
        reached = value >= self.question(position).beta
        if reached:
            self.lower = max(self.lower, value)
        else:
            self.upper = min(self.upper, value)
        if reached == (position.seat == self.seat):
            self.best_move = pv[0]
        if not self.line:
            self._report_bounds(position)
        if self.is_exact and self.best_move:
            self._step(position)
        return self

    def learn_rest(self, rest: Finding) -> None:
        self.try_whole = False
        if rest.finished:
            self.line += rest.pv
            self._finish(rest.score)

    def _report_bounds(self, position: Position) -> None:
        proved: Verdict | None = None
        score, pv = self.finding.score, self.finding.pv
        if self.lower >= PROVED or self.upper <= -PROVED:
            score = PROVED if self.lower >= PROVED else -PROVED
            proved = _verdict(score)
        # A move that merely holds out for a while is no better a guess than the first search's.
        mover_wins = proved == ("win" if position.seat == self.seat else "loss")
        if self.best_move and (mover_wins or not pv) and list(pv[:1]) != [self.best_move]:
            pv = (self.best_move,)
        soonest = max(self.upper, -self.lower)
        depth = WIN - soonest - 1 if soonest > PROVED else self.finding.depth
        self.finding = Finding(score, tuple(pv), depth, proved, None, 0, False)

    def _step(self, position: Position) -> None:
        self.line.append(self.best_move)
        self.best_move, self.try_whole = "", True
        self.lower = self.upper = one_ply_later(self.lower)
        if self.lower == 0 or abs(self.lower) == WIN:
            self._finish(self.lower)

    def _finish(self, value: int) -> None:
        line, proved = tuple(self.line), _verdict(value)
        if proved is None:
            self.finding = Finding(0, line, self.finding.depth, "draw", None, 0, True)
        else:
            score = (WIN - len(line)) * (1 if proved == "win" else -1)
            self.finding = Finding(score, line, len(line), proved, len(line), 0, True)


Strategy = Deepening | Proving | Narrowing

STRATEGIES: dict[str, type[Strategy]] = {
    "deepening": Deepening,
    "proving": Proving,
    "narrowing": Narrowing,
}


def _verdict(value: int) -> Verdict | None:
    return "win" if value >= PROVED else "loss" if value <= -PROVED else None
