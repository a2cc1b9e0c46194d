"""Pairs a Swiss round: neighbours in the ranking meet, unless they have met before."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from random import Random
from typing import TypedDict

_MOST_STEPS = 20_000


class Round(TypedDict):
    tables: list[list[int]]
    byes: list[int]


def count_byes(rounds: Sequence[Round]) -> Counter[int]:
    return Counter(contestant for played in rounds for contestant in played["byes"])


def draw_round(points: Sequence[float], earlier: Sequence[Round], seats: int, seed: int) -> Round:
    """`points` must include whatever byes are worth. The seed breaks ties."""
    ranking = list(range(len(points)))
    Random(f"swiss {seed}").shuffle(ranking)
    ranking.sort(key=lambda contestant: -points[contestant])
    # The lowest of those who have sat out least often sit out now.
    from_below = ranking[::-1]
    byes = sorted(from_below, key=count_byes(earlier).__getitem__)[: len(ranking) % seats]
    playing = [contestant for contestant in ranking if contestant not in byes]

    meetings = Counter(
        two for played in earlier for table in played["tables"] for two in combinations(table, 2)
    )
    allowed = 0
    while (tables := _Search(meetings, allowed, seats).seat(playing)) is None:
        allowed += 1
    return Round(tables=tables, byes=byes)


class _Search:
    """Backtracks to find pairings in which no two have met more than `allowed` times."""

    def __init__(self, meetings: Counter[tuple[int, int]], allowed: int, seats: int) -> None:
        self._meetings = meetings
        self._allowed = allowed
        self._seats = seats
        self._steps_left = _MOST_STEPS

    def seat(self, waiting: list[int]) -> list[list[int]] | None:
        if not waiting:
            return []
        first, *others = waiting
        if self._allowed:  # Even where rematches cannot be avoided, new rivals come first.
            others.sort(key=lambda other: self._meetings[min(first, other), max(first, other)])
        for rivals in combinations(others, self._seats - 1):
            self._steps_left -= 1
            if self._steps_left < 0:
                break
            table = sorted([first, *rivals])
            if all(self._meetings[two] <= self._allowed for two in combinations(table, 2)):
                rest = self.seat([it for it in waiting if it not in table])
                if rest is not None:
                    return [table, *rest]
        return None


def bye_points(pairs: int, games_a_pair: int, seats: int) -> int:
    """For the ranking, a bye counts as an even share of the games that it missed."""
    return pairs * games_a_pair // seats
