"""The exact generalised log-likelihood ratio of two hypotheses about the pairs' scores.

Under each hypothesis, the likeliest distribution is the one nearest to the observed shares in
Kullback-Leibler divergence. The ratio is the number of pairs times the difference of the two.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal

from scipy.optimize import brentq

from plyworks.stats.pairs import SCORES, expected_score, frequencies

Model = Literal["logistic", "normalized"]

# Beyond this, the expected score is too near to 0 or 1 for floating point.
LARGEST_BOUND = 4000

_GOLDEN_STEP = (3 - math.sqrt(5)) / 2
_SHARES_OF_LARGEST_SIGMA = (1e-8, 1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1)


def llr(counts: Sequence[int], elo0: float, elo1: float, model: Model) -> float:
    """The log-likelihood ratio, which is positive if the pairs favour `elo1`."""
    total, shares = frequencies(counts)
    divergence = _to_logistic if model == "logistic" else _to_normalized
    under_0, under_1 = (
        divergence(shares, min(max(elo, -LARGEST_BOUND), LARGEST_BOUND)) for elo in (elo0, elo1)
    )
    return total * (under_0 - under_1)


def _to_logistic(shares: Sequence[float], elo: float) -> float:
    # Mirrored so that the mean is near 0 and not near 1, where floats are sparse.
    mean = expected_score(-abs(elo))
    return abs(_to_zero_mean(shares[::-1] if elo > 0 else shares, [x - mean for x in SCORES]))


def _to_normalized(shares: Sequence[float], elo: float) -> float:
    """The divergence to the nearest distribution with (mean − ½) / σ = t.

    Those distributions form a curved surface, whose tangent plane for each σ is a linear
    constraint. On either side of the surface, its signed divergence is the largest of the planes'
    divergences.
    """
    if elo <= 0:
        return _to_normalized(shares[::-1], -elo) if elo else _to_logistic(shares, 0)
    t = math.sqrt(2) * elo * math.log(10) / 800

    def to_plane(log_sigma: float) -> float:
        sigma = math.exp(log_sigma)
        mean = 0.5 + t * sigma
        values = [x - 0.5 - t * ((x - mean) ** 2 / sigma + sigma) / 2 for x in SCORES]
        return _to_zero_mean(shares, values)

    largest = 0.5 / math.hypot(1, t)
    # A large t can be met only in narrow windows, where the mean is close to one of the scores.
    windows = [(x - 0.5) / math.hypot(1, t) for x in SCORES if 0.5 < x < 1 and t > 1]
    sigmas = sorted({*windows, *(largest * share for share in _SHARES_OF_LARGEST_SIGMA)})
    return abs(_maximum(to_plane, [math.log(sigma) for sigma in sigmas]))


def _to_zero_mean(shares: Sequence[float], values: Sequence[float]) -> float:
    """The divergence to the nearest distribution under which `values` average zero.

    It has the sign of their observed mean.
    """
    if min(values) >= 0 or max(values) <= 0:
        return math.copysign(math.inf, sum(values))
    terms = list(zip(shares, values, strict=True))
    # The nearest distribution is share / (1 + multiplier · value), in which no term exceeds 1.
    lowest = max((share / 2 - 1) / value for share, value in terms if value > 0)
    highest = min((share / 2 - 1) / value for share, value in terms if value < 0)
    multiplier = brentq(
        lambda it: sum([share * value / (1 + it * value) for share, value in terms]),
        lowest,
        highest,
        maxiter=500,
    )
    divergence = sum(share * math.log1p(multiplier * value) for share, value in terms)
    return math.copysign(divergence, multiplier)


def _maximum(function: Callable[[float], float], grid: Sequence[float]) -> float:
    """Refines each peak on the grid by golden-section search, which tolerates infinite values."""
    points = [(function(x), x) for x in grid]
    peaks = []
    for index, (best, at) in enumerate(points):
        before, after = points[max(index - 1, 0)], points[min(index + 1, len(points) - 1)]
        if best == -math.inf or best < max(before[0], after[0]):
            continue
        low, high = before[1], after[1]
        while high - low > 1e-6:
            trial = at + _GOLDEN_STEP * (high - at if high - at > at - low else low - at)
            if (value := function(trial)) > best:
                low, high = (at, high) if trial > at else (low, at)
                best, at = value, trial
            else:
                low, high = (low, trial) if trial > at else (trial, high)
        peaks.append(best)
    return max(peaks)
