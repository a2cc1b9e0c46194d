"""Where each game begins. An opening depends only on the job's seed and its own number."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from plyworks_engine.game import Game, Position
from plyworks_workers.tournaments.schedule import Schedule
from plyworks_workers.tournaments.setup import Setup

CHUNK = 500  # Listed openings in one entry of a job's input.

_TRIES = 30
_TRIES_FOR_THREE = 300  # With all their pieces on the board, one line in ten or twenty is fair.


class Opening(NamedTuple):
    start: str
    moves: list[str]
    position: Position  # After the moves. It is never finished.


class Openings:
    def __init__(self, game: Game, setup: Setup, read_input: Callable[[str], Any]) -> None:
        self._game = game
        self._setup = setup
        self._read_input = lru_cache(maxsize=2)(read_input)
        self._is_for_three = setup.get("fair_for_three", False)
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
            start = self._game.random_setup(random, Schedule(*self._setup["schedule"]).seats)
        position = start
        for move in moves:
            position = position.after(move)
        if plies := self._setup["random_plies"]:
            further, position = random_line(position, plies, random, self._is_for_three)
            moves += further
        return Opening(start.text, moves, position)

    def _listed(self, number: int) -> tuple[Position, list[str]]:
        lap, place = divmod(number, self._setup["listed_openings"])
        text, moves = self._read_input(f"openings:{place // CHUNK}")[place % CHUNK]
        start = self._game.parse_position(text)
        return (not moves and start.rotated(lap)) or start, moves.split()


def random_line(
    start: Position, plies: int, random: Random, is_for_three: bool
) -> tuple[list[str], Position]:
    """If it can, one that costs no seat the game or a piece before it has chosen a move."""
    fallback: tuple[list[str], Position] = [], start
    # Long lines are never without a capture, and not worth the tries.
    for _ in range(max(_TRIES, _TRIES_FOR_THREE * 6 // max(plies, 6)) if is_for_three else _TRIES):
        moves: list[str] = []
        position = start
        while len(moves) < plies:
            move = random.choice(position.legal_moves())
            following = position.after(move)
            if following.outcome is not None:
                break
            moves.append(move)
            position = following
        if len(moves) == plies and position.is_quiet():
            if not is_for_three or position.is_fair_after(start):
                return moves, position
            fallback = moves, position
        elif len(moves) > len(fallback[0]):
            fallback = moves, position
    return fallback
