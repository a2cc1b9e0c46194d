"""The rules: drop a disc into a column, and win with four in a line. A full board is a draw."""

from __future__ import annotations

import re
from functools import cached_property

from plyworks_engine.referee import (
    Canonical,
    Cell,
    Diagram,
    Game,
    ImpossiblePositionError,
    InputError,
    Inputs,
    ListedEncoding,
    Mode,
    Outcome,
    Position,
    UnreadablePositionError,
    Variant,
    excerpt,
)

DISCS = "xo"  # By seat.

_SIZES = range(4, 21)
_COLOURS = {"x": "#d93a35", "o": "#f2c230"}


class Board(Position):
    game: FourInARow

    def __init__(self, game: FourInARow, columns: tuple[str, ...]) -> None:
        """Each column holds its discs from the bottom up."""
        self.game = game
        self.columns = columns
        self.seat = 1 + sum(map(len, columns)) % 2

    @property
    def text(self) -> str:
        return "/".join(column or "-" for column in self.columns)

    @cached_property
    def outcome(self) -> Outcome | None:
        if self.has_four(3 - self.seat):
            return Outcome(3 - self.seat, "four in a row")
        if all(len(column) == self.game.height for column in self.columns):
            return Outcome(None, "full board", drawn_seats=(1, 2))
        return None

    def legal_moves(self) -> list[str]:
        if self.outcome:
            return []
        return [str(n) for n, it in enumerate(self.columns, start=1) if len(it) < self.game.height]

    def after(self, move: str) -> Board:
        columns = list(self.columns)
        columns[int(move) - 1] += DISCS[self.seat - 1]
        return Board(self.game, tuple(columns))

    def diagram(self) -> Diagram:
        legal = self.legal_moves()

        def cell(number: int, column: str, row: int) -> Cell:
            if disc := column[row : row + 1]:
                return Cell("#2c62b0", "", disc, "#202020", _COLOURS[disc])
            return Cell("#2c62b0", move=str(number) if legal and row == len(column) else "")

        rows = tuple(
            tuple(cell(number, column, row) for number, column in enumerate(self.columns, start=1))
            for row in reversed(range(self.game.height))
        )
        status = f"Seat {self.seat} to move, with {DISCS[self.seat - 1]}."
        if outcome := self.outcome:
            status = f"Seat {outcome.winner} has won." if outcome.winner else "It is a draw."
        return Diagram(rows, (status,), files=tuple(str(n + 1) for n in range(self.game.width)))

    def estimate(self, seat: int) -> int:
        """Discs near the middle lie on more lines."""
        own, rival, last = DISCS[seat - 1], DISCS[2 - seat], self.game.width - 1
        return sum(
            min(place, last - place) * (column.count(own) - column.count(rival))
            for place, column in enumerate(self.columns)
        )

    def canonical(self) -> Canonical:
        if self.columns >= self.columns[::-1]:
            return Canonical(self, str, str)

        def mirror(move: str) -> str:
            return str(self.game.width + 1 - int(move))

        return Canonical(Board(self.game, self.columns[::-1]), mirror, mirror)

    def has_four(self, seat: int) -> bool:
        # With the columns laid end to end and a gap between them, each line has a fixed step.
        step = self.game.height + 1
        cells = "".join(column.ljust(step) for column in self.columns)
        return self.game.fours[seat - 1].search(cells) is not None


class Discs(ListedEncoding):
    """For a neural network: an action for each column, and a plane for each side's discs."""

    def __init__(self, width: int, height: int) -> None:
        columns = [str(number) for number in range(1, width + 1)]
        super().__init__((height, width, 2), [columns, columns])

    def observe(self, position: Board, seat: int) -> list[bool]:
        own_first = DISCS[seat - 1], DISCS[2 - seat]
        return [
            column[row : row + 1] == disc
            for row in range(position.game.height)
            for column in position.columns
            for disc in own_first
        ]


class FourInARow(Game):
    name = "four-in-a-row"
    title = "Four in a row"
    rule_sets = ("7x6", "6x5", "6x4", "5x4")
    takes_other_rules = True
    example_moves = "4 4 3"
    kernel = "four_in_a_row.kernel"
    repeats = False

    def __init__(self, variant: Variant) -> None:
        size = re.fullmatch(r"([0-9]{1,2}) ?[x×*] ?([0-9]{1,2})", str(variant.rules))
        if not size or int(size[1]) not in _SIZES or int(size[2]) not in _SIZES:
            raise InputError(
                f"cannot read the board's size {excerpt(str(variant.rules))}: give the width and "
                f"the height, each from {_SIZES[0]} to {_SIZES[-1]}, as in 7x6"
            ).at("rules")
        self.width, self.height = int(size[1]), int(size[2])
        super().__init__(variant._replace(rules=f"{self.width}x{self.height}"))
        self.start_text = "/".join("-" * self.width)
        gaps = (0, self.height - 1, self.height, self.height + 1)
        self.fours = [
            re.compile("|".join(f".{{{gap}}}".join(disc * 4) for gap in gaps)) for disc in DISCS
        ]

    def has_kernel_for(self, mode: Mode) -> bool:
        """The kernel keeps a board in one word. A larger one is left to the search in Python."""
        return self.width * (self.height + 1) < 64

    def inputs(self) -> Inputs:
        """For training: the seat to move, which picks the output, and four sets of cells."""
        return Inputs(2 + 4 * 64, outputs=2, scale=200)

    def encoding(self, seats: int) -> Discs:
        return Discs(self.width, self.height)

    def parse_position(self, text: str) -> Board:
        typed = text.strip().lower().split("/")
        if len(typed) != self.width or not all(re.fullmatch("-|[xo]+", it) for it in typed):
            raise UnreadablePositionError(
                f"cannot read position {excerpt(text)}: write {self.width} columns with / between "
                "them, each as its x and o from the bottom up, or - if it is empty"
            )
        board = Board(self, tuple(column.strip("-") for column in typed))
        discs = "".join(board.columns)
        if max(map(len, board.columns)) > self.height:
            fault = f"a column holds at most {self.height} discs"
        elif discs.count("x") - discs.count("o") not in (0, 1):
            fault = "x moves first, so it has as many discs as o, or one more"
        elif board.has_four(board.seat):
            fault = f"seat {board.seat} had won before the last move"
        else:
            return board
        raise ImpossiblePositionError(f"impossible position {excerpt(text)}: {fault}")

    def split_moves(self, text: str) -> list[str]:
        """Where a column is one digit, people also write 4453."""
        words = super().split_moves(text)
        if self.width > 9:
            return words
        return [move for word in words for move in (word if word.isdigit() else [word])]
