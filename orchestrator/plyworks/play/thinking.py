"""The engine's side of a game in play."""

import time
from random import Random
from typing import TYPE_CHECKING

from plyworks.play.session import EngineTurn, Reply
from plyworks_engine.api.game import Match
from plyworks_workers.players.move_choice import choose_move

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_TABLE_MB = 32


def new_engine() -> "Engine":
    from plyworks_engine.engine import Engine

    return Engine(_TABLE_MB)


def think(engine: "Engine", turn: EngineTurn) -> Reply:
    started = time.monotonic()
    match = turn.state if isinstance(turn.state, Match) else None
    move, _ = choose_move(
        engine, turn.position, turn.limits, Random(turn.seed), turn.variety, match
    )
    return Reply(move, time.monotonic() - started)
