"""Weights that travel with a job, for all of its tasks."""

from collections.abc import Collection
from typing import Any

from plyworks.inputs.weights import decode_weights
from plyworks.jobs.specification import option
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Game
from plyworks_engine.errors import placed
from plyworks_workers.protocol.files import weights_inputs


def weights_option() -> Any:
    return option("Judge with these weights, from `plyworks train`.", file="base64")


def with_weights(
    submission: Submission, data: str | None, game: Game, seat_counts: Collection[int]
) -> Submission:
    if data is not None:
        with placed("weights"):
            weights = decode_weights(data, game, *seat_counts)
        submission.settings["weights"] = weights.digest
        submission.inputs.update(weights_inputs(weights))
    return submission
