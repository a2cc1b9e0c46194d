"""Which position a book adds next: the one that a game is likeliest to reach.

As in drop-out expansion (Lincke, 2000), each move of a line has a price, and the cheapest way out
of the book is closed first. Here the price is minus the logarithm of the chance that the move is
played. The book is grown for every seat at once, so a position has a cost for each: that of the
likeliest way out from there, when that seat owns the book.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import lru_cache
from math import log2
from operator import add
from typing import Any

from plyworks_engine.values.findings import Finding
from plyworks_engine.values.scores import PROVED, WIN
from plyworks_workers.books.entry import GAME_OVER, REFUTED, Entry
from plyworks_workers.books.values import is_proved

PLY = 100  # The price of a move that is played half of the time.
NEVER = 1 << 30
PRICING = 2  # Raise this when costs or `Node.dump` change: book files keep both.

_HALVING_POINTS = 8  # At the middle width, a move that loses so many is played half as often.
_DOUBLING_POINTS = 100  # At a drop of so many, each point counts twice: rivals see blunders.
_LESS_CERTAIN = 3  # Without a survey, deep values must stand in for what a rival sees.
_LARGEST_DROP = 400
_STEP = 30  # Even a forced move has a price, so that shorter lines come first.
_OWN_DEVIATION = 100  # In points. The owner plays the book's move, and not its others.
_SETTLED = 2 * PLY  # The move is proved, so a player may find the way unaided.


def price_of_a_point(width: float) -> float:
    return PLY / _HALVING_POINTS * (1 - width) / max(width, 0.004)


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
            self.below = self._costs_as_leaves()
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
            rivals = _rivals_prices(self.entry, self.point)
            self._prices = [rivals] * len(self.below)
            self._prices[self.entry.seat - 1] = _owners_prices(self.entry, self.point, rivals)
        return self._prices

    def learn(self, proved: Finding) -> None:
        """Takes up a proof of the position. Call `refresh` afterwards."""
        self.entry.take_finding(proved)
        self._prices = None

    def _costs_as_leaves(self) -> list[array[int]]:
        entry = self.entry
        took_a_proof = entry.own[entry.movers_view] is not None
        settled = 0 if took_a_proof else min(int(self.point * _LARGEST_DROP), _SETTLED)
        moves = zip(entry.children, entry.searched[entry.movers_view], strict=True)
        costs = [NEVER if key == GAME_OVER else settled * is_proved(it) for key, it in moves]
        rows = [array("i", costs) for _ in range(max(len(entry.own), 2))]
        # The position after the owner's move serves it only through the rival's likeliest reply.
        # That is not known yet, and is taken to be as likely as the likeliest move here.
        if self.point and (reply := min(_rivals_prices(entry, self.point)) - _STEP):
            rows[entry.seat - 1] = array("i", [min(it + reply, NEVER) for it in costs])
        return rows


def _rivals_prices(entry: Entry, point: float) -> list[int]:
    """A rival chooses among the moves that look good to it, in a shallow search or a deep one."""
    drops = _drops(entry.movers_values())
    if not point:
        return [PLY] * len(drops)
    if entry.survey:
        deep, drops = drops, list(entry.survey.drops)
        for index in entry.survey.valued:
            drops[index] = min(drops[index], deep[index])
        for index in entry.links:
            drops[index] = (drops[index] + deep[index]) // 2
    prices, odds = _tables(point if entry.survey else point / _LESS_CERTAIN)
    by_child = dict(zip(entry.children, drops, strict=True))  # Mirror images count once.
    choice = _STEP + int(PLY * log2(max(sum(odds[it] for it in by_child.values()), 1)))
    return [choice + prices[it] for it in drops]


def _owners_prices(entry: Entry, point: float, rivals: list[int]) -> list[int]:
    """Its other moves are worth a look only as far as they may turn out better than the book's."""
    if not point:
        return rivals
    drops, best = _drops(entry.movers_values()), entry.best_index()
    deviation = 0 if drops[best] > REFUTED else _OWN_DEVIATION
    prices = [it + int(point * (deviation + drop)) for it, drop in zip(rivals, drops, strict=True)]
    prices[best] = _STEP
    return prices


@lru_cache(maxsize=16)
def _tables(point: float) -> tuple[list[int], list[float]]:
    """By a move's drop: its price, and how often it is played for each time that the best is."""
    prices = [int(point * it * (1 + it / _DOUBLING_POINTS)) for it in range(_LARGEST_DROP + 1)]
    return prices, [2 ** (-it / PLY) for it in prices]


def _drops(values: Sequence[int]) -> list[int]:
    """An estimate may yet prove as good as a proved win, so drops count from the best estimate."""
    top = max(values)
    if top <= -PROVED:
        return [0] * len(values)
    if top >= PROVED:
        top = max((value for value in values if -PROVED < value < PROVED), default=PROVED)
    least = top - _LARGEST_DROP
    return [0 if it >= top else _LARGEST_DROP if it <= least else top - it for it in values]
