"""The sequential probability ratio test, fed one pair at a time."""

import math
from dataclasses import dataclass, field
from typing import Literal

from plyworks.results import Sprt as SprtResult

Verdict = Literal["H0", "H1", "inconclusive"]

_TRACE_POINTS = 400
_LEAST_REPEATS_TO_STOP = 100


@dataclass
class Sprt:
    """H0 says that the Elo difference is `elo0`, and H1 that it is `elo1`."""

    elo0: float
    elo1: float
    alpha: float
    beta: float
    model: Literal["logistic", "normalized"]
    cap: int  # Pairs.
    counts: list[int] = field(default_factory=lambda: [0] * 5)
    llr: float = 0.0
    verdict: Verdict | None = None
    trace: list[list[float]] = field(default_factory=list)  # Pairs and LLR, evenly spaced.
    trace_step: int = 1
    repeats: int = 0  # Pairs that repeated an earlier one move for move, and are not counted.
    repeats_in_a_row: int = 0

    @property
    def pairs(self) -> int:
        return sum(self.counts)

    @property
    def lower(self) -> float:
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        return math.log((1 - self.beta) / self.alpha)

    def add(self, half_points: int) -> None:
        """Counts the next pair. Once there is a verdict, nothing changes any more."""
        from plyworks.stats.likelihood import llr

        if self.verdict:
            return
        self.counts[half_points] += 1
        self.repeats_in_a_row = 0
        self.llr = llr(self.counts, self.elo0, self.elo1, self.model)
        if not self.lower < self.llr < self.upper:
            self.verdict = "H1" if self.llr > 0 else "H0"
        elif self.pairs + self.repeats >= self.cap:
            self.verdict = "inconclusive"
        if self.pairs % self.trace_step == 0:
            self.trace.append([self.pairs, round(self.llr, 4)])
        if len(self.trace) == _TRACE_POINTS:
            self.trace, self.trace_step = self.trace[1::2], self.trace_step * 2

    def add_repeat(self) -> None:
        """Counts a pair that repeats an earlier one, which is no new evidence.

        A long run of repeats ends the test as inconclusive.
        """
        self.repeats += 1
        self.repeats_in_a_row += 1
        if self._has_run_out or self.pairs + self.repeats >= self.cap:
            self.verdict = self.verdict or "inconclusive"

    @property
    def _has_run_out(self) -> bool:
        return self.repeats_in_a_row >= max(self.pairs, _LEAST_REPEATS_TO_STOP)

    def document(self, name: str, opponent: str) -> SprtResult:
        earlier = [point for point in self.trace if point[0] < self.pairs]
        return {
            "verdict": self.verdict,
            "llr": self.llr,
            "pairs": self.pairs,
            "counts": self.counts,
            "repeats": self.repeats,
            "lower": self.lower,
            "upper": self.upper,
            "elo0": self.elo0,
            "elo1": self.elo1,
            "alpha": self.alpha,
            "beta": self.beta,
            "model": self.model,
            "cap": self.cap,
            "explanation": self._explanation(name, opponent),
            "trace": [*earlier, [self.pairs, round(self.llr, 4)]],
        }

    def _explanation(self, name: str, opponent: str) -> str:
        unit = "Elo" if self.model == "logistic" else "normalized Elo"
        if self.verdict is None:
            return "There is no verdict yet."
        if self.verdict == "inconclusive" and (self._has_run_out or self.repeats > self.pairs):
            return (
                f"Only {self.pairs:,} of the {self.pairs + self.repeats:,} pairs differed, and a "
                "repeat is no evidence. Give more openings, or random_plies."
            )
        if self.verdict == "inconclusive":
            return (
                f"The cap of {self.cap:,} pairs came before a verdict. Raise `pairs`, or set "
                "elo0 and elo1 further apart."
            )
        accepted, rejected = self.elo1, self.elo0
        if self.verdict == "H0":
            accepted, rejected = rejected, accepted
        return (
            f"The test {'passed' if self.verdict == 'H1' else 'failed'}: against {opponent}, "
            f"{accepted:+g} {unit} fits {name}'s results better than {rejected:+g}."
        )
