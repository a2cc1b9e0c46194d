"""A league's ratings: the joint fit, with the first entrant held at 0.

The error against a distant anchor is mostly that of the entrants in between, which a newcomer's
own games hardly reduce. So each rating also has an error against its neighbours on the list.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from plyworks.stats.pairs import ELO_PER_LOGIT, Z_95
from plyworks.stats.ratings import Cluster, Floats, Row, fit

ANCHOR = 0

# Pairs that were all split show no spread. Allowing for this many more that were not makes the
# error bar as wide as the exact bound for a single pairing.
_UNSEEN_PAIRS = 3.0


class Scale:
    """Arrays are by entrant. One that no games connect to the anchor is not rated, and has 0."""

    def __init__(self, names: Sequence[str], clusters: Sequence[Cluster]) -> None:
        size = len(names)
        self.pairs = np.zeros(size)
        self.games, self.points, self._unsplit = np.zeros((3, size, size))
        for rows, times in clusters:
            self._count(rows, times)
        groups = connected_components(self.games > 0, directed=False)[1]
        self.is_rated = groups == groups[ANCHOR]
        self.elo, self._covariance = np.zeros(size), np.zeros((size, size))
        self.notes: list[str] = []
        if self.is_rated.sum() > 1:
            self._fit(names, clusters)
        score = expit((self.elo[:, None] - self.elo) / ELO_PER_LOGIT)
        # What a game between two entrants tells, in logits to the power of -2. At most a quarter.
        self.information: Floats = score * (1 - score)

    def _count(self, rows: Sequence[Row], times: float) -> None:
        leads: dict[tuple[int, int], float] = {}
        for first, second, games, points in rows:
            for one, other, taken in ((first, second, points), (second, first, games - points)):
                self.games[one, other] += times * games
                self.points[one, other] += times * taken
                leads[one, other] = leads.get((one, other), 0) + taken - games / 2
        for entrant in {one for one, _ in leads}:
            self.pairs[entrant] += times
        for meeting, lead in leads.items():
            self._unsplit[meeting] += times * (lead != 0)

    def _fit(self, names: Sequence[str], clusters: Sequence[Cluster]) -> None:
        rated = np.flatnonzero(self.is_rated)
        places = {entrant: place for place, entrant in enumerate(rated.tolist())}
        kept = [
            ([Row(places[a], places[b], games, points) for a, b, games, points in rows], times)
            for rows, times in clusters
            if rows[0].first in places
        ]
        rows = (Row(a, b, n * times, p * times) for own, times in kept for a, b, n, p in own)
        # Whole pairs cancel the first move. Its worth differs between weak and strong players, so
        # one figure for all would let a newcomer stretch the scale.
        ratings = fit([names[it] for it in places], rows, kept, with_advantage=False)
        assert ratings.covariance is not None
        self.elo[rated] = np.array(ratings.elo) - ratings.elo[ANCHOR]
        self._covariance[np.ix_(rated, rated)] = ratings.covariance
        self.notes = ratings.notes

    def lead_over(self, entrant: int, peers: Sequence[int]) -> Floats:
        """The weights that take an entrant's lead over the average of its neighbours.

        A peer counts a third at 280 Elo away, and a tenth at 400.
        """
        weights = np.zeros(len(self.elo))
        known = [it for it in peers if self.is_rated[it]] or [ANCHOR]
        closeness = self.information[entrant, known] ** 2 + 1e-300
        weights[known] = -closeness / closeness.sum()
        weights[entrant] += 1
        return weights

    def margin(self, entrant: int, peers: Sequence[int] = (ANCHOR,)) -> float:
        """The 95% error bar of that lead. It includes the errors of the peers' own ratings."""
        weights, seen = self.lead_over(entrant, peers), self.telling_pairs(entrant) + 0.5
        variance = max(float(weights @ self._covariance @ weights), 0)
        return float(Z_95 * (variance * (1 + _UNSEEN_PAIRS / seen)) ** 0.5)

    def telling_pairs(self, entrant: int) -> float:
        """Its pairs that were not split. Those against a far weaker or stronger one count less."""
        return float(4 * self._unsplit[entrant] @ self.information[entrant])

    def has_perfect_scores(self, entrant: int) -> bool:
        """Whether it took all the points, or none, against each of its opponents."""
        points, games = self.points[entrant], self.games[entrant]
        return bool(np.all(np.isclose(points, 0) | np.isclose(points, games)))
