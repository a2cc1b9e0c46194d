"""Everything about a game follows from its index, so that no list of games is ever made.

A table is the contestants who meet. A pair is one opening, played at one table in every seating.
Each opening goes round all the tables before the next, so that early standings are balanced.
"""

from collections.abc import Sequence
from itertools import permutations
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


_SEATINGS = {seats: list(permutations(range(seats))) for seats in (2, 3)}


def seated(table: Sequence[int], seating: int) -> list[int]:
    """The table's contestants by seat."""
    return [table[place] for place in _SEATINGS[len(table)][seating]]
