"""What a round's match says of its challenger."""

import math
from dataclasses import dataclass
from typing import Any

_Z_95 = 1.959964


@dataclass
class Match:
    """Sums over its openings, of the challenger's mean share of the point from every seat."""

    openings: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, shares: list[float]) -> None:
        self.openings += len(shares)
        self.total += sum(shares)
        self.squares += sum(it * it for it in shares)

    def verdict(self, seats: int) -> dict[str, Any]:
        """The challenger is kept if it leads by more than a standard error.

        Two imagined openings, which together are level, keep a short or a perfect match finite.
        """
        par, count = 1 / seats, self.openings + 2
        share = (self.total + 2 * par) / count
        variance = (self.squares + 2 * par) / count - share**2
        error = math.sqrt(variance / count)

        def elo(part: float) -> float:
            part = min(max(part, 0.001), 0.999)
            return 400 * math.log10((seats - 1) * part / (1 - part))

        return {
            "score": round(self.total / max(self.openings, 1), 4),
            "elo": round(elo(share), 1) + 0.0,
            "elo_95": round((elo(share + _Z_95 * error) - elo(share - _Z_95 * error)) / 2, 1),
            "kept": share - par > error,
        }
