"""A game with a plain referee and nothing more, whose positions repeat.

Its rules are a seed, from which it makes rooms with doors to one another. A room says whose turn it
is there, or who has won. Seeds from 100 make mazes for three.
"""

from random import Random

from plyworks_engine.referee import (
    Cell,
    Diagram,
    Game,
    Outcome,
    Position,
    UnreadablePositionError,
)

ROOMS = 30


class Room(Position):
    def __init__(self, game, number):
        self.game, self.number, self.seats = game, number, game.seats
        self.seat, self.doors, self.winner = game.rooms[number]

    @property
    def text(self):
        return f"room{self.number}"

    @property
    def outcome(self):
        if self.doors:
            return None
        everyone = tuple(range(1, self.seats + 1))
        return Outcome(self.winner, "goal") if self.winner else Outcome(None, "dead end", everyone)

    def legal_moves(self):
        return [f"to{door}" for door in self.doors]

    def after(self, move):
        return type(self)(self.game, int(move.removeprefix("to")))

    def diagram(self):
        cells = [
            Cell("#d8c9a8", str(it), "@" * (it == self.number), move=f"to{it}" * (it in self.doors))
            for it in range(ROOMS)
        ]
        rows = tuple(tuple(cells[first : first + 10]) for first in range(0, ROOMS, 10))
        return Diagram(rows, (f"Seat {self.seat} to move.",))


class Maze(Game):
    name = "maze"
    title = "Maze"
    rule_sets = ("1", "100")
    takes_other_rules = True
    seat_counts = (2, 3)
    start_text = "room0"
    room = Room

    def __init__(self, variant):
        super().__init__(variant)
        random = Random(variant.rules)
        self.seats = 2 + (int(variant.rules) >= 100)
        self.rooms = [
            (
                random.randint(1, self.seats),
                random.sample(range(ROOMS), random.randint(1, 3)) if number < ROOMS - 5 else [],
                random.randint(0, self.seats),
            )
            for number in range(ROOMS)
        ]

    def parse_position(self, text):
        for number in range(ROOMS):
            if text.strip() == f"room{number}":
                return self.room(self, number)
        raise UnreadablePositionError(f"there is no {text!r:.40}")
