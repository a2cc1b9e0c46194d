"""Checks a self-play job."""

from collections.abc import Mapping
from typing import Any

import pydantic

from plyworks.store.jobs import Submission
from plyworks.tournaments.settings import Field, assemble, game_title
from plyworks.tournaments.specification import MAX_GAMES, GamesSpecification
from plyworks.tournaments.starts import open_where, read_starts
from plyworks_engine.games.specdescent.game import SpecDescent
from plyworks_engine.scores import PROVED
from plyworks_workers.players.settings import engine_player
from plyworks_workers.tournaments.schedule import Schedule

DEFAULT_NODES = 10_000
DEFAULT_RANDOM_PLIES = 4

_NAME = "plyworks"


class SelfPlaySpecification(GamesSpecification):
    games: int = pydantic.Field(ge=1, le=MAX_GAMES)
    variety: int = pydantic.Field(0, ge=0, le=PROVED)


SPECIFICATION = SelfPlaySpecification


def prepare(fields: Mapping[str, Any]) -> Submission:
    spec = SelfPlaySpecification.check(fields)
    game, where = open_where(spec)
    # SpecDescent has no start of its own.
    default = "random-setups" if isinstance(game, SpecDescent) else "start"
    starts = read_starts(spec, game, where, default)
    nodes = spec.nodes or (None if spec.depth or spec.time else DEFAULT_NODES)
    player = engine_player(
        _NAME, depth=spec.depth, nodes=nodes, time=spec.time, variety=spec.variety
    )
    field = Field(
        format="selfplay",
        names=[_NAME],
        described=[{key: value for key, value in player.items() if key != "kind"}],
        players=[player],
        armies=None,
        tables=[[0] * starts.seats],
        schedule=Schedule(starts.seats, games_a_pair=1, tables=1),
        pairs=spec.games,
        rounds=1,
        sprt=None,
    )
    words = ["self-play"]
    words += [f"depth {spec.depth}"] if spec.depth else []
    words += [f"{nodes:,} nodes"] if nodes else []
    words += [f"{spec.time:g} s"] if spec.time else []
    random_plies = DEFAULT_RANDOM_PLIES if spec.random_plies is None else spec.random_plies
    title = game_title(game.variant, words)
    return assemble("selfplay", title, spec, game, field, starts, random_plies, files={})
