"""The engine's side of a game in play."""

import time
from random import Random
from typing import TYPE_CHECKING

from plyworks._play.duel import position_of
from plyworks._play.session import EngineTurn, Reply
from plyworks_engine.kamisado.match import Match
from plyworks_workers.players.choosing import choose_move

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_TABLE_MB = 32
_VARIETY = 10  # Moves this close to the best score are as likely, so that games differ.


def new_engine() -> "Engine":
    from plyworks_engine.engine import Engine

    return Engine(_TABLE_MB)


def think(engine: "Engine", turn: EngineTurn) -> Reply:
    started = time.monotonic()
    if isinstance(turn.state, Match):
        position = position_of(turn.state)
        move, _ = choose_move(engine, position, turn.limits, match=turn.state)
    else:
        move, _ = choose_move(engine, turn.state, turn.limits, Random(turn.seed), _VARIETY)
    return Reply(move, time.monotonic() - started)
