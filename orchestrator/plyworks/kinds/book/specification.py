"""A book's options."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from plyworks.jobs.specification import (
    Depth,
    GameSpecification,
    Nodes,
    Seed,
    Specification,
    Texts,
    option,
)
from plyworks.jobs.submission import weights_option
from plyworks.players.analysts import engine_option, refuse_with_engine
from plyworks_engine.errors import InputError

MAX_ROOTS = 100_000
DEFAULT_POSITIONS = 1_000
DEFAULT_WIDTH = 0.5
DEFAULT_OUTSIDE_NODES = 10_000

_Width = Annotated[float, Field(ge=0, le=1)]


class BookSpecification(GameSpecification):
    positions: Annotated[int, Field(ge=1, le=10_000_000)] | None = option(
        "The size to grow the book to.", usual=f"its size plus {DEFAULT_POSITIONS:,}"
    )
    proof: bool = option("Build a complete winning strategy instead.", False)
    width: _Width | None = option(
        "Low follows the best lines, and high all lines.", metavar="W", usual=DEFAULT_WIDTH
    )
    position_nodes: Nodes | None = option(
        "Search each position once, for this many nodes, and value only its best moves.",
        usual="the game's own",
        suggested=100_000,
    )
    nodes: Nodes | None = option(
        "Or search every move, each for this many nodes.",
        usual=f"{DEFAULT_OUTSIDE_NODES:,} with an engine",
        suggested=20_000,
    )
    depth: Depth | None = option("Or this many plies, counting the move.", suggested=6)
    weights: str | None = weights_option()
    engine: str | dict[str, Any] | None = engine_option()
    prove: bool = option("Try to prove every move, and not only the roots.", False)
    solve: bool = option("Try to prove every move, with its exact distance.", False)
    proof_nodes: Nodes | None = option(
        "Give up an attempt at a proof after this many nodes.", usual="the game's own"
    )

    roots: Texts | None = option(
        "A position, a move list or armies on each line.",
        file="lines",
        path_as="file",
        group="Roots",
    )
    random_setups: Annotated[int, Field(ge=1, le=MAX_ROOTS)] | None = option(
        "So many random setups.", group="Roots"
    )
    seed: Seed = option("Chooses the setups.", 1, group="Roots")
    winners_only: bool = option(
        "Faster: find who wins from a root, and not in how many plies.", False, group="Roots"
    )
    games: Texts | None = option(
        "Add the openings of a tournament's or self-play's games.",
        file="lines",
        metavar="ID|FILE",
        group="Roots",
    )
    plies: Annotated[int, Field(ge=0, le=10_000)] = option(
        "How much of each of those games.", 12, group="Roots"
    )
    base: str | None = option("A book to continue.", file="base64")

    @model_validator(mode="after")
    def _has_no_clash(self) -> Self:
        clashes = [("nodes", "depth"), ("prove", "solve"), ("roots", "moves"), ("games", "moves")]
        clashes += [("random_setups", it) for it in ("position", "moves", "armies")]
        clashes += [(it, "position_nodes") for it in ("nodes", "depth", "prove", "solve")]
        for one, other in clashes:
            if self.gives(one) and self.gives(other):
                raise InputError(f"{one} and {other} cannot go together: choose one").at(other)
        refuse_with_engine(
            self, "proof", "prove", "solve", "proof_nodes", "weights", "position_nodes"
        )
        return self


class Build(Specification):
    """How a book is searched. A book file keeps this, so that it can be extended alike."""

    width: _Width | None = None
    nodes: Nodes | None = None
    depth: Depth | None = None
    position_nodes: Nodes | None = None  # It replaces those two wherever a survey can be made.
    proof_nodes: Nodes
    mode: Literal["score", "prove", "solve"] = "score"
    analyst: Annotated[str, Field(max_length=60)] | None = None  # An outside engine's name.
