"""The table `[adjudication]`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from plyworks.jobs.specification import Nodes, Specification, option
from plyworks_engine.errors import InputError
from plyworks_engine.values.scores import PROVED

_Count = Annotated[int, Field(ge=1, le=100_000)]
_NEEDS = {"win_moves": "win_score", "draw_moves": "draw_score", "draw_after": "draw_score"}


class AdjudicationSpecification(Specification):
    win_score: Annotated[int, Field(ge=1, le=PROVED)] | None = option(
        "A win, once one seat scores this much and all others as much against them."
    )
    win_moves: _Count = option("For so many moves each.", 3)
    draw_score: Annotated[int, Field(ge=0, le=PROVED)] | None = option(
        "A draw, once all scores are this near 0."
    )
    draw_moves: _Count = option("For so many moves each.", 8)
    draw_after: Annotated[int, Field(ge=0, le=100_000)] = option("But not before this ply.", 40)
    max_plies: _Count | None = option("A draw, so many plies after the opening.")
    proof_nodes: Nodes | None = option("Our engine tries so many for a proof before each move.")

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        for key in self.model_dump(exclude_defaults=True):
            if key in _NEEDS and not self.gives(_NEEDS[key]):
                raise InputError(f"{key} needs a {_NEEDS[key]}").at(key)
        if not any(map(self.gives, ("win_score", "draw_score", "max_plies", "proof_nodes"))):
            raise ValueError("give a win_score, a draw_score, max_plies or proof_nodes")
        return self
