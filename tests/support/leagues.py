"""A league of made-up entrants, whose games are drawn by lot for the real pairing and rating."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from plyworks.stats.anchored import Scale
from plyworks.stats.pairing import Goal, Table, choose_tables, round_size, verdict
from plyworks.stats.pairs import expected_score
from plyworks.stats.ratings import Row

_POINTS = (0.0, 0.5, 1.0)


class SimulatedLeague:
    """`lopsided` is the share of openings whose luck goes to one seat in both games of a pair.

    A negative one gives it to one player instead. Between equals, `draws` is the share of draws,
    and `advantage` is what moving first adds to the score.
    """

    def __init__(
        self,
        truth: Sequence[float],
        seed: int,
        draws: float = 0.2,
        lopsided: float = 0.4,
        advantage: float = 0.05,
    ) -> None:
        self.truth = np.array(truth, float)
        self.pairs: Counter[Table] = Counter()
        self._ways: Counter[tuple[int, int, float, float]] = Counter()
        self._random = np.random.default_rng(seed)
        self._draws, self._lopsided, self._advantage = draws, lopsided, advantage

    def play(self, tables: Mapping[Table, int]) -> None:
        for (one, other), pairs in tables.items():
            self.pairs[one, other] += pairs
            luck, own = self._random.random((2, pairs))
            is_shared = self._random.random(pairs) < abs(self._lopsided)
            again = np.where(is_shared, luck if self._lopsided > 0 else 1 - luck, own)
            ways = 3 * self._half_points(one, other, luck) + self._half_points(other, one, again)
            counts = np.bincount(ways, minlength=9).tolist()
            for way, times in zip(product(_POINTS, repeat=2), counts, strict=True):
                self._ways[one, other, *way] += times

    def _half_points(self, first: int, second: int, luck: np.ndarray) -> np.ndarray:
        score = expected_score(self.truth[first] - self.truth[second])
        score += 4 * self._advantage * score * (1 - score)
        half_draws = 2 * self._draws * score * (1 - score)
        return (luck < score - half_draws).astype(int) + (luck < score + half_draws)

    def scale(self) -> Scale:
        clusters = [
            ([Row(one, other, 1, home), Row(other, one, 1, away)], times)
            for (one, other, home, away), times in self._ways.items()
            if times
        ]
        return Scale([str(it) for it in range(len(self.truth))], clusters)

    def rate(self, entrant: int, precision: float, as_gauntlet: bool = False) -> Scale:
        """The entrant joins those before it. In a gauntlet it plays them all equally often."""
        goal = Goal(entrant, range(entrant), precision)
        while not verdict(scale := self.scale(), goal):
            pairs = round_size(scale, goal)
            if as_gauntlet:
                self.play({(it, entrant): -(-pairs // entrant) for it in goal.peers})
            else:
                self.play(choose_tables(scale, goal, goal.peers, 2, pairs))
        return scale

    def holds(self, scale: Scale, entrant: int, peers: Sequence[int]) -> bool:
        """Whether the entrant's interval against these peers holds its true lead over them."""
        error = scale.lead_over(entrant, peers) @ (scale.elo - self.truth)
        return bool(abs(error) <= scale.margin(entrant, peers))


def ladder(entrants: int, span: float) -> list[float]:
    """Evenly spaced ratings, and one more step for a new strongest entrant."""
    return [span * it / (entrants - 1) for it in range(entrants + 1)]
