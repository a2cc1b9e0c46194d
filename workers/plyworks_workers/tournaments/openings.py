"""Where each game begins. An opening depends only on the job's seed and its own number."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations_with_replacement
from random import Random
from typing import Any, NamedTuple

from plyworks_engine.errors import InputError
from plyworks_engine.game import Game, Position
from plyworks_engine.games.kamisado.game import Kamisado
from plyworks_engine.games.specdescent.armies import ARMY_PRICE, ARMY_SIZE
from plyworks_engine.games.specdescent.game import SpecDescent
from plyworks_engine.games.specdescent.moves import read_move
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_workers.tournaments.schedule import Schedule
from plyworks_workers.tournaments.setup import Setup

CHUNK = 500  # Listed openings in one entry of a job's input.

_TRIES = 30


class Opening(NamedTuple):
    start: str
    moves: list[str]
    position: Position  # After the moves. It is never finished.


class Openings:
    def __init__(self, game: Game, setup: Setup, read_input: Callable[[str], Any]) -> None:
        self._game = game
        self._setup = setup
        self._read_input = lru_cache(maxsize=2)(read_input)
        self._cached = lru_cache(maxsize=1)(self._make)

    def get(self, number: int, contestants: Sequence[int]) -> Opening:
        own = self._setup["armies"]
        return self._cached(number, "/".join(own[it] for it in contestants) if own else None)

    def _make(self, number: int, armies: str | None) -> Opening:
        random = Random(f"opening {self._setup['seed']} {number}")
        moves: list[str] = []
        if armies:
            start = self._game.start(armies)
        elif self._setup["listed_openings"]:
            start, moves = self._listed(number)
        else:
            start = _random_setup(self._game, Schedule(*self._setup["schedule"]).seats, random)
        position = start
        for move in moves:
            position = position.after(move)
        if self._setup["random_plies"]:
            further, position = _random_line(position, self._setup["random_plies"], random)
            moves += further
        return Opening(start.text, moves, position)

    def _listed(self, number: int) -> tuple[Position, list[str]]:
        lap, place = divmod(number, self._setup["listed_openings"])
        text, moves = self._read_input(f"openings:{place // CHUNK}")[place % CHUNK]
        start = self._game.parse_position(text)
        if rotates_armies(start, moves):
            assert isinstance(start, SpecDescentPosition)
            start = replace(start, sides=start.sides[lap % 3 :] + start.sides[: lap % 3])
        return start, moves.split()


def rotates_armies(start: Position, moves: Sequence[str]) -> bool:
    """Three armies that are all still in hand move on by a seat each time they are used."""
    if moves or not isinstance(start, SpecDescentPosition):
        return False
    return len(start.seats_left) == 3 and not start.owners


def _random_setup(game: Game, seats: int, random: Random) -> Position:
    if isinstance(game, Kamisado):
        return game.random_setup(random)
    assert isinstance(game, SpecDescent)
    return game.start("/".join(_random_army(game, seats, random) for _ in range(seats)))


def _random_army(game: SpecDescent, seats: int, random: Random) -> str:
    letters = random.choice(affordable_armies(game, seats))
    return "".join(
        f"{letter}{random.randint(0, len(game.roster.types[letter].supers)) or ''}"
        + letter * (letters.count(letter) - 1)
        for letter in dict.fromkeys(letters)
    )


@lru_cache(maxsize=8)
def affordable_armies(game: SpecDescent, seats: int) -> list[tuple[str, ...]]:
    """Every legal choice of piece letters, before Supers are given out."""
    types = game.roster.types
    choices = combinations_with_replacement(sorted(types), ARMY_SIZE[seats])
    found = [it for it in choices if sum(types[letter].price for letter in it) <= ARMY_PRICE[seats]]
    if not found:
        raise InputError(f"roster: no army for {seats} seats costs {ARMY_PRICE[seats]} or less")
    return found


def _random_line(start: Position, plies: int, random: Random) -> tuple[list[str], Position]:
    """If it can, one that leaves no win or capture to be had at once."""
    fallback: tuple[list[str], Position] = [], start
    for _ in range(_TRIES):
        moves: list[str] = []
        position = start
        while len(moves) < plies:
            move = random.choice(position.legal_moves())
            following = position.after(move)
            if following.outcome is not None:
                break
            moves.append(move)
            position = following
        if len(moves) == plies and _is_quiet(position):
            return moves, position
        if len(moves) > len(fallback[0]):
            fallback = moves, position
    return fallback


def _is_quiet(position: Position) -> bool:
    moves = position.legal_moves()
    if isinstance(position, SpecDescentPosition):
        return not any(read_move(move).target in position.owners for move in moves)
    return not any(move.endswith(("1", "8")) for move in moves)
