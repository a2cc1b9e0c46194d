"""Take one or two counters, and win with the last. It uses only what commit 6973dea offered.

It has rule sets, three seats, openings, an estimate and matches, and names no capability. It stands
for plug-ins that users have already written, so do not bring it up to date.
"""

import re
from dataclasses import dataclass, replace

from plyworks_engine.referee import (
    Cell,
    Diagram,
    Game,
    IllegalMoveError,
    Match,
    Outcome,
    Position,
    UnreadablePositionError,
)


class Heap(Position):
    def __init__(self, game, left, seat, seats):
        self.game, self.left, self.seat, self.seats = game, left, seat, seats

    @property
    def text(self):
        return f"{self.left}/{self.seat}/{self.seats}"

    @property
    def outcome(self):
        return None if self.left else Outcome((self.seat - 2) % self.seats + 1, "last counter")

    def legal_moves(self):
        return ["1", "2"][: self.left]

    def after(self, move):
        return Heap(self.game, self.left - int(move), self.seat % self.seats + 1, self.seats)

    def diagram(self):
        return Diagram(((Cell("#ffffff", str(self.left)),),), (f"Seat {self.seat}.",))

    def estimate(self, seat):
        return super().estimate(seat) + (seat == self.seat)

    def canonical(self):
        return super().canonical()

    def picture(self):
        return super().picture() | {"left": self.left}

    def is_out(self, seat):
        return super().is_out(seat)

    def is_quiet(self):
        return self.left > 3 and super().is_quiet()

    def is_fair_after(self, start):
        return self.left > 4 and super().is_fair_after(start)

    def after_forfeit(self, seat):
        return Heap(self.game, self.left, 1, 2) if self.seats == 3 else None

    def next_round(self, choice):
        return self.game.start() if self.outcome else None


@dataclass(frozen=True)
class Series(Match):
    length: str
    points: tuple[int, int]
    round: int
    position: Heap

    @property
    def seat(self):
        return self.position.seat

    @property
    def winner(self):
        return self.points.index(2) + 1 if 2 in self.points else None

    @property
    def text(self):
        return f"{self.length} {self.points[0]}-{self.points[1]} {self.round} {self.position.text}"

    def legal_moves(self):
        return ["again"] if self.is_between_rounds else self.position.legal_moves()

    def parse_move(self, text):
        if text not in self.legal_moves():
            raise IllegalMoveError(f"illegal move {text!r}")
        return text

    def after(self, move):
        if move == "again":
            return replace(self, round=self.round + 1, position=self.position.next_round(move))
        position = self.position.after(move)
        winner = position.outcome and position.outcome.winner
        points = self.points[0] + (winner == 1), self.points[1] + (winner == 2)
        return replace(self, points=points, position=position)

    def choose(self, search, limits):
        if self.is_between_rounds:
            return search(self.position.next_round("again"), limits)._replace(pv=("again",))
        return search(self.position, limits)


class Race(Game):
    name = title = "race"
    rule_sets = ("7", "9")
    seat_counts = (2, 3)
    repeats = False
    match_lengths = {"short": 2}  # noqa: RUF012
    round_choices = ("again",)

    def __init__(self, variant):
        super().__init__(variant)
        self.start_text = f"{variant.rules}/1/2"

    def parse_position(self, text):
        if not re.fullmatch("[0-9]/([12]/2|[123]/3)", text):
            raise UnreadablePositionError("write the counters, the seat and the seats, as 7/1/2")
        return Heap(self, *map(int, text.split("/")))

    def random_setup(self, random, seats=2):
        return Heap(self, random.randint(7, 9), 1, seats)

    def opening_plies(self, seats):
        return super().opening_plies(seats) // 4

    def begin_match(self, length, position):
        return Series(length, (0, 0), 1, position)

    def parse_match(self, text):
        length, points, number, position = text.split()
        points = tuple(map(int, points.split("-")))
        return Series(length, points, int(number), self.parse_position(position))
