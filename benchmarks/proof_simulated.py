"""Simulation: one proof on 8 hosts of 8 workers, with the real kernel and planner in lockstep.

The proof is of four in a row's empty 8x6 board. Time is counted in nodes, at the speed that one
worker has alone, and the hosts are 50 ms apart. One worker has 4 GB of table, and each host 1 GB.
"""

import time
from collections.abc import Iterator

from benchmarks.harness import Figure, Options
from benchmarks.support import four_in_a_row as game
from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from tests.support.lockstep import Planner, simulate

_HOSTS = _CORES = 8
_DELAY_SECONDS = 0.05
_ROUND_NODES = 4_096


def measure(options: Options) -> Iterator[Figure]:
    board = "6x4" if options.quick else "8x6"
    with game.installed():
        position, engine = open_game(Variant(game.GAME, board)).start(), Engine(4096)
        engine.prepare(position, "prove")
        started = time.process_time()
        alone = engine.analyse(position, "prove")
        seconds = time.process_time() - started
        del engine
        team = simulate(
            position,
            "prove",
            Limits(),
            _HOSTS,
            _CORES,
            delay=_DELAY_SECONDS,
            table_mb=1024,
            planner=Planner(_HOSTS, _DELAY_SECONDS / 2),
            nodes_a_second=alone.nodes / seconds,
            round_nodes=_ROUND_NODES,
        ).finding
    for finding in (alone, team):
        game.require_published(board, "prove", game.signed_value(finding.proved, None))
    yield Figure(f"{board} on one worker", seconds, "s")
    yield Figure(f"  on {_HOSTS} × {_CORES} workers", alone.nodes / team.nodes, "×", at_least=24)
