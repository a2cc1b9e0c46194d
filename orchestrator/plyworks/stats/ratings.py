"""Ratings from one joint maximum-likelihood fit with a first-move advantage.

The effect of each ingredient on a rating is then found by generalised least squares, using the
ratings' covariance.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import NegativeCycleError, bellman_ford, connected_components
from scipy.special import expit, log_expit

from plyworks.stats.pairs import ELO_PER_LOGIT, Z_95

Floats = NDArray[np.float64]
_Sample = tuple[csr_array, Floats, Floats]  # The design matrix, and each row's games and points.

MAX_PLAYERS = 1000

_LONGEST_STEP = 4.0  # In logits. A longer one can land where a pairing's information underflows.

_NEGLIGIBLE = 1e-8


class Row(NamedTuple):
    """Games in which `first` moved before `second`, with the points that `first` took."""

    first: int
    second: int
    games: float
    points: float


# Games that are not independent, since they share an opening, and how often they ended so.
Cluster = tuple[Sequence[Row], float]


class Clusters(NamedTuple):
    """Many of them as arrays, which a large league keeps from one fit to the next."""

    rows: Floats  # A line for each `Row`.
    sizes: NDArray[np.int64]  # By cluster, how many of the rows it has.
    times: Floats

    @classmethod
    def of(cls, clusters: "Sequence[Cluster] | Clusters") -> "Clusters":
        if isinstance(clusters, Clusters):
            return clusters
        return cls(
            _as_array(row for rows, _ in clusters for row in rows),
            np.array([len(rows) for rows, _ in clusters], np.int64),
            np.array([times for _, times in clusters], float),
        )

    @classmethod
    def joined(cls, parts: Iterable["Clusters"]) -> "Clusters":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def owners(self) -> NDArray[np.int64]:
        """Each row's cluster."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


def _as_array(rows: Iterable[Row]) -> Floats:
    return np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(Row._fields))


class Ratings(NamedTuple):
    elo: list[float]
    elo_95: list[float]
    first_move_advantage: float
    notes: list[str]  # They explain each case in which the plain fit does not exist.
    covariance: Floats | None = None  # Of the ratings, if games connect them all.


def fit(
    names: Sequence[str],
    rows: Iterable[Row],
    clusters: Sequence[Cluster] | Clusters = (),
    with_advantage: bool = True,
) -> Ratings:
    """Fits the ratings. Every player needs a game. Without `clusters`, games are independent."""
    played = _merged(rows)
    notes = []
    groups = _components(len(names), [(row.first, row.second) for row in played], "weak")
    if groups.max() > 0:
        notes.append(
            f"No games connect these groups: {_list_groups(names, groups)}. Each averages zero "
            "by itself, so ratings from different groups cannot be compared."
        )
    virtual = _draws_for_perfect_scores(names, played, notes)
    has_advantage = with_advantage and _settle_advantage(len(names), played, virtual, notes)

    model = _Model(groups, has_advantage)
    sample = model.arrays(_as_array(played + virtual))
    logits = model.solve(sample)
    covariance = model.inverse_information(sample, logits)
    if clusters:
        spread = model.spread(played, Clusters.of(clusters), logits, virtual)
        covariance = covariance @ spread @ covariance
    errors = Z_95 * ELO_PER_LOGIT * np.sqrt(np.maximum(np.diag(covariance), 0))
    *elo, advantage = (np.round(logits * ELO_PER_LOGIT, 6) + 0.0).tolist()
    among_all = None if groups.max() > 0 else covariance[:-1, :-1] * ELO_PER_LOGIT**2
    return Ratings(elo, np.round(errors[:-1], 6).tolist(), advantage, notes, among_all)


class _Model:
    """The logistic model. Its parameters, in logits, are each strength and then the advantage."""

    def __init__(self, groups: NDArray[np.int32], has_advantage: bool) -> None:
        self._size = len(groups) + 1
        self._has_advantage = has_advantage
        # Projects on what the games cannot tell: each group's average, and perhaps the advantage.
        self._unknowable = np.zeros((self._size, self._size))
        self._unknowable[:-1, :-1] = (groups[:, None] == groups) / np.bincount(groups)[groups]
        self._unknowable[-1, -1] = not has_advantage

    def solve(self, sample: _Sample) -> Floats:
        """Newton's method, with steps halved until the likelihood rises."""
        design, games, points = sample

        def likelihood(logits: Floats) -> float:
            leads = design @ logits
            return float(points @ log_expit(leads) + (games - points) @ log_expit(-leads))

        logits = np.zeros(self._size)
        for _ in range(200):
            gradient = design.T @ (points - games * expit(design @ logits))
            step = self.inverse_information(sample, logits) @ gradient
            step /= max(np.abs(design @ step).max() / _LONGEST_STEP, 1)
            while np.abs(step).max() > 1e-4 and likelihood(logits + step) < likelihood(logits):
                step /= 2
            logits += step
            if np.abs(step).max() < 1e-9:
                break
        return logits

    def inverse_information(self, sample: _Sample, logits: Floats) -> Floats:
        information = self._information(sample, logits)
        scale = information.diagonal().mean()
        inverse = np.linalg.inv(information + scale * self._unknowable)
        return np.asarray(inverse - self._unknowable / scale)

    def spread(
        self, rows: Sequence[Row], clusters: Clusters, logits: Floats, virtual: list[Row]
    ) -> Floats:
        """How much the clusters' scores varied: the middle of the sandwich estimator."""
        design, games, points = self.arrays(clusters.rows)
        owners = clusters.owners()
        repeats = np.sqrt(clusters.times)[owners]
        surprises = (points - games * expit(design @ logits)) * repeats
        gradients = csr_array((surprises, (owners, np.arange(len(owners))))) @ design
        # One more pair of independent games for each pairing, so that pairs which all ended alike
        # do not claim an error of zero. A perfect score takes the spread that the model expects.
        perfect = {row[:2] for row in virtual}
        extra = [row if row[:2] in perfect else Row(*row[:2], 1, 0) for row in rows] + virtual
        expected = self._information(self.arrays(_as_array(extra)), logits)
        return np.asarray((gradients.T @ gradients).toarray() + expected)

    def _information(self, sample: _Sample, logits: Floats) -> Floats:
        design, games, _ = sample
        leads = design @ logits
        weights = games * expit(leads) * expit(-leads)
        return np.asarray((design.T @ design.multiply(weights[:, None])).toarray())

    def arrays(self, rows: Floats) -> _Sample:
        first, second, games, points = rows.T
        columns = np.concatenate([first, second, np.full(len(rows), self._size - 1)]).astype(int)
        signs = np.repeat([1.0, -1.0, float(self._has_advantage)], len(rows))
        places = (np.tile(np.arange(len(rows)), 3), columns)
        return csr_array((signs, places), shape=(len(rows), self._size)), games, points


def _merged(rows: Iterable[Row]) -> list[Row]:
    sums: dict[tuple[int, int], tuple[float, float]] = {}
    for row in rows:
        games, points = sums.get((row.first, row.second), (0, 0))
        sums[row.first, row.second] = games + row.games, points + row.points
    return [Row(*seats, *totals) for seats, totals in sorted(sums.items()) if totals[0]]


def _scored_against(rows: Iterable[Row]) -> Iterable[tuple[int, int, int]]:
    """Yields (scorer, opponent, seat) for all points taken. The seat is 1 if first, else -1."""
    for row in rows:
        if row.points > 0:
            yield row.first, row.second, 1
        if row.points < row.games:
            yield row.second, row.first, -1


def _draws_for_perfect_scores(names: Sequence[str], rows: list[Row], notes: list[str]) -> list[Row]:
    """The virtual draws that keep the fit finite despite perfect scores.

    A fit is finite only if a chain of points taken leads from every player to every other.
    """
    tiers = _components(len(names), [edge[:2] for edge in _scored_against(rows)], "strong")
    one_sided = sorted({(a, b) for a, b, _ in _scored_against(rows) if tiers[a] != tiers[b]})
    if one_sided:
        shown = _abridged([f"{names[a]} against {names[b]}" for a, b in one_sided], 4)
        notes.append(
            f"A perfect score has no finite rating ({shown}). Such a pairing is rated as if one "
            "more game had been drawn, so the true gap may be far larger."
        )
    return [Row(*seats, 0.5, 0.25) for a, b in one_sided for seats in ((a, b), (b, a))]


def _settle_advantage(
    players: int, played: list[Row], virtual: list[Row], notes: list[str]
) -> bool:
    """Whether the games tell the advantage. If it would be infinite, a virtual draw is added."""
    can_rise, can_fall = (_advantage_is_free(players, played + virtual, it) for it in (1, -1))
    if can_rise and can_fall:
        notes.append(
            "These games cannot tell the first-move advantage from the players' strength, so it "
            "is taken as zero. Play the pairings from both seats."
        )
    elif can_rise or can_fall:
        virtual.append(Row(0, 0, 1, 0.5))
        notes.append(
            f"Moving {'first' if can_rise else 'second'} decided so many games that the "
            "first-move advantage has no finite estimate. It is given as if one more game had "
            "been drawn."
        )
    return not (can_rise and can_fall)


def _advantage_is_free(players: int, rows: list[Row], direction: int) -> bool:
    """Whether the advantage can grow without bound in this direction, at no loss of likelihood."""
    lengths: dict[tuple[int, int], int] = {}
    for scorer, rival, seat in _scored_against(rows):
        lengths[scorer, rival] = min(seat * direction, lengths.get((scorer, rival), 1))
    # The usual case, and quick to see: two players have each scored from the unfavoured seat.
    if any(length + lengths.get((b, a), 1) < 0 for (a, b), length in lengths.items()):
        return False
    from_outside = {(players, player): 1 for player in range(players)}
    try:
        bellman_ford(_graph(players + 1, lengths | from_outside), indices=[players])
    except NegativeCycleError:
        return False
    return True


def _components(players: int, edges: Iterable[tuple[int, int]], kind: str) -> NDArray[np.int32]:
    graph = _graph(players, dict.fromkeys(edges, 1))
    return connected_components(graph, connection="strong" if kind == "strong" else "weak")[1]


def _graph(size: int, lengths: Mapping[tuple[int, int], int]) -> csr_array:
    tails, heads = np.array(list(lengths), dtype=np.int32).T
    return csr_array((np.array(list(lengths.values()), float), (tails, heads)), shape=(size, size))


def _list_groups(names: Sequence[str], groups: NDArray[np.int32]) -> str:
    members = (
        [name for name, its_group in zip(names, groups, strict=True) if its_group == group]
        for group in Counter(groups.tolist())
    )
    return _abridged([f"({_abridged(group, 4)})" for group in members], 6)


def _abridged(items: Sequence[str], most: int) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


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
        """A weighted sum of the effects, or None if the ratings do not determine it."""
        if not np.allclose(weights @ self._knowable, weights, atol=1e-6):
            return None
        variance = max(float(weights @ self._covariance @ weights), 0)
        return Effect(float(weights @ self.values), Z_95 * variance**0.5)
