"""A league's ratings: the joint fit, with the first entrant held at 0.

The error against a distant anchor is mostly that of the entrants in between, which a newcomer's
own games hardly reduce. So each rating also has an error against its neighbours on the list.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from plyworks.stats.pairs import ELO_PER_LOGIT, Z_95
from plyworks.stats.ratings import Cluster, Clusters, Floats, Row, fit

ANCHOR = 0

# Pairs that were all split show no spread. Allowing for this many more that were not makes the
# error bar as wide as the exact bound for a single pairing.
_UNSEEN_PAIRS = 3.0
_PRIOR = 0.01  # In logits to the power of -2. It keeps an entrant without games finite.


class Scale:
    """Arrays are by entrant. One that no games connect to the anchor is not rated, and has 0."""

    def __init__(self, names: Sequence[str], clusters: Sequence[Cluster] | Clusters) -> None:
        size, clusters = len(names), Clusters.of(clusters)
        self.pairs = np.zeros(size)
        self.games, self.points, self._unsplit = np.zeros((3, size, size))
        self._by_seat = np.zeros((size, size, 2))  # The games and the points of the first mover.
        self._count(clusters)
        groups = connected_components(self.games > 0, directed=False)[1]
        self.is_rated = groups == groups[ANCHOR]
        self.elo, self._covariance = np.zeros(size), np.zeros((size, size))
        self.notes: list[str] = []
        if self.is_rated.sum() > 1:
            self._fit(names, clusters)
        score = expit((self.elo[:, None] - self.elo) / ELO_PER_LOGIT)
        # What a game between two entrants tells, in logits to the power of -2. At most a quarter.
        self.information: Floats = score * (1 - score)

    def _count(self, clusters: Clusters) -> None:
        size, owners = len(self.pairs), clusters.owners()
        first, second = clusters.rows[:, :2].T.astype(int)
        results = clusters.rows[:, 2:]
        np.add.at(self._by_seat, (first, second), results * clusters.times[owners, None])
        games, points = self._by_seat.transpose(2, 0, 1)
        self.games, self.points = games + games.T, points + (games - points).T

        # Each cluster counts once for an entrant or a meeting, however many of its rows have it.
        present = np.unique(np.concatenate([owners * size + first, owners * size + second]))
        np.add.at(self.pairs, present % size, clusters.times[present // size])
        low, high = np.minimum(first, second), np.maximum(first, second)
        meetings, of_rows = np.unique((owners * size + low) * size + high, return_inverse=True)
        leads = np.sign(second - first) * (results[:, 1] - results[:, 0] / 2)
        unsplit = meetings[np.bincount(of_rows, leads, len(meetings)) != 0]
        cluster, one, other = unsplit // size**2, unsplit // size % size, unsplit % size
        np.add.at(self._unsplit, (one, other), clusters.times[cluster])
        self._unsplit = self._unsplit + self._unsplit.T

    def _fit(self, names: Sequence[str], clusters: Clusters) -> None:
        rated, places = np.flatnonzero(self.is_rated), np.cumsum(self.is_rated) - 1
        is_kept = self.is_rated[clusters.rows[:, 0].astype(int)]
        kept_rows, owners = clusters.rows[is_kept], np.unique(clusters.owners()[is_kept])
        kept_rows[:, :2] = places[kept_rows[:, :2].astype(int)]
        kept = Clusters(kept_rows, clusters.sizes[owners], clusters.times[owners])
        sums = self._by_seat[np.ix_(rated, rated)]
        first, second = np.nonzero(sums[:, :, 0])
        rows = map(Row, first.tolist(), second.tolist(), *sums[first, second].T.tolist())
        # Whole pairs cancel the first move. Its worth differs between weak and strong players, so
        # one figure for all would let a newcomer stretch the scale.
        ratings = fit([names[it] for it in rated.tolist()], rows, kept, with_advantage=False)
        assert ratings.covariance is not None
        self.elo[rated] = np.array(ratings.elo) - ratings.elo[ANCHOR]
        self._covariance[np.ix_(rated, rated)] = ratings.covariance
        self.notes = ratings.notes

    @cached_property
    def expected_covariance(self) -> Floats:
        """As the model has it, which is what a plan for games yet to be played can go by."""
        links = self.games * self.information
        return np.asarray(np.linalg.inv(np.diag(links.sum(axis=1) + _PRIOR) - links))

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
