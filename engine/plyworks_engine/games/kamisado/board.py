"""Kamisado's board and towers: where they stand, and how each rank of tower may move.

Inside this package a `side` is 0 for seat 1 and 1 for seat 2, a colour is an index into
`COLOUR_LETTERS`, and a tower is `8 * side + colour`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from plyworks_engine.referee import Game, Position, Variant, mirror_square

COLOUR_LETTERS = "ngrykpbo"
COLOUR_NAMES = ("brown", "green", "red", "yellow", "pink", "purple", "blue", "orange")
ANY_COLOUR = 8  # The forced colour before a round's first move.

_RANKS_FROM_1 = "ngrykpbo pnybgkor bynprokg yrgnobpk kpbongry gkorpnyb rokgbynp obpkyrgn"
SQUARE_COLOURS = tuple(COLOUR_LETTERS.index(letter) for letter in _RANKS_FROM_1 if letter != " ")

# By side.
FORWARD = (8, -8)
HOME_ROWS = (0xFF, 0xFF << 56)
GOAL_ROWS = (0xFF << 56, 0xFF)

# By rank. A tower also pushes as many towers as its rank.
RANK_NAMES = ("plain", "sumo", "double sumo", "triple sumo")
LONGEST_MOVE = (7, 5, 3, 1)
POINTS = (1, 2, 4, 8)
TRIPLE_SUMO = 3

DIRECTION_NAMES = ("left", "forward", "right")  # As the mover sees them.

Refill = Literal["left", "right"]
REFILLS: tuple[Refill, Refill] = ("left", "right")

_MIRRORED_TOWERS = tuple(tower ^ 7 for tower in range(16))


def _line(side: int, square: int, direction: int) -> tuple[int, ...]:
    rank_step = -1 if side else 1
    file_step = (direction - 1) * rank_step
    rank, file = divmod(square, 8)
    points = ((rank + rank_step * far, file + file_step * far) for far in range(1, 8))
    return tuple(8 * rank + file for rank, file in points if 0 <= rank < 8 and 0 <= file < 8)


# LINES[side][square][direction]: the squares ahead, nearest first.
LINES = tuple(
    tuple(tuple(_line(side, square, direction) for direction in range(3)) for square in range(64))
    for side in range(2)
)


def mirror_colour(colour: int) -> int:
    """The colour that takes this one's place when the board is flipped left to right."""
    return colour if colour == ANY_COLOUR else 7 - colour


class Towers(NamedTuple):
    squares: tuple[int, ...]  # Both are indexed by tower.
    ranks: tuple[int, ...]

    def destinations(self, tower: int) -> list[int]:
        """Where the tower can go, with the step of a push last."""
        found = []
        for line in LINES[tower >> 3][self.squares[tower]]:
            for square in line[: LONGEST_MOVE[self.ranks[tower]]]:
                if square in self.squares:
                    break
                found.append(square)
        pushed = self.pushed_by(tower)
        return [*found, self.squares[pushed[0]]] if pushed else found

    def is_blocked(self, tower: int) -> bool:
        for line in LINES[tower >> 3][self.squares[tower]]:
            if line and line[0] not in self.squares:
                return False
        return not self.pushed_by(tower)

    def pushed_by(self, tower: int) -> list[int]:
        """The towers that this one would shove, nearest first. Empty if it cannot push."""
        side, rank = tower >> 3, self.ranks[tower]
        pushed: list[int] = []
        for square in LINES[side][self.squares[tower]][1][: rank + 1]:
            if square not in self.squares:
                return pushed
            other = self.squares.index(square)
            if other >> 3 == side or self.ranks[other] >= rank:
                break
            pushed.append(other)
        return []

    def moved(self, tower: int, target: int, pushed: Iterable[int] = ()) -> Towers:
        squares = list(self.squares)
        squares[tower] = target
        for other in pushed:
            squares[other] += FORWARD[tower >> 3]
        return Towers(tuple(squares), self.ranks)

    def promoted(self, tower: int) -> Towers:
        ranks = list(self.ranks)
        ranks[tower] = min(ranks[tower] + 1, TRIPLE_SUMO)
        return Towers(self.squares, tuple(ranks))

    def refilled(self, refill: Refill) -> Towers:
        """Every tower back on its home row, both seats filling from their own left or right."""
        squares = list(self.squares)
        for side in range(2):
            # After this XOR, squares count up from the seat's home row and its chosen side.
            view = (63 if side else 0) ^ (7 if refill == "right" else 0)
            in_order = sorted((self.squares[t] ^ view, t) for t in range(8 * side, 8 * side + 8))
            for place, (_, tower) in enumerate(in_order):
                squares[tower] = place ^ view
        return Towers(tuple(squares), self.ranks)

    def mirrored(self) -> Towers:
        """Flipped left to right, with colours swapped so that the board looks the same."""
        squares, ranks = self
        return Towers(
            tuple([mirror_square(squares[tower]) for tower in _MIRRORED_TOWERS]),
            tuple([ranks[tower] for tower in _MIRRORED_TOWERS]),
        )


class RuleSet(Game):
    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.rules = str(variant.rules)
        self.official = self.rules == "official"


class TowerPosition(Position):
    game: RuleSet
    towers: Towers
    forced: int  # The colour that must move.
    deadlocked: bool
    winning_tower: int | None
