"""Drop-out priority (Lincke, 2000): what it costs a rival to lead a seat out of the book.

A line costs one `PLY` for each move, and more for each move that is not the book's, by how much
worse it is. The cheapest way out is closed first. The book is grown for every seat at once, so a
position has a cost for each: that of the cheapest way out from there, when that seat owns the book.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import lru_cache
from operator import add
from typing import Any

from plyworks_engine.values.scores import PROVED, WIN
from plyworks_workers.books.entry import GAME_OVER, Entry
from plyworks_workers.books.values import is_proved

PLY = 100
NEVER = 1 << 30

# In points of score. At the middle width, so many are as dear as one more ply.
_POINTS_FOR_A_PLY = 25
_DEVIATION = 5  # What an equally good move is charged, so that best-first follows one line.
_LARGEST_DROP = 400
_OWN_DEVIATION = 250  # The owner plays the book's move, so its others are only worth a look.
_OWN_FACTOR = 4
_SETTLED = 400  # The search of the move has proved it, so a player will find the way unaided.


def price_of_a_point(width: float) -> float:
    return PLY / _POINTS_FOR_A_PLY * (1 - width) / max(width, 0.004)


class Node:
    """An entry, with what the planner needs to find the cheapest way out below it."""

    __slots__ = (
        "_prices",
        "below",
        "costs",
        "entry",
        "is_proved",
        "parents",
        "ply",
        "point",
        "root",
        "value",
    )

    def __init__(self, entry: Entry, point: float, stored: Sequence[Any] | None = None) -> None:
        self.entry = entry
        self.point = point
        self._prices: list[list[int]] | None = None
        self.value: list[int] = []
        self.costs: list[int] = []
        self.parents: list[Sequence[int]] = []  # Each a key, and the index of the move there.
        self.ply = 0  # Only a hint, to back values up in a good order.
        self.root: int | None = None
        # For each owner, the cost of getting out after each move.
        self.below: list[array[int]]
        if stored is None:
            leaves = self._costs_as_leaves()
            self.below = [leaves[:] for _ in range(max(len(entry.own), 2))]
        else:
            below, self.value, self.costs, self.parents, self.ply, self.root = stored
            self.below = [array("i", row) for row in below]
        self.is_proved = bool(self.value) and is_proved(self.value[entry.movers_view])

    @classmethod
    def load(cls, record: Sequence[Any], point: float) -> Node:
        return cls(Entry.load(record[0]), point, record[1:])

    def dump(self) -> list[Any]:
        below = [row.tobytes() for row in self.below]
        return [self.entry.dump(), below, self.value, self.costs, self.parents, self.ply, self.root]

    def take_from(self, child: Node, index: int) -> None:
        """Records what is known of the position after a move. Call `refresh` afterwards."""
        if self.entry.link(index, child.value, child.entry):
            self._prices = None
        for row, cost in zip(self.below, child.costs, strict=True):
            row[index] = cost

    def refresh(self) -> bool:
        """Works out the value and the costs again, and returns whether either has changed."""
        value = self.value
        if self._prices is None:
            value = self.entry.value()
            self.is_proved = is_proved(value[self.entry.movers_view])
        costs = [
            min(NEVER, *map(add, prices, below))
            for prices, below in zip(self.prices(), self.below, strict=True)
        ]
        if len(value) > 1:
            costs = [NEVER if it == -WIN else cost for it, cost in zip(value, costs, strict=True)]
        changed = value != self.value or costs != self.costs
        self.value, self.costs = value, costs
        return changed

    def prices(self) -> list[list[int]]:
        """For each owner of the book, what each move here costs."""
        if self._prices is None:
            drops, best = _drops(self.entry.movers_values()), self.entry.best_index()
            rivals, own = ([table[it] for it in drops] for table in _price_tables(self.point))
            rivals[best] = own[best] = PLY
            self._prices = [rivals] * len(self.below)
            self._prices[self.entry.seat - 1] = own
        return self._prices

    def _costs_as_leaves(self) -> array[int]:
        entry = self.entry
        took_a_proof = entry.own[entry.movers_view] is not None
        settled = 0 if took_a_proof else int(self.point * _SETTLED)
        moves = zip(entry.children, entry.searched[entry.movers_view], strict=True)
        return array(
            "i", [NEVER if key == GAME_OVER else settled * is_proved(it) for key, it in moves]
        )


@lru_cache(maxsize=16)
def _price_tables(point: float) -> tuple[list[int], list[int]]:
    """A move's price by its drop, for the owner's rival and for the owner."""
    drops = range(_LARGEST_DROP + 1)
    return (
        [PLY + int(point * (_DEVIATION + drop)) for drop in drops],
        [PLY + int(point * (_OWN_DEVIATION + _OWN_FACTOR * drop)) for drop in drops],
    )


def _drops(values: Sequence[int]) -> list[int]:
    """An estimate may yet prove as good as a proved win, so drops count from the best estimate."""
    top = max(values)
    if top <= -PROVED:
        return [0] * len(values)
    if top >= PROVED:
        top = max((value for value in values if -PROVED < value < PROVED), default=PROVED)
    least = top - _LARGEST_DROP
    return [0 if it >= top else _LARGEST_DROP if it <= least else top - it for it in values]
