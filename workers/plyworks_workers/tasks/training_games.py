"""The task that plays training games: the best weights alone, or a challenger against them."""

import threading
import time
import zlib
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate
from random import Random
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.api.capabilities import Trainable
from plyworks_engine.api.game import LONGEST_GAME, Position, Variant
from plyworks_engine.games import open_game
from plyworks_engine.training.self_play import points
from plyworks_engine.weights.tuning import Tuning
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.files import MissingWeightsError, fetch_weights
from plyworks_workers.protocol.store import TaskStore
from plyworks_workers.tournaments.distinct_openings import Cache, DistinctOpenings, Opening
from plyworks_workers.tournaments.openings import DISTINCT, Tree, random_line

_LEAST_RANDOM_PLIES = 4  # From one start, so that the games differ.


class TrainingGamesTask(TypedDict):
    type: Literal["training_games"]
    variant: Variant
    start: str | None  # None for random setups.
    seats: int
    nodes: int
    seed: int
    first: int  # The number of its first opening.
    openings: int
    best: str  # A digest.
    challenger: str | None  # It plays each opening once from every seat.


def run(task: TrainingGamesTask, context: TaskContext) -> dict[str, Any]:
    """`shares` has the challenger's mean share of the point, for each opening."""
    game, seats = open_game(Variant(*task["variant"])), task["seats"]
    digests = filter(None, (task["best"], task["challenger"]))
    try:
        best, *challengers = (
            Tuning(fetch_weights(context.store, context.job_id, it)) for it in digests
        )
    except MissingWeightsError as error:
        return {"nodes": 0, "refusal": str(error)}
    self_play = context.engine().self_play(game)
    origin = Origin(Variant(*task["variant"]), task["start"], seats, task["seed"])
    numbers = range(task["first"], task["first"] + task["openings"])
    opening = partial(training_opening, context.store, context.job_id, origin, last=numbers[-1])
    self_play.prepare(origin.sample(), [best, *challengers])
    started = time.monotonic()
    seatings = [[best] * seats]
    if challengers:
        seatings = [[best] * it + challengers + [best] * (seats - 1 - it) for it in range(seats)]
    starts, dice = [], []
    for number in numbers:
        context.raise_if_stopped()
        starts += [opening(number)] * len(seatings)
        throw = 0 if challengers else Random(f"dice {task['seed']} {number}").getrandbits(62) | 1
        dice += [throw] * len(seatings)
    games = self_play.play_all(starts, seatings * len(numbers), task["nodes"], dice)
    context.raise_if_stopped()
    shares = [
        float(sum(points(games[first + seat])[seat] for seat in range(seats))) / seats
        for first in (range(0, len(games), seats) if challengers else ())
    ]
    batch = pack_games([it.text for it in starts], games)
    result = {"nodes": self_play.nodes, "batch": batch, "shares": shares}
    return result | {"playing_seconds": time.monotonic() - started}


class Origin(NamedTuple):
    """What decides a training's openings. Self-play and the matches share one sequence."""

    variant: Variant
    start: str | None  # None for random setups.
    seats: int
    seed: int

    def sample(self) -> Position:
        return _RandomOpenings(self).draw(0, Random(0), 0)[0].position


def training_opening(
    store: TaskStore, job_id: str, origin: Origin, number: int, last: int
) -> Position:
    """`last` is the last number that the caller is about to ask for."""
    first = number - number % DISTINCT
    sequence = _sequence(store, job_id, origin, first, threading.get_ident())
    return sequence.get(number, min(last, first + DISTINCT - 1)).position


@lru_cache(maxsize=4)
def _sequence(
    store: TaskStore, job_id: str, origin: Origin, first: int, thread: int
) -> DistinctOpenings:
    """Kept between a thread's tasks, since it knows which openings have been used."""
    return DistinctOpenings(_RandomOpenings(origin), first, "", Cache(store, job_id))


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
            start = Trainable.of(self._game).training_setup(random, self._seats)
        else:
            plies = max(plies, _LEAST_RANDOM_PLIES)
        plies += extra_turns * self._seats
        moves, position = random_line(start, plies, random, self._seats == 3, self._tree)
        return Opening(start.text, moves, position), len(moves) == plies < LONGEST_GAME // 2

    def positions(self, start: str, moves: Sequence[str]) -> list[Position]:
        first = self._game.parse_position(start)
        return list(accumulate(moves, lambda it, move: it.after(move), initial=first))


class Batch(TypedDict):
    """One task's games, as its job's output holds them until no fit needs them."""

    starts: list[str]
    sizes: list[int]  # Each game's lines.
    lines: bytes


def pack_games(starts: list[str], games: Sequence[NDArray[np.int32]]) -> Batch:
    columns = np.concatenate(games).T.astype("<i4").tobytes()
    return Batch(starts=starts, sizes=[len(it) for it in games], lines=zlib.compress(columns, 1))


def unpack_games(batch: Batch) -> list[NDArray[np.int32]]:
    columns = np.frombuffer(zlib.decompress(batch["lines"]), "<i4").reshape(-1, sum(batch["sizes"]))
    return np.split(np.ascontiguousarray(columns.T), np.cumsum(batch["sizes"])[:-1])
