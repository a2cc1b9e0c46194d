"""Mazes that each break the contract in one way."""

from mazes import Maze, Room

from plyworks_engine.referee import Canonical, Cell, Diagram, Game


def _maze(name, room=None, **attributes):
    return type(
        name, (Maze,), {"name": name, "room": type("Room", (Room,), room or {}), **attributes}
    )


def _move_in_place(self, move):
    self.__init__(self.game, int(move.removeprefix("to")))
    return self


class Unfinished(Game):
    name = title = "unfinished"


misnamed = _maze("another")
circling = _maze("circling", repeats=False)
mutable = _maze("mutable", {"after": _move_in_place})
stuck = _maze("stuck", {"outcome": None})
raising = _maze("raising", {"estimate": lambda self, seat: 1 // 0})
forgetful = _maze("forgetful", {"text": property(lambda self: f"room{self.number // 2}")})
lenient = _maze("lenient", {"parse_move": lambda self, text: text})
fragile = _maze("fragile", parse_position=lambda self, text: Room(self, int(text.split()[0][4:])))
askew = _maze("askew", {"canonical": lambda self: Canonical(Room(self.game, 0), str, str)})
colourless = _maze("colourless", {"diagram": lambda self: Diagram(((Cell("red"),),), ("",))})
kernelless = _maze("kernelless", kernel="no_such_kernel")
