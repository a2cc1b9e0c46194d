"""Whom a league's entrant plays next, and when its rating is precise enough.

Games come in rounds. Only the width of the interval ends them, and never the rating itself, so
stopping hardly biases either.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from plyworks.stats.anchored import Scale
from plyworks.stats.pairs import ELO_PER_LOGIT, Z_95

Table = tuple[int, ...]  # The entrants who meet, in rising order.
Verdict = Literal["precise", "perfect", "split"]

_FIRST_OPPONENTS, _FIRST_PAIRS = 5, 10
_FEWEST_IN_A_ROUND = 4
_ENOUGH_PAIRS, _ENOUGH_TELLING_PAIRS = 30, 10  # For the normal approximation.
_HOPELESS_PAIRS = 100
_SAFETY = 0.98  # Other entrants' later games shift an error bar a little, either way.
_SHARE_OF_THE_REST = 0.8  # Of the pairs that seem to be missing, so that few are played in vain.
_CHOICES_A_ROUND = 12


class Goal(NamedTuple):
    entrant: int
    peers: Sequence[int]  # Its error bar is relative to these.
    precision: float


def verdict(scale: Scale, goal: Goal) -> Verdict | None:
    """Why the entrant needs no more games, if so."""
    entrant = goal.entrant
    pairs, telling = scale.pairs[entrant], scale.telling_pairs(entrant)
    if not scale.is_rated[entrant] or pairs < _ENOUGH_PAIRS:
        return None
    if scale.has_perfect_scores(entrant):
        return "perfect" if pairs >= _HOPELESS_PAIRS else None
    if telling >= _ENOUGH_TELLING_PAIRS:
        return "precise" if _excess(scale, goal) <= 0 else None
    # What its pairs would count for if none had been split.
    possible = 2 * scale.games[entrant] @ scale.information[entrant]
    return "split" if pairs >= _HOPELESS_PAIRS and telling < 0.02 * possible else None


def round_size(scale: Scale, goal: Goal) -> int:
    """The pairs of the next round. They at most double those so far."""
    pairs = float(scale.pairs[goal.entrant])
    if not scale.is_rated[goal.entrant]:
        return _FIRST_PAIRS
    is_measured = scale.telling_pairs(goal.entrant) >= _ENOUGH_TELLING_PAIRS
    growth = _SHARE_OF_THE_REST * _excess(scale, goal) if is_measured else 1
    wanted = max(min(max(growth, 0.02), 1) * pairs, min(_ENOUGH_PAIRS - pairs, pairs))
    return max(math.ceil(wanted), _FEWEST_IN_A_ROUND)


def pairs_to_go(scale: Scale, goal: Goal) -> int:
    """A guess, for the job's progress."""
    if not scale.is_rated[goal.entrant]:
        return math.ceil(2 * (Z_95 * ELO_PER_LOGIT / goal.precision) ** 2)  # As between equals.
    return math.ceil(float(scale.pairs[goal.entrant]) * _excess(scale, goal))


def _excess(scale: Scale, goal: Goal) -> float:
    """By what share its games must grow."""
    return (scale.margin(goal.entrant, goal.peers) / (_SAFETY * goal.precision)) ** 2 - 1


def choose_tables(
    scale: Scale,
    goal: Goal,
    field: Sequence[int],
    seats: int,
    pairs: int,
    spent: Collection[Table] = (),
) -> Counter[Table]:
    """Shares out the pairs among the tables at which they narrow the error bar most.

    `spent` tables only repeat their games. The answer is empty if no others are left.
    """
    entrant = goal.entrant
    opponents = [it for it in field if it != entrant]
    if not scale.is_rated[entrant]:
        return _placing_tables(scale, goal, opponents, seats, pairs)
    lead, before = scale.lead_over(entrant, goal.peers), scale.expected_covariance
    # The covariance is `before` less the outer product of each of these with itself. The whole
    # matrix would cost too much to update when hundreds of entrants are rated at once.
    gained = np.zeros((0, len(lead)))
    reach, variances = before @ lead, before.diagonal()
    chosen: Counter[Table] = Counter()
    for share in _shares(pairs, _CHOICES_A_ROUND):
        games = share * math.factorial(seats)
        own = before[entrant] - gained[:, entrant] @ gained
        spread = variances[entrant] + variances - 2 * own
        noise = 1 / (scale.information[entrant] * games + 1e-300)
        gains = (reach[entrant] - reach) ** 2 / (spread + noise)
        ranked = sorted(opponents, key=(-gains).tolist().__getitem__)
        tables = (tuple(sorted((entrant, *it))) for it in combinations(ranked, seats - 1))
        if (table := next((it for it in tables if it not in spent), None)) is None:
            break
        chosen[table] += share
        for one, other in combinations(table, 2):
            column = before[one] - before[other] - (gained[:, one] - gained[:, other]) @ gained
            weight = scale.information[one, other] * games
            column *= math.sqrt(weight / (1 + weight * (column[one] - column[other])))
            gained = np.vstack([gained, column])
            reach, variances = reach - column * (column @ lead), variances - column**2
    return chosen


def _placing_tables(
    scale: Scale, goal: Goal, opponents: list[int], seats: int, pairs: int
) -> Counter[Table]:
    """A few pairs at each level, from the strongest of its peers down to the weakest."""
    others = [it for it in opponents if it not in goal.peers]
    ranked = sorted(goal.peers, key=lambda it: (-scale.elo[it], -it))
    ranked += others[: max(seats - 1 - len(ranked), 0)]
    shares = _shares(pairs, _FIRST_OPPONENTS)
    places = np.linspace(0, len(ranked) - seats + 1, len(shares)).round().astype(int)
    chosen: Counter[Table] = Counter()
    for place, share in zip(places, shares, strict=True):
        chosen[tuple(sorted((goal.entrant, *ranked[place : place + seats - 1])))] += share
    return chosen


def _shares(total: int, most: int) -> list[int]:
    parts = min(total, most)
    return [(total + it) // parts for it in range(parts)]
