"""An analysis's options."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from plyworks.inputs.where import MATCH_HELP
from plyworks.jobs.specification import (
    Depth,
    GameSpecification,
    Nodes,
    Seconds,
    Specification,
    Texts,
    option,
)
from plyworks.jobs.submission import weights_option
from plyworks.players.analysts import engine_option, refuse_with_engine
from plyworks.records.notation import NOTATION_HELP, Notation
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Mode

DEFAULT_NODES = 1_000_000
DEFAULT_TASK_NODES = 4_000_000


def _with_other_names(notation: Any) -> Any:
    return "players" if str(notation).strip().lower() == "san" else notation


class AnalysisSpecification(GameSpecification):
    positions: Texts | None = option(
        "A position or a move list on each line, or game records. - is standard input.",
        file="lines",
        path_as="file",
        group="Where",
    )
    match: str | None = option(MATCH_HELP[1], metavar=MATCH_HELP[0], group="Where")
    depth: Depth | None = option("Search this many plies.", suggested=8)
    nodes: Nodes | None = option("Search this many nodes.", usual=DEFAULT_NODES)
    time: Seconds | None = option(
        "Search for this long. It can also limit a proof.", metavar="SECONDS", suggested=5
    )
    prove: bool = option("Find who wins: the fastest way to a certain answer.", False)
    solve: bool = option("Find who wins, and in exactly how many plies.", False)
    all_moves: bool = option("Value every legal move. They share the nodes or the time.", False)
    review: bool = option("Value every move of a game, and show those that threw a win.", False)
    fresh: bool = option("Use no result and no table from an earlier job.", False)
    weights: str | None = weights_option()
    engine: str | dict[str, Any] | None = engine_option()
    lines: Annotated[int, Field(ge=1, le=512)] | None = option(
        "Give this many best moves, each with its own value and line."
    )
    notation: Annotated[Notation, BeforeValidator(_with_other_names)] = option(
        NOTATION_HELP[1], "squares", metavar=NOTATION_HELP[0]
    )
    workers: Annotated[int, Field(ge=1, le=1_000_000)] | None = option(
        "Use no more workers than this."
    )
    table_mb: Annotated[int, Field(ge=1, le=2**40)] | None = option(
        "The most that a long search's table may take on each host.",
        metavar="MB",
        usual="half the memory for a proof, else 64 a worker and at least 128",
    )
    task_nodes: Annotated[int, Field(ge=100, le=10**12)] = option(
        "Share a search that needs more nodes than this.", DEFAULT_TASK_NODES
    )

    @model_validator(mode="after")
    def _has_one_limit_and_one_source(self) -> Self:
        given = [name for name in ("depth", "nodes", "solve", "prove") if self.gives(name)]
        if self.time is not None and self.mode == "score":
            given.append("time")
        if len(given) > 1:
            raise InputError(
                f"{' and '.join(given)} cannot go together: choose one of depth, nodes, time, "
                "prove and solve (time can also limit prove or solve)"
            ).at(given[-1])
        if self.positions is not None and self.moves:
            raise InputError("give either moves or a list of positions, not both").at("moves")
        refuse_with_engine(self, "prove", "solve", "weights", "table_mb")
        return self

    @property
    def mode(self) -> Mode:
        return "solve" if self.solve else "prove" if self.prove else "score"

    @property
    def node_limit(self) -> int | None:
        unlimited = self.mode == "score" and self.depth is None and self.time is None
        return self.nodes or (DEFAULT_NODES if unlimited else None)


class AnalysisExtension(Specification):
    depth: Depth | None = option("Go on to this many plies.")
    nodes: Nodes | None = option("Search this many more nodes.")
    time: Seconds | None = option("Search for this much longer.", metavar="SECONDS")

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if sum(map(self.gives, ("depth", "nodes", "time"))) != 1:
            raise InputError("to extend an analysis, give one of depth, nodes and time").at("depth")
        return self
