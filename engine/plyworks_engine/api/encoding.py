"""A game as a neural network sees it: a number for each move, and an array for each position."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from plyworks_engine.api.game import Position


class Encoding(ABC):
    """It is for one rule set or roster, and one number of seats.

    Within a match, its methods are given a `MatchPosition`.
    """

    actions: int  # Every move has a number below this.
    shape: tuple[int, ...]  # Of an observation.
    dtype = "uint8"  # NumPy's name for the type of an observation's numbers.
    bounds: tuple[float, float] = (0, 1)  # The least and the greatest of those numbers.
    version = 1  # Raise it when any number changes its meaning.
    decides_legal_moves = True  # Whether equal observations always have the same legal actions.

    @abstractmethod
    def action(self, position: Position, move: str) -> int:
        """The number of one of the position's legal moves."""

    @abstractmethod
    def observe(self, position: Position, seat: int) -> Sequence[float]:
        """The position as the seat sees it, flattened with the last axis changing fastest."""

    def legal_actions(self, position: Position) -> list[int]:
        """In the order of `legal_moves`. Override it only for speed."""
        return [self.action(position, move) for move in position.legal_moves()]


class ListedEncoding(Encoding):
    """Numbers a move by its place in a list of all the moves that its seat could ever make."""

    def __init__(self, shape: tuple[int, ...], moves_by_seat: Sequence[Sequence[str]]) -> None:
        self.shape, self.actions = shape, max(map(len, moves_by_seat))
        self._numbers = [{move: n for n, move in enumerate(moves)} for moves in moves_by_seat]

    def action(self, position: Position, move: str) -> int:
        return self._numbers[position.seat - 1][move]

    def legal_actions(self, position: Position) -> list[int]:
        return list(map(self._numbers[position.seat - 1].__getitem__, position.legal_moves()))
