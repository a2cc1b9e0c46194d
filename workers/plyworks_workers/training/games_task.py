"""The task that plays training games: the best weights alone, or a challenger against them."""

import time
from functools import partial
from random import Random
from typing import Any, Literal, TypedDict

from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.learning.games import points
from plyworks_engine.weights.tuning import Tuning
from plyworks_workers.context import TaskContext
from plyworks_workers.queue.weights import MissingWeightsError, fetch_weights
from plyworks_workers.training.openings import Origin, training_opening
from plyworks_workers.training.stored import pack_games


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
            Tuning(fetch_weights(context.redis, context.job_id, it)) for it in digests
        )
    except MissingWeightsError as error:
        return {"nodes": 0, "refusal": str(error)}
    practice = context.engine().practice(game)
    origin = Origin(Variant(*task["variant"]), task["start"], seats, task["seed"])
    numbers = range(task["first"], task["first"] + task["openings"])
    opening = partial(training_opening, context.redis, context.job_id, origin, last=numbers[-1])
    practice.prepare(origin.sample(), [best, *challengers])
    started = time.monotonic()
    starts, games, shares = [], [], []
    for number in numbers:
        start = opening(number)
        if not challengers:
            dice = Random(f"dice {task['seed']} {number}").getrandbits(62) | 1
            played = [practice.play(start, [best] * seats, task["nodes"], dice)]
        else:
            tables = [[best] * it + challengers + [best] * (seats - 1 - it) for it in range(seats)]
            played = [practice.play(start, table, task["nodes"]) for table in tables]
            shares.append(float(sum(points(it)[seat] for seat, it in enumerate(played))) / seats)
        context.raise_if_stopped()
        starts += [start.text] * len(played)
        games += played
    result = {"nodes": practice.nodes, "batch": pack_games(starts, games), "shares": shares}
    return result | {"playing_seconds": time.monotonic() - started}
