"""What every game's referee provides. Plain Python: importing a referee never loads Numba."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from plyworks_engine.api.diagram import Diagram
from plyworks_engine.api.move_lists import MoveSplitter, excerpt
from plyworks_engine.api.trainable import Inputs, Parameter
from plyworks_engine.errors import IllegalMoveError, InputError, UnreadableMoveError
from plyworks_engine.values.findings import Finding, Limits, Mode

LONGEST_GAME = 1_500  # Plies. The cluster calls a game drawn when it gets this long.

_MOST_FIELDS = 8  # Words in a position's text, for `split_line`.
_PASS, _MOST_PASSES = "pass", 16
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


class ArmyPiece(NamedTuple):
    letter: str
    name: str
    price: int
    level: int  # Of its Super, or 0.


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

    # A game may do better than the rest.

    def parse_move(self, text: str) -> str:
        """The standard notation of a legal move, as a person may have typed it."""
        legal, typed = self.legal_moves(), text.strip()
        if typed in legal:
            return typed
        alike = [move for move in legal if move.lower() == typed.lower()]
        if len(alike) == 1:
            return alike[0]
        duty = f"choose from {excerpt(' '.join(legal))}" if legal else "the game is over"
        message = f"illegal move {excerpt(typed)} in position {self.text!r}: {duty}"
        raise IllegalMoveError(message, move=typed[:60], position=self.text, reason=duty)

    def players_notation(self, move: str) -> str:
        """One of `legal_moves` as players write it, if they have a notation of their own."""
        return move

    def estimate(self, seat: int) -> int:
        """How good an unfinished position is for the seat, for the search without a kernel."""
        return 0

    def canonical(self) -> Canonical:
        """The same position for every mirror image, with the same value for each seat."""
        return Canonical(self, str, str)

    def is_out(self, seat: int) -> bool:
        """Whether the seat has lost, which with three seats can be before the game ends."""
        outcome = self.outcome
        return outcome is not None and seat != outcome.winner and seat not in outcome.drawn_seats

    def after_forfeit(self, seat: int) -> Position | None:
        """The position after a seat leaves, or None if the rules know no such thing."""
        return None

    def is_quiet(self) -> bool:
        """Whether a random opening may end here."""
        return all(self.after(move).outcome is None for move in self.legal_moves())

    def is_fair_after(self, start: Position) -> bool:
        """The same with three seats, where the last to choose must also survive the second."""
        return self.is_quiet() and all(self.after(it).is_quiet() for it in self.legal_moves())

    def rotated(self, steps: int) -> Position | None:
        """For a start that is only armies, and is to be played from every seat: them moved on."""
        return None

    def next_round(self, choice: str) -> Position | None:
        """The start that one of `Game.round_choices` leads to, if a match goes on from here."""
        return None

    def is_push(self, move: str) -> bool:
        """Whether one of `legal_moves` shoves other pieces along."""
        return False

    def winning_points(self, seat: int) -> list[int]:
        """What a win by the seat can score in a match, the least first."""
        return [1]

    def playing_for(self, seat: int, points: int) -> Position:
        """The same position, in which searches count the seat's win for fewer points as a loss."""
        return self

    def scorer(self) -> str | None:
        """The name of the piece that has won a finished round."""
        return None

    def picture(self) -> dict[str, object]:
        """JSON-ready keys for the page. Only a game with its own `page/art.js` changes them."""
        return {"cells": [[vars(cell) for cell in row] for row in self.diagram().rows]}

    # The rest follows from those.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._name() == other._name()

    def __hash__(self) -> int:
        return hash(self._name())

    def _name(self) -> tuple[str, str]:
        return self.game.identity, self.text

    def replay(
        self,
        moves: str | Sequence[str],
        forfeits: Sequence[Sequence[Any]] = (),
        across_rounds: bool = False,
    ) -> Iterator[tuple[str, Position]]:
        """Each move in standard notation, with the position after it.

        A text is a typed move list, and is checked: it may leave forced passes out. A list is one
        that was checked before.
        A forfeit is the plies before it and its seat, and comes as the move "".
        """
        is_typed = isinstance(moves, str)
        words = self.game.split_moves(moves) if isinstance(moves, str) else moves
        choices = self.game.round_choices if across_rounds else ()
        position = self
        for ply in range(len(words) + 1):
            for when, seat, *_ in forfeits:
                if when == ply and (left := position.after_forfeit(seat)):
                    position = left
                    yield "", position
            if ply == len(words):
                return
            move = words[ply]
            if move.lower() in choices and (start := position.next_round(move.lower())):
                move, position = move.lower(), start
            else:
                try:
                    *passes, move = position._read_after_passes(move) if is_typed else [move]
                except (IllegalMoveError, UnreadableMoveError) as error:
                    raise error.reworded(f"move {ply + 1}: {error}", number=ply + 1) from None
                for left_out in passes:
                    position = position.after(left_out)
                    yield left_out, position
                position = position.after(move)
            yield move, position

    def _read_after_passes(self, text: str) -> list[str]:
        """The move, behind any forced passes that were left out before it."""
        position, passes = self, 0
        while True:
            try:
                return [*[_PASS] * passes, position.parse_move(text)]
            except IllegalMoveError as error:
                if position.legal_moves() != [_PASS] or passes == _MOST_PASSES:
                    message = "after a forced pass, " * bool(passes) + str(error)
                    raise error.reworded(message, passes=passes) from None
                position, passes = position.after(_PASS), passes + 1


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


class Pi2c(Protocol):
    """A game's positions and moves in the JSON of the PI2C protocol."""

    def can_write(self, position: Any) -> bool: ...

    def write_state(self, position: Any, names: Sequence[str]) -> dict[str, Any]: ...

    def read_state(self, state: Any) -> Position: ...

    def write_move(self, position: Any, move: str) -> Any: ...

    def read_move(self, position: Any, move: Any) -> str: ...

    def move_after_the_end(self, position: Any) -> str | None:
        """What to play where a runner goes on although the game is over."""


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
    seat_counts: ClassVar[tuple[int, ...]] = (2,)  # 2, 3 or both.
    shuffles_setups: ClassVar[bool] = False  # Whether `random_setup` varies the board.

    # How it is searched.
    kernel: ClassVar[str | None] = None  # The name of the module that has its `KERNEL`.
    repeats: ClassVar[bool] = True  # Whether a position can come again within a game.
    # Whether the scored search looks at every line to its full depth, so that a win or a loss
    # within that depth has its exact distance.
    full_width: ClassVar[bool] = True
    search_parameters: ClassVar[tuple[Parameter, ...]] = ()  # Its kernel reads them as it runs.
    book_limits: ClassVar[Limits] = Limits(nodes=2_500)  # For each move, unless the user chooses.
    book_proof_nodes: ClassVar[int] = 50_000_000

    # Matches and PI2C, with the rule set that each needs.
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

    # A game may do better than the rest.

    @classmethod
    def open(cls, rules: str | None = None, roster: str | None = None) -> Self:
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
        """The compiled proofs would go round in circles where positions repeat."""
        return self.kernel is not None and (mode == "score" or not self.repeats)

    def inputs(self) -> Inputs | None:
        """What its kernel's `list_inputs` chooses from. With them, the game can be trained."""
        return None

    def shipped_weights(self, seats: int) -> Path | None:
        """The file of weights to play with where a user gives none, under any rules or roster."""
        return None

    def start(self, armies: str | None = None) -> Position:
        """The position before the first move."""
        if armies is not None:
            raise self._no_armies()
        return self.parse_position(self.start_text)

    def random_setup(self, random: Random, seats: int = 2) -> Position:
        """Where a tournament's game begins, before its `opening_plies`."""
        return self.start()

    def training_setup(self, random: Random, seats: int) -> Position:
        """Where a training game begins. It should be like those that people choose."""
        return self.random_setup(random, seats)

    def pi2c_setup(self, random: Random) -> Position:
        """A setup that the PI2C runner might deal. Its bots may have tables for only those."""
        return self.random_setup(random)

    def opening_plies(self, seats: int) -> int:
        """The random moves that follow a `random_setup`, unless the user chooses."""
        return 0 if self.shuffles_setups else 2 * seats

    def read_army(self, text: str, seats: int) -> str:
        """One contestant's army in standard notation. A / joins the seats' armies."""
        raise self._no_armies()

    def army_pieces(self, army: str) -> list[ArmyPiece]:
        """Of an army from `read_army`, so that a tournament can say what each is worth."""
        return []

    def seats_for_army(self, text: str) -> int:
        return self.seat_counts[0]

    def begin_match(self, length: str, position: Position) -> Match:
        """A match of one of `match_lengths`, at 0-0."""
        raise InputError(f"{self.title} has no matches")

    def parse_match(self, text: str) -> Match:
        raise InputError(f"{self.title} has no matches")

    def pi2c(self) -> Pi2c:
        raise InputError(f"PI2C does not have {self.title}")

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

    @classmethod
    def options(cls) -> dict[str, Any]:
        """What users can choose, as JSON."""
        return {name: getattr(cls, name) for name in _OPTIONS}

    def _no_armies(self) -> InputError:
        refusal = f"{self.title} has no armies: leave them out, or give a position instead"
        return InputError(refusal).at("armies")
