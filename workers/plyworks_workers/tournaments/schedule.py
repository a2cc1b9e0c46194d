"""Everything about a game follows from its index, so that no list of games is ever made.

A table is the contestants who meet. A pair is one opening, played at one table in every seating.
Each opening goes round all the tables before the next, so that early standings are balanced.
"""

from collections.abc import Sequence
from itertools import permutations
from math import comb
from typing import NamedTuple


class Fixture(NamedTuple):
    pair: int
    opening: int
    table: int
    seating: int


class Schedule(NamedTuple):
    seats: int
    games_a_pair: int  # 1 in self-play, where the seatings are all alike.
    tables: int

    def fixture(self, index: int) -> Fixture:
        pair, seating = divmod(index, self.games_a_pair)
        return Fixture(pair, *divmod(pair, self.tables), seating)

    def seed(self, jobs_seed: int, fixture: Fixture, contestants: Sequence[int]) -> int:
        """A game's, whatever other tables there are."""
        table = sum(comb(it, place) for place, it in enumerate(sorted(contestants), start=1))
        return (
            table << 104 | jobs_seed << 40 | fixture.opening * self.games_a_pair + fixture.seating
        )


_SEATINGS = {seats: list(permutations(range(seats))) for seats in (2, 3)}


def seated(table: Sequence[int], seating: int) -> list[int]:
    """The table's contestants by seat."""
    return [table[place] for place in _SEATINGS[len(table)][seating]]
