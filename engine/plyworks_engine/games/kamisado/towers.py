"""Where the sixteen towers stand, and how they move. Whose turn it is plays no part here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from plyworks_engine.games.kamisado.board import FORWARD, LINES, LONGEST_MOVE, TRIPLE_SUMO
from plyworks_engine.referee import mirror_square

Refill = Literal["left", "right"]
REFILLS: tuple[Refill, Refill] = ("left", "right")

_MIRRORED_TOWERS = tuple(tower ^ 7 for tower in range(16))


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
