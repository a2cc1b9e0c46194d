"""Training's options."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from plyworks.jobs.specification import GameSpecification, Seconds, Seed, option
from plyworks_engine.errors import InputError

DEFAULT_SECONDS = 600
MOST_ROUNDS = 1000


class TrainingSpecification(GameSpecification):
    seats: Annotated[int, Field(ge=2, le=3)] | None = option(
        "Train for this many.", usual="the start's, or 2"
    )
    time: Seconds | None = option(
        "Stop after this long. Waiting for workers does not count.",
        metavar="SECONDS",
        usual=DEFAULT_SECONDS,
        suggested=DEFAULT_SECONDS,
    )
    games: Annotated[int, Field(ge=1, le=10**9)] | None = option(
        "Stop after this many games, those of the matches included.", suggested=20_000
    )
    weights: str | None = option("Weights to start from.", file="base64", usual="the game's own")
    fresh: bool = option("Start from no weights at all.", False)
    rounds: Annotated[int, Field(ge=1, le=MOST_ROUNDS)] | None = option(
        "Divide the budget into this many.", usual="by the budget"
    )
    nodes: Annotated[int, Field(ge=1, le=10**7)] = option(
        "For each move, begin no further depth after this many nodes.", 1000
    )
    seed: Seed = option("Chooses the openings.", 1)

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if self.fresh and self.weights is not None:
            raise InputError("fresh and weights cannot go together: choose one").at("fresh")
        return self
