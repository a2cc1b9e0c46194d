"""What every game's referee provides. Plain Python: importing a referee never loads Numba."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from plyworks_engine.diagram import Diagram
from plyworks_engine.errors import IllegalMoveError, UnreadableMoveError


class Variant(NamedTuple):
    """All that another host needs to open the same game."""

    game: str
    rules: str | None = None
    roster: str | None = None  # The roster's TOML text, never a path.


@dataclass(frozen=True)
class Outcome:
    winner: int | None  # None in a draw.
    reason: str
    drawn_seats: tuple[int, ...] = ()
    details: Mapping[str, object] = field(default_factory=dict)  # JSON-ready, such as points.


class Canonical(NamedTuple):
    """The one position that stands for all its mirror images, and how moves map to and fro."""

    position: Position
    to_canonical: Callable[[str], str]
    from_canonical: Callable[[str], str]


class Position(ABC):
    """An immutable game state. Seats count from 1, and one seat may move twice running."""

    game: Game
    seat: int
    seats: int

    @property
    @abstractmethod
    def text(self) -> str:
        """One line that `Game.parse_position` turns back into the whole state."""

    @property
    @abstractmethod
    def outcome(self) -> Outcome | None:
        """How the game ended, or None while it goes on."""

    @abstractmethod
    def legal_moves(self) -> list[str]:
        """Every legal move in standard notation, in a fixed order. Empty once the game is over."""

    @abstractmethod
    def parse_move(self, text: str) -> str:
        """The standard notation of a legal move, as a person may have typed it."""

    @abstractmethod
    def after(self, move: str) -> Position:
        """The position after one of `legal_moves`. Users' moves go through `parse_move` first."""

    @abstractmethod
    def canonical(self) -> Canonical:
        """The same position for every mirror image, with the same value for each seat."""

    @abstractmethod
    def diagram(self) -> Diagram:
        """The board, for a person to look at."""

    def is_out(self, seat: int) -> bool:
        """Whether the seat has lost, which with three seats can be before the game ends."""
        outcome = self.outcome
        return outcome is not None and seat != outcome.winner and seat not in outcome.drawn_seats

    def replay(self, moves: str) -> Iterator[tuple[str, Position]]:
        """Each move of a typed move list in standard notation, with the position after it."""
        position = self
        for number, typed in enumerate(self.game.split_moves(moves), start=1):
            try:
                move = position.parse_move(typed)
            except (IllegalMoveError, UnreadableMoveError) as error:
                raise type(error)(f"move {number}: {error}") from None
            position = position.after(move)
            yield move, position


class Game(ABC):
    """One game under one rule set or roster."""

    name: ClassVar[str]
    # Whether the scored search looks at every line to its full depth, so that a win or a loss
    # within that depth has its exact distance.
    full_width: ClassVar[bool]
    variant: Variant  # With the defaults filled in.

    @property
    @abstractmethod
    def identity(self) -> str:
        """A short text that differs between two variants whenever their values could."""

    @abstractmethod
    def describe(self) -> dict[str, object]:
        """JSON-ready keys that name the rule set or roster in a result."""

    @abstractmethod
    def start(self, armies: str | None = None) -> Position:
        """The position before the first move."""

    @abstractmethod
    def parse_position(self, text: str) -> Position:
        """The position that a text stands for, as a person may have typed it."""

    @abstractmethod
    def split_moves(self, text: str) -> list[str]:
        """A typed move list, cut into one text for each move."""

    @abstractmethod
    def split_line(self, line: str) -> tuple[Position | None, str]:
        """A file's line as the position (or armies) it opens with, if any, and the moves after."""
