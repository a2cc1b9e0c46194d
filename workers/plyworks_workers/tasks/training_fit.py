"""The task that fits new weights to the latest games."""

import time
from collections.abc import Iterator
from typing import Any, Literal, TypedDict

import numpy as np

from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_engine.training.learner import Learner
from plyworks_engine.training.self_play import Examples, Lines, SelfPlay
from plyworks_engine.weights.file import About, Weights, inputs_of
from plyworks_engine.weights.network import Array
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.files import MissingWeightsError, batch_entry, fetch_weights
from plyworks_workers.tasks.training_games import unpack_games

_PLIES_AT_ONCE = 160_000  # Their examples are in memory together.
_SMALLEST_BATCH, _LARGEST_BATCH, _LEAST_STEPS = 512, 2048, 500
_MOST_PRIOR_POSITIONS = 3_000_000  # More than this lowers the learning rate no further.


class FitTask(TypedDict):
    type: Literal["training_fit"]
    variant: Variant
    seats: int
    seed: int
    batches: list[int]  # The first, and the one after the last.
    latest: str  # The digest of the weights to go on from.
    anchor: str  # And of those that the job began with.
    plies: int  # To learn from, counting a position each time that it comes.
    seconds: float | None  # The most to spend.
    games: int  # These two are all that the job has played.
    positions: int


def run(task: FitTask, context: TaskContext) -> dict[str, Any]:
    try:
        weights = _fit(task, context)
    except (InputError, MissingWeightsError) as error:
        return {"nodes": 0, "refusal": str(error)}
    return {"nodes": 0, "weights": weights.content, "digest": weights.digest}


def _fit(task: FitTask, context: TaskContext) -> Weights:
    game = open_game(Variant(*task["variant"]))
    latest, anchor = (
        fetch_weights(context.store, context.job_id, it) for it in (task["latest"], task["anchor"])
    )
    starts, games = _read_games(task, context)
    learner = Learner(inputs_of(game), latest, anchor)
    # The learning rate is scaled down, so that a few new games do not undo many earlier ones.
    plies = sum(map(len, games))
    rate = (plies / max(plies + min(anchor.about.positions, _MOST_PRIOR_POSITIONS), 1)) ** 0.5

    self_play, started = context.engine().self_play(game), 0.0
    for examples, batch, done in _minibatches(self_play, starts, games, task):
        context.raise_if_stopped()
        if task["seconds"] and started:
            done = max(done, (time.monotonic() - started) / task["seconds"])
        learner.learn(examples, batch, rate * max(1 - done, 0))
        started = started or time.monotonic()  # The first step may have had to compile.
        if done >= 1:
            break
    before = anchor.about
    totals = before.games + task["games"], before.positions + task["positions"]
    return learner.weights(About.of(game, task["seats"], *totals))


def _read_games(task: FitTask, context: TaskContext) -> tuple[list[str], list[Lines]]:
    starts, games = [], []
    names = [batch_entry(it) for it in range(*task["batches"])]
    for first in range(0, len(names), 50):
        found = context.store.read(context.job_id, "output", names[first : first + 50])
        for record in filter(None, found):
            batch = records.unpack(record)
            starts += batch["starts"]
            games += unpack_games(batch)
        context.raise_if_stopped()
    # Sorted, so that a round repeats exactly whichever task ended first.
    order = sorted(range(len(games)), key=lambda it: (starts[it], games[it].tobytes()))
    return [starts[it] for it in order], [games[it] for it in order]


def _minibatches(
    self_play: SelfPlay, starts: list[str], games: list[Lines], task: FitTask
) -> Iterator[tuple[Examples, Array, float]]:
    """Yields each minibatch, with the share of the fit that is already done."""
    random, seen = np.random.default_rng([task["seed"], task["games"]]), 0
    chunks = -(-sum(map(len, games)) // _PLIES_AT_ONCE)
    size = min(max(task["plies"] // _LEAST_STEPS, _SMALLEST_BATCH), _LARGEST_BATCH)
    while games:
        for chosen in np.array_split(random.permutation(len(games)), chunks):
            chunk = [games[it] for it in chosen]
            examples = self_play.examples([starts[it] for it in chosen], chunk)
            plies, order = sum(map(len, chunk)), random.permutation(len(examples.own))
            steps = -(-len(order) // size)
            for step in range(steps):
                yield examples, order[step::steps], (seen + plies * step / steps) / task["plies"]
            seen += plies
            if seen >= task["plies"]:
                return
