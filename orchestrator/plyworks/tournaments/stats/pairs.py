"""The Elo difference of two players, from their pairs counted by points: 0, ½, 1, 1½ and 2."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from plyworks.tournaments.stats.scale import Z_95, elo_of

SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)

_FOR_A_ZERO_COUNT = 0.001


class Estimate(NamedTuple):
    elo: float
    elo_95: float
    los: float
    note: str | None = None  # Why the usual figures do not exist, and what these are instead.


def frequencies(counts: Sequence[int]) -> tuple[float, list[float]]:
    """The number of pairs and the share of each score, of which none is zero."""
    padded = [count or _FOR_A_ZERO_COUNT for count in counts]
    total = sum(padded)
    return total, [count / total for count in padded]


def estimate(counts: Sequence[int]) -> Estimate:
    """Needs at least one pair. Every figure is finite."""
    total, shares = frequencies(counts)
    mean = sum(share * score for share, score in zip(shares, SCORES, strict=True))
    variance = sum(share * (x - mean) ** 2 for share, x in zip(shares, SCORES, strict=True))
    error = math.sqrt(variance / total)
    los = NormalDist().cdf((mean - 0.5) / error)
    if max(counts) == sum(counts):
        return _without_spread(SCORES[counts.index(max(counts))], sum(counts), los)

    low, high = mean - Z_95 * error, mean + Z_95 * error
    if low > 0 and high < 1:
        return Estimate(elo_of(mean), (elo_of(high) - elo_of(low)) / 2, los)
    edge = _closest_to_perfect(sum(counts))
    widest = max(abs(elo_of(min(max(end, edge), 1 - edge)) - elo_of(mean)) for end in (low, high))
    note = (
        "The 95% interval reaches a perfect score, whose Elo is infinite. So that end is taken "
        "as if one more game had been drawn, and the error bar is the longer side."
    )
    return Estimate(elo_of(mean), widest, los, note)


def _without_spread(score: float, pairs: int, los: float) -> Estimate:
    """Pairs that all ended alike have no variance, which would claim an error of zero."""
    # If a larger share of pairs ended otherwise, one of them would have shown up 39 times in 40.
    unseen = 1 - 0.025 ** (1 / pairs)
    low, high = score * (1 - unseen), 1 - (1 - score) * (1 - unseen)
    if score in (0, 1):
        elo, bound = elo_of(1 - _closest_to_perfect(pairs)), elo_of(1 - unseen)
        sign, verb, side = (1, "won", "least") if score else (-1, "lost", "most")
        note = (
            f"Every game was {verb}, so the Elo has no finite estimate. It is at {side} "
            f"{sign * bound:+.0f} with 97.5% confidence; the figure given is as if one more game "
            "had been drawn."
        )
        return Estimate(sign * elo, elo - bound, los, note)
    what = "was split" if score == 0.5 else f"gave {2 * score:g} points"
    note = (
        f"Every pair {what}, so there is no spread to measure. The error bar is a bound: up to "
        f"{unseen:.2%} of pairs could end otherwise without one having been seen."
    )
    return Estimate(elo_of(score), (elo_of(high) - elo_of(low)) / 2, los, note)


def _closest_to_perfect(pairs: int) -> float:
    """The score of a player who lost every game, and then drew one."""
    return 0.5 / (2 * pairs + 1)
