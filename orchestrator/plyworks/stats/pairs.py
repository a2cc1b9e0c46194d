"""The Elo scale, and the Elo difference of two players from their game pairs.

Pairs are counted by their points: 0, ½, 1, 1½ and 2. These are the pentanomial counts.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964  # Standard errors on each side of a 95% interval.


SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)

_FOR_A_ZERO_COUNT = 0.001
# The normal approximation needs so many pairs, and so many that differ from the commonest score.
_ENOUGH_PAIRS, _ENOUGH_UNUSUAL_PAIRS = 30, 10


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def elo_of(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))


class Estimate(NamedTuple):
    """An Elo difference with its 95% error bar, and the likelihood of superiority.

    `los` is below 2.5% or above 97.5% exactly when `elo` ± `elo_95` excludes zero.
    """

    elo: float
    elo_95: float
    los: float
    note: str | None = None  # Why the usual figures do not exist, and what these are instead.


def frequencies(counts: Sequence[float]) -> tuple[float, list[float]]:
    """The number of pairs and the share of each score. Zero counts get a small positive value."""
    padded = [count or _FOR_A_ZERO_COUNT for count in counts]
    total = sum(padded)
    return total, [count / total for count in padded]


def estimate(counts: Sequence[float]) -> Estimate:
    """Estimates the Elo difference from at least one pair. Every figure is finite."""
    total, shares = frequencies(counts)
    mean, variance = _moments(shares, SCORES)
    if _are_few(counts):
        return _from_few(counts, mean)
    error = math.sqrt(variance / total)
    elo, z = elo_of(mean), (mean - 0.5) / error
    margin = (elo_of(mean + Z_95 * error) - elo_of(mean - Z_95 * error)) / 2
    # The Elo scale is curved, so a result can be just significant while its error bar covers zero.
    if abs(z) > Z_95 and abs(elo) <= margin:
        z = Z_95 * elo / margin
    return Estimate(elo, margin, NormalDist().cdf(z))


def score_margin(pairs: Mapping[float, int]) -> float:
    """The 95% error bar of the mean score, from how many pairs gave each score from 0 to 1."""
    scores, counts = list(pairs), list(pairs.values())
    mean, variance = _moments([it / sum(counts) for it in counts], scores)
    if not _are_few(counts):
        return Z_95 * math.sqrt(variance / (sum(counts) - 1))
    low, high = _lower_bound(counts, scores), 1 - _lower_bound(counts, [1 - it for it in scores])
    return max(mean - low, high - mean)


def _are_few(counts: Sequence[float]) -> bool:
    return sum(counts) < _ENOUGH_PAIRS or sum(counts) - max(counts) < _ENOUGH_UNUSUAL_PAIRS


def _from_few(counts: Sequence[float], mean: float) -> Estimate:
    """The estimate for pairs that are too few, or too alike, to show their variance."""
    pairs, is_alike = sum(counts), max(counts) == sum(counts)
    score = SCORES[counts.index(max(counts))] if is_alike else mean
    sign, leaders = (1, counts) if score >= 0.5 else (-1, counts[::-1])
    # A perfect score has an infinite Elo, so it counts as if one more game had been drawn.
    best = 1 - 0.5 / (2 * pairs + 1)
    lead = elo_of(min(max(score, 1 - score), best))
    low, high = elo_of(_lower_bound(leaders)), elo_of(min(1 - _lower_bound(leaders[::-1]), best))
    margin = max(lead - low, high - lead)
    if score in (0, 1):
        verb, side = ("won", "least") if score else ("lost", "most")
        note = (
            f"Every game was {verb}, so the Elo has no finite estimate. It is at {side} "
            f"{sign * low:+.0f} with 97.5% confidence; the figure given is as if one more game "
            "had been drawn."
        )
    else:
        what = "was split" if score == 0.5 else f"gave {2 * score:g} points"
        cause = f"Every pair {what}" if is_alike else "Few pairs differ"
        note = (
            f"{cause}, so their spread cannot be measured. The error bar and the likelihood of "
            "superiority allow for results that have not been seen yet."
        )
    return Estimate(sign * lead, margin, NormalDist().cdf(sign * Z_95 * lead / margin), note)


def _lower_bound(counts: Sequence[float], scores: Sequence[float] = SCORES) -> float:
    """Gaffke's 97.5% bound on the mean score, which is Clopper and Pearson's for two scores.

    It is a quantile of the mean under Dirichlet weights, with one lost pair added. A beta
    distribution with the same range, mean and variance stands in for that mean's.
    """
    from scipy.special import betaincinv  # Most commands never pay for SciPy.

    top = max(score for score, count in zip(scores, counts, strict=True) if count)
    if not top:
        return 0
    weights, total = [1, *counts], sum(counts) + 1
    mean, variance = _moments([it / total for it in weights], [it / top for it in (0, *scores)])
    size = mean * (1 - mean) * (total + 1) / variance - 1
    return top * float(betaincinv(mean * size, (1 - mean) * size, 0.025))


def _moments(shares: Sequence[float], values: Sequence[float]) -> tuple[float, float]:
    terms = list(zip(shares, values, strict=True))
    mean = sum(share * value for share, value in terms)
    return mean, sum(share * (value - mean) ** 2 for share, value in terms)
