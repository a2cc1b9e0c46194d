"""Where a training's games begin. Self-play and the matches draw on one sequence."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import NamedTuple

from plyworks_engine.api.game import LONGEST_GAME, Position, Variant
from plyworks_engine.games import open_game
from plyworks_workers.queue.connection import Redis
from plyworks_workers.tournaments.distinct_openings import Cache, DistinctOpenings, Opening
from plyworks_workers.tournaments.openings import DISTINCT, Tree, random_line

_LEAST_RANDOM_PLIES = 4  # From one start, so that the games differ.


class Origin(NamedTuple):
    variant: Variant
    start: str | None  # None for random setups.
    seats: int
    seed: int

    def sample(self) -> Position:
        return _RandomOpenings(self).draw(0, Random(0), 0)[0].position


def training_opening(redis: Redis, job_id: str, origin: Origin, number: int, last: int) -> Position:
    """`last` is the last number that the caller is about to ask for."""
    first = number - number % DISTINCT
    sequence = _sequence(redis, job_id, origin, first, threading.get_ident())
    return sequence.get(number, min(last, first + DISTINCT - 1)).position


@lru_cache(maxsize=4)
def _sequence(
    redis: Redis, job_id: str, origin: Origin, first: int, thread: int
) -> DistinctOpenings:
    """Kept between a thread's tasks, since it knows which openings have been used."""
    return DistinctOpenings(_RandomOpenings(origin), first, "", Cache(redis, job_id))


class _RandomOpenings:
    def __init__(self, origin: Origin) -> None:
        self._game, self._seats, self._seed = open_game(origin.variant), origin.seats, origin.seed
        self._start = None if origin.start is None else self._game.parse_position(origin.start)
        self._tree: Tree | None = None if origin.start is None else {}

    def origin(self, number: int) -> int:
        return 0

    def random(self, number: int) -> Random:
        return Random(f"training {self._seed} {number}")

    def draw(self, number: int, random: Random, extra_turns: int) -> tuple[Opening, bool]:
        start, plies = self._start, self._game.opening_plies(self._seats)
        if start is None:
            start = self._game.training_setup(random, self._seats)
        else:
            plies = max(plies, _LEAST_RANDOM_PLIES)
        plies += extra_turns * self._seats
        moves, position = random_line(start, plies, random, self._seats == 3, self._tree)
        return Opening(start.text, moves, position), len(moves) == plies < LONGEST_GAME // 2

    def positions(self, start: str, moves: Sequence[str]) -> list[Position]:
        first = self._game.parse_position(start)
        return list(accumulate(moves, lambda it, move: it.after(move), initial=first))
