"""A search's modes and limits, and the `Finding` that it returns."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from plyworks_engine.values.scores import Verdict

# "points" is a series of proofs, whose line is best play for a round's points in a match.
Mode = Literal["score", "solve", "prove", "points"]
SEARCHES: tuple[Mode, ...] = ("score", "solve", "prove")

MAX_DEPTH = 120  # Plies, for a scored search.


class Limits(NamedTuple):
    depth: int | None = None  # Only for "score". At 0 the position is valued as it stands.
    nodes: int | None = None
    seconds: float | None = None

    def divided(self, shares: int) -> "Limits":
        """What each of so many searches may spend."""
        nodes = self.nodes and max(self.nodes // shares, 1)
        return Limits(self.depth, nodes, self.seconds and self.seconds / shares)


class Finding(NamedTuple):
    """What a search of a whole position found, from the side of the seat it was made for."""

    score: int
    pv: tuple[str, ...]  # Always legal. When `plies` is known, exactly that long.
    # "score": the last depth finished. "solve": `plies` if known, else a number of plies within
    # which no win or loss can be forced. "prove": the length of `pv`.
    depth: int
    proved: Verdict | None
    plies: int | None  # Only when exact. None for a draw, unless the game is already over.
    nodes: int
    finished: bool  # False if the nodes or the time ran out first, or the search was stopped.
    lines: tuple["Finding", ...] = ()  # When several were asked for: the best first.

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Finding":
        finding = cls(*stored)
        return finding._replace(pv=tuple(finding.pv), lines=tuple(map(cls.load, finding.lines)))

    def or_further(self, later: "Finding") -> "Finding":
        """Of two findings of one search, the one that has got further, and else the later."""
        return max(
            later, self, key=lambda it: (it.finished, bool(it.proved), it.depth, len(it.lines))
        )


Report = Callable[[Finding], None]  # Is told what a search has so far, whenever that has grown.
