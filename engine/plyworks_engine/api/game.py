"""The core of a referee: what Plyworks asks of every game and every position.

What only some games have is in capabilities.py. Importing a referee never loads Numba.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, ClassVar, Literal, NamedTuple, Self

from plyworks_engine.api.move_lists import MoveSplitter, excerpt
from plyworks_engine.errors import IllegalMoveError, InputError
from plyworks_engine.values.findings import Limits, Mode

LONGEST_GAME = 1_500  # Plies. The cluster calls a game drawn when it gets this long.

_MOST_FIELDS = 8  # Words in a position's text, for `split_line`.
_WORDS = MoveSplitter(r"(?!)")
_OPTIONS = (
    "name",
    "title",
    "rule_sets",
    "takes_other_rules",
    "takes_roster",
    "example_armies",
    "example_moves",
    "seat_counts",
    "shuffles_setups",
    "match_lengths",
    "match_rules",
    "full_width",
)


@dataclass(frozen=True)
class Cell:
    """One square. Its texts alone say everything, so that it also reads without colour."""

    background: str  # Colours are "#rrggbb".
    ground: str = ""  # At most 3 characters about the square: its colour's letter, or trails.
    piece: str = ""  # At most 4 characters.
    piece_colour: str = ""
    piece_background: str = ""
    must_move: bool = False
    move: str = ""  # What a click here plays. The page reads moves like a1 and a1b2 by itself.


@dataclass(frozen=True)
class Diagram:
    """A grid of cells. A board that is no grid has no rows, but a `text` and its `moves`."""

    rows: tuple[tuple[Cell, ...], ...]  # The top one first, each from the left.
    notes: tuple[str, ...]  # Lines to print below: first whose turn it is, then hands, a legend.
    files: tuple[str, ...] = ()  # The columns' labels, if they are not a, b, c…
    ranks: tuple[str, ...] = ()  # The rows' labels from the top, if they do not count down to 1.
    is_slanted: bool = False  # As in Hex: each row lies half a cell to the right of the one above.
    text: str = ""  # Shown in a fixed-width font.
    moves: tuple[str, ...] = ()  # Listed below the text.

    @property
    def file_labels(self) -> tuple[str, ...]:
        return self.files or tuple(map(_letters, range(len(self.rows[0]) if self.rows else 0)))

    @property
    def rank_labels(self) -> tuple[str, ...]:
        return self.ranks or tuple(map(str, range(len(self.rows), 0, -1)))


def _letters(file: int) -> str:
    """a to z, then aa."""
    return (_letters(file // 26 - 1) if file >= 26 else "") + chr(ord("a") + file % 26)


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


class Parameter(NamedTuple):
    """A whole number that steers the scored search, and that `plyworks tune` can adjust."""

    name: str
    default: int
    least: int
    most: int
    meaning: str


class Canonical(NamedTuple):
    """The one position that stands for all its mirror images, and how moves map to and fro."""

    position: Position
    to_canonical: Callable[[str], str]
    from_canonical: Callable[[str], str]


class Position(ABC):
    """An immutable game state. Seats count from 1, and one seat may move twice running."""

    game: Game
    seat: int
    seats: int = 2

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
        """Every legal move as one word, in a fixed order. Empty only once the game is over."""

    @abstractmethod
    def after(self, move: str) -> Position:
        """The position after one of `legal_moves`. Users' moves go through `parse_move` first."""

    @abstractmethod
    def diagram(self) -> Diagram:
        """The board, for a person to look at."""

    # These defaults suit any game, and a game may override them.

    def parse_move(self, text: str) -> str:
        """The standard notation of a legal move, as a person may have typed it."""
        legal, typed = self.legal_moves(), text.strip()
        if typed in legal:
            return typed
        alike = [move for move in legal if move.lower() == typed.lower()]
        if len(alike) == 1:
            return alike[0]
        raise self._illegal(typed)

    def _illegal(self, typed: str) -> IllegalMoveError:
        legal = self.legal_moves()
        duty = f"choose from {excerpt(' '.join(legal))}" if legal else "the game is over"
        message = f"illegal move {excerpt(typed)} in position {self.text!r}: {duty}"
        return IllegalMoveError(message, move=typed[:60], position=self.text, reason=duty)

    def estimate(self, seat: int) -> int:
        """How good an unfinished position is for the seat, for the search without a kernel."""
        return 0

    @property
    def has_estimate(self) -> bool:
        """Whether `estimate` tells positions apart. If not, the engine plays random games."""
        return type(self).estimate is not Position.estimate

    def playout(self, random: Random) -> Outcome | None:
        """How a game of random moves from here ends, or None if it goes on too long."""
        position = self
        for _ in range(LONGEST_GAME):
            if not (moves := position.legal_moves()):
                break
            position = position.after(random.choice(moves))
        return position.outcome

    @property
    def repetition_key(self) -> Hashable:
        """Equal for positions that count as the same one when a game repeats itself."""
        return self.text

    def canonical(self) -> Canonical:
        """The same position for every mirror image, with the same value for each seat."""
        return Canonical(self, str, str)

    def is_out(self, seat: int) -> bool:
        """Whether the seat has lost, which with three seats can be before the game ends."""
        outcome = self.outcome
        return outcome is not None and seat != outcome.winner and seat not in outcome.drawn_seats

    def is_quiet(self) -> bool:
        """Whether a random opening may end here."""
        return all(self.after(move).outcome is None for move in self.legal_moves())

    def is_fair_after(self, start: Position) -> bool:
        """Whether a random opening for three seats may end here. It looks one move further."""
        return self.is_quiet() and all(self.after(it).is_quiet() for it in self.legal_moves())

    def picture(self) -> dict[str, object]:
        """JSON-ready keys for the page. Only a game with its own `page/art.js` changes them."""
        diagram = self.diagram()
        return {
            "cells": [[vars(cell) for cell in row] for row in diagram.rows],
            "rank_labels": diagram.rank_labels,
            "is_slanted": diagram.is_slanted,
            "text": diagram.text,
            "notes": diagram.notes[1:],
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and _identity(self) == _identity(other)

    def __hash__(self) -> int:
        return hash(_identity(self))


def _identity(position: Position) -> tuple[str, str]:
    return position.game.identity, position.text


class Game(ABC):
    """One game under one rule set or roster. Its class is what an entry point names."""

    name: ClassVar[str]  # The entry point's.
    title: ClassVar[str]

    # What users can choose.
    rule_sets: ClassVar[tuple[str, ...]] = ()  # The first is the default.
    takes_other_rules: ClassVar[bool] = False  # Then `__init__` refuses the bad ones.
    takes_roster: ClassVar[bool] = False
    example_armies: ClassVar[str | None] = None  # Only if it starts from armies.
    example_moves: ClassVar[str] = ""
    seat_counts: tuple[int, ...] = (2,)  # 2, 3 or both. An opened game may narrow it.
    shuffles_setups: ClassVar[bool] = False  # Whether `random_setup` varies the board.

    # What its bots and their authors expect.
    protocol: ClassVar[Literal["ugi", "uci"]] = "ugi"  # Of a bot whose entry names none.
    clocks_in_seconds: ClassVar[bool] = False  # Whether the 10 of 10+1 is seconds, not minutes.

    # How it is searched.
    kernel: ClassVar[str | None] = None  # The name of the module that has its `KERNEL`.
    repeats: ClassVar[bool] = True  # Whether a position can come again within a game.
    # Whether the scored search looks at every line to its full depth, so that a win or a loss
    # within that depth has its exact distance.
    full_width: ClassVar[bool] = True
    search_parameters: ClassVar[tuple[Parameter, ...]] = ()  # Its kernel reads them as it runs.
    book_limits: ClassVar[Limits] = Limits(nodes=2_500)  # For each move, unless the user chooses.
    book_position_nodes: ClassVar[int] = 10_000  # Or for one search of the whole position.
    book_proof_nodes: ClassVar[int] = 50_000_000

    # What users can choose of the `Matches` and `Pi2c` capabilities, and the rules each needs.
    match_lengths: ClassVar[Mapping[str, int]] = {}  # The points to reach.
    match_rules: ClassVar[str | None] = None
    round_choices: ClassVar[tuple[str, ...]] = ()  # In lower case. The first is a bot's default.
    pi2c_rules: ClassVar[str | None] = None

    start_text: str = ""
    variant: Variant  # With the defaults filled in.

    def __init__(self, variant: Variant) -> None:
        self.variant = variant

    @abstractmethod
    def parse_position(self, text: str) -> Position:
        """The position that a text stands for, as a person may have typed it."""

    # These defaults suit any game, and a game may override them.

    @classmethod
    def open(cls, rules: str | None = None, roster: str | None = None) -> Self:
        """The game under the rule set and the roster that a user chose, or the defaults."""
        if roster is not None and not cls.takes_roster:
            raise InputError(f"{cls.title} has no roster: leave it out").at("roster")
        if rules is None:
            return cls(Variant(cls.name, next(iter(cls.rule_sets), None), roster))
        name = rules.strip().lower()
        if not cls.rule_sets:
            refusal = f"{cls.title} has no rule set {excerpt(rules)}: leave out --rules"
            hint = ". To change the pieces, give --roster FILE" * cls.takes_roster
            raise InputError(refusal + hint, code="no_rule_sets", game=cls.title).at("rules")
        if name not in cls.rule_sets and not cls.takes_other_rules:
            raise InputError(
                f"unknown {cls.title} rules {excerpt(name)}: choose {' or '.join(cls.rule_sets)}"
            ).at("rules")
        return cls(Variant(cls.name, name, roster))

    @property
    def identity(self) -> str:
        """A short text that differs between two variants whenever their values could."""
        return f"{self.name}/{self.variant.rules or ''}"

    def describe(self) -> dict[str, object]:
        """JSON-ready keys that name the rule set or roster in a result."""
        return {"rules": self.variant.rules} if self.variant.rules else {}

    def has_kernel_for(self, mode: Mode) -> bool:
        """Whether this kind of search is compiled. Compiled proofs cannot handle repetition."""
        return self.kernel is not None and (mode == "score" or not self.repeats)

    def start(self, armies: str | None = None) -> Position:
        """The position before the first move."""
        if armies is not None:
            raise no_armies(self)
        return self.parse_position(self.start_text)

    def random_setup(self, random: Random, seats: int = 2) -> Position:
        """Where a tournament's game begins, before its `opening_plies`."""
        return self.start()

    def opening_plies(self, seats: int) -> int:
        """The random moves that follow a `random_setup`, unless the user chooses."""
        return 0 if self.shuffles_setups else 2 * seats

    def split_moves(self, text: str) -> list[str]:
        """A typed move list, cut into one text for each move."""
        return _WORDS.split(text)

    def split_line(self, line: str) -> tuple[Position | None, str]:
        """A file's line as the position (or armies) it opens with, if any, and the moves after."""
        words = line.split()
        for count in range(min(len(words), _MOST_FIELDS), 0, -1):
            try:
                position = self.parse_position(" ".join(words[:count]).rstrip(",;"))
            except InputError:
                continue
            return position, " ".join(words[count:]).removeprefix("moves").strip()
        return (self.parse_position(line), "") if "/" in line else (None, line.strip())


def options_of(game: type[Game]) -> dict[str, Any]:
    """What users can choose for the game, as JSON."""
    return {name: getattr(game, name) for name in _OPTIONS}


def has_fixed_start(game: Game) -> bool:
    """A game of armies has none, nor has a rule set that shuffles a fixed one, as Chess960 does."""
    is_shuffled = game.shuffles_setups and not type(game).shuffles_setups
    return not (game.example_armies or is_shuffled)


def no_armies(game: Game) -> InputError:
    refusal = f"{game.title} has no armies: leave them out, or give a position instead"
    return InputError(refusal).at("armies")
