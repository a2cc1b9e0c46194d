"""The optional capabilities: groups of methods that only some games or positions have.

A game takes part by defining any of a capability's methods. It may also inherit from the
capability, so that a type checker compares the signatures. Callers always ask with `of`, as in
`Narration.of(position).is_push(move)`, and get the default for a method that the game leaves out.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from types import FunctionType
from typing import Any, NamedTuple, Protocol, Self, TypeVar, cast

from plyworks_engine.api.encoding import Encoding
from plyworks_engine.api.game import Game, Position, no_armies
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.scores import SCALE

Matrix = Sequence[Sequence[float]]


class Block(NamedTuple):
    """Inputs that learn together: one for each kind of thing and each fact about it.

    Input `first + kind * stride + fact` has no weights of its own. It is a blend of the block's,
    one for each pair of a kind's trait and a fact's trait. So a rare kind learns from those that
    are like it, and one that was never seen is understood. Traits count in sixteenths. The
    names "mixer", "outputs" and "spreads" are the network's own.
    """

    name: str  # Weights files know it by this. Blocks of one name share their weights.
    first: int
    kinds: Matrix  # The traits of each.
    facts: Matrix
    stride: int


class Inputs(NamedTuple):
    """The facts that a network may be told of a position, each a number below `size`."""

    size: int
    outputs: int = 1  # A position's first input picks an output layer, if it is below this.
    blocks: tuple[Block, ...] = ()  # They may overlap. Without any, each input learns alone.
    scale: int = SCALE  # Of the game's estimates.
    version: int = 1  # Raise it when the inputs change their meaning: older weights are refused.


class _GameCapability(Game):
    @classmethod
    def of(cls, game: Game) -> Self:
        """The same game, typed for calling this capability's methods."""
        return cast(Self, game)


class _PositionCapability(Position):
    @classmethod
    def of(cls, position: Position) -> Self:
        """The same position, typed for calling this capability's methods."""
        return cast(Self, position)


_Capability = TypeVar("_Capability", bound=type)


def _capability(capability: _Capability) -> _Capability:
    """Gives its defaults to every game or position, where callers and `super()` find them."""
    core = Game if issubclass(capability, Game) else Position
    for name, method in vars(capability).items():
        if isinstance(method, FunctionType) and not name.startswith("_"):
            setattr(core, name, method)
    return capability


@_capability
class ThreeSeats(_PositionCapability):
    """What a tournament or a live game of three seats needs beyond the rules."""

    def after_forfeit(self, seat: int) -> Position | None:
        """The position after a seat leaves, or None if the others cannot play on without it."""
        return None

    def rotated(self, steps: int) -> Position | None:
        """This start with its armies moved on by so many seats, or None if it is more than that."""
        return None


@_capability
class Narration(_PositionCapability):
    """Moves in the words that the game's players use."""

    def players_notation(self, move: str) -> str:
        """One of `legal_moves` as players write it, if they have a notation of their own."""
        return move

    def is_push(self, move: str) -> bool:
        """Whether one of `legal_moves` shoves other pieces along."""
        return False


@_capability
class ChessFiles(_GameCapability):
    """The game has chess's own files: standard PGN and Polyglot books.

    Its `players_notation` is SAN, and its positions' texts are FENs.
    """

    def has_chess_files(self) -> bool:
        return False

    def move_number(self, position: Position) -> str | None:
        """What a score sheet puts before the next move, as in 12. for White and 12... for Black."""
        return None

    def san_line(self, start: Position, moves: Sequence[str]) -> list[str]:
        """The SAN of legal moves that follow each other."""
        return list(moves)

    def read_san_line(
        self, start: Position, written: Sequence[str]
    ) -> tuple[list[str], Position] | None:
        """The moves and the last position, quickly. None if `parse_move` must look at them."""
        return None

    def polyglot_key(self, position: Position) -> int:
        raise InputError(f"Polyglot books are for chess, and not for {self.title}")

    def polyglot_move(self, position: Position, move: str) -> int:
        raise InputError(f"Polyglot books are for chess, and not for {self.title}")


class ArmyPiece(NamedTuple):
    letter: str
    name: str
    price: int
    level: int  # Of its Super, or 0.


@_capability
class Armies(_GameCapability):
    """Each contestant brings its own pieces. The game also sets `example_armies`."""

    def read_army(self, text: str, seats: int) -> str:
        """One contestant's army in standard notation. A / joins the seats' armies."""
        raise no_armies(self)

    def army_pieces(self, army: str) -> list[ArmyPiece]:
        """The pieces of an army from `read_army`, so that a tournament can value each."""
        return []

    def seats_for_army(self, text: str) -> int:
        """The number of seats in the game that this army is meant for."""
        return self.seat_counts[0]


# A scored search from cleared tables, for the seat whose move in a match is being chosen.
MatchSearch = Callable[[Position, Limits], Finding]


class Match(ABC):
    """One moment of a match of two seats. Between rounds, one of `round_choices` is the move."""

    length: str  # One of `Game.match_lengths`.
    points: tuple[int, int]  # By seat.
    round: int
    position: Position

    @property
    @abstractmethod
    def seat(self) -> int:
        """The seat that moves or chooses."""

    @property
    @abstractmethod
    def winner(self) -> int | None: ...

    @property
    @abstractmethod
    def text(self) -> str:
        """The state of the match, and then the position's text."""

    @abstractmethod
    def legal_moves(self) -> list[str]: ...

    @abstractmethod
    def parse_move(self, text: str) -> str: ...

    @abstractmethod
    def after(self, move: str) -> Match: ...

    @abstractmethod
    def choose(self, search: MatchSearch, limits: Limits) -> Finding:
        """The engine's choice, as a finding whose line begins with one of `legal_moves`."""

    @property
    def is_between_rounds(self) -> bool:
        return self.position.outcome is not None and self.winner is None


@_capability
class Matches(_GameCapability):
    """Rounds are played until a seat has enough points. The game also sets `match_lengths`."""

    def begin_match(self, length: str, position: Position) -> Match:
        """A match of one of `match_lengths`, at 0-0."""
        raise InputError(f"{self.title} has no matches")

    def parse_match(self, text: str) -> Match:
        """The match that a `Match.text` stands for."""
        raise InputError(f"{self.title} has no matches")


@_capability
class Rounds(_PositionCapability):
    """A position as one round of a match: what it scores, and which round follows."""

    def next_round(self, choice: str) -> Position | None:
        """The start that one of `Game.round_choices` leads to, if a match goes on from here."""
        return None

    def winning_points(self, seat: int) -> list[int]:
        """What a win by the seat can score in a match, the least first."""
        return [1]

    def playing_for(self, seat: int, points: int) -> Position:
        """The same position, in which searches count the seat's win for fewer points as a loss."""
        return self

    def scorer(self) -> str | None:
        """The name of the piece that has won a finished round."""
        return None


class Pi2cCodec(Protocol):
    """A game's positions and moves in the JSON of the PI2C protocol."""

    def can_write(self, position: Any) -> bool: ...

    def write_state(self, position: Any, names: Sequence[str]) -> dict[str, Any]: ...

    def read_state(self, state: Any) -> Position: ...

    def write_move(self, position: Any, move: str) -> Any: ...

    def read_move(self, position: Any, move: Any) -> str: ...

    def move_after_the_end(self, position: Any) -> str | None:
        """What to play where a runner goes on although the game is over."""


@_capability
class Pi2c(_GameCapability):
    """Bots that speak PI2C can play the game. It also sets `pi2c_rules`."""

    def pi2c(self) -> Pi2cCodec:
        raise InputError(f"PI2C does not have {self.title}")

    def pi2c_setup(self, random: Random) -> Position:
        """A setup that the PI2C runner might deal. Its bots may have tables for only those."""
        return self.random_setup(random)


@_capability
class Trainable(_GameCapability):
    """`plyworks train` can fit a network that corrects the kernel's evaluation."""

    def inputs(self) -> Inputs | None:
        """What the kernel's `list_inputs` chooses from. Without them, nothing can be trained."""
        return None

    def shipped_weights(self, seats: int) -> Path | None:
        """The file of weights to play with where a user gives none, under any rules or roster."""
        return None

    def training_setup(self, random: Random, seats: int) -> Position:
        """Where a training game begins. It should be like those that people choose."""
        return self.random_setup(random, seats)


@_capability
class Encodable(_GameCapability):
    """The game can be exported as arrays, and played as a PettingZoo environment."""

    def encoding(self, seats: int) -> Encoding:
        """Its numbering of moves and its observations, for one of `seat_counts`."""
        raise InputError(
            f"{self.title} has no numbering of its moves and no observations: a game gets them "
            "from a method `encoding`, which docs/games.md describes"
        ).at("game")


def has_encoding(game: type[Game]) -> bool:
    return cast(type[Encodable], game).encoding is not Encodable.encoding
