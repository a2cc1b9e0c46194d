"""Self-play's options."""

from typing import Annotated

from pydantic import Field

from plyworks.jobs.specification import Nodes, option
from plyworks.jobs.submission import weights_option
from plyworks.kinds.tournament.specification import MAX_GAMES, GamesSpecification
from plyworks.players.specification import RandomPlies, Variety

DEFAULT_NODES = 10_000


class SelfPlaySpecification(GamesSpecification):
    games: Annotated[int, Field(ge=1, le=MAX_GAMES)] = option(
        "How many to play.", ..., suggested=100
    )
    nodes: Nodes | None = option("Nodes to search for each move.", usual=DEFAULT_NODES)
    weights: str | None = weights_option()
    random_plies: RandomPlies = option("Begin each game with this many random moves.", 4)
    variety: Variety = option("Choose among the moves this close to the best.", 0, metavar="SCORE")
