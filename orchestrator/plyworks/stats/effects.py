"""What each ingredient adds to a rating: generalised least squares on the ratings' own errors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plyworks.stats.ratings import Floats
from plyworks.stats.scale import Z_95

_NEGLIGIBLE = 1e-8


class Effect(NamedTuple):
    value: float
    margin: float  # Of its 95% interval.


class Effects:
    def __init__(self, amounts: Floats, ratings: Sequence[float], covariance: Floats) -> None:
        """`amounts` has a row for each rating, and a column for each ingredient."""
        # Only differences of ratings are known, so all are taken from the last.
        difference = np.eye(len(ratings))[:-1] - np.eye(len(ratings))[-1]
        whiten = np.linalg.solve(
            np.linalg.cholesky(difference @ covariance @ difference.T), difference
        )
        design, observed = whiten @ amounts, whiten @ np.array(ratings)
        inverse = np.linalg.pinv(design, _NEGLIGIBLE)
        self.values: Floats = inverse @ observed
        self._knowable = inverse @ design
        spare = len(observed) - round(np.trace(self._knowable))
        misfit = np.sum((observed - design @ self.values) ** 2) / spare if spare else 1
        # Where the ingredients do not simply add up, the intervals widen by as much.
        self._covariance = inverse @ inverse.T * max(misfit, 1)

    def of(self, weights: Floats) -> Effect | None:
        """A weighted sum of the effects. None if these ratings cannot tell it from others."""
        if not np.allclose(weights @ self._knowable, weights, atol=1e-6):
            return None
        variance = max(float(weights @ self._covariance @ weights), 0)
        return Effect(float(weights @ self.values), Z_95 * variance**0.5)
