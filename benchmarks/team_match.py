"""Our UGI engine with two threads, against one thread with the same time and with twice as much.

SpecDescent, in our own tournament, one game at a time. It needs two idle cores.
"""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import PLYWORKS, Figure, Options, cluster
from benchmarks.support.specdescent_matches import play, standing

SECONDS_A_MOVE = 0.02


def measure(options: Options) -> Iterator[Figure]:
    with cluster(workers=1) as client:
        for times, target in ((1, 0), (2, None)):
            players = [_player("two", 2, 1), _player("one", 1, times)]
            result = play(client, players, options.size(200, 1), seed=times)
            row, duel = standing(result, "two"), result["head_to_head"]
            name = (
                f"Elo against one thread at {1000 * times * SECONDS_A_MOVE:g} ms a move, "
                f"+{row['wins']} ={row['draws']} −{row['losses']}"
            )
            sign = 1 if duel["name"] == "two" else -1
            yield Figure(name, sign * (duel["elo"] or 0), at_least=target)
            yield Figure("  give or take, at 95%", duel["elo_95"] or 0)


def _player(name: str, threads: int, times: int) -> dict[str, Any]:
    return {
        "name": name,
        "time": times * SECONDS_A_MOVE,
        "command": [*PLYWORKS, "engine", "specdescent"],
        "options": {"Threads": threads, "MoveOverhead": 0},
        "margin": 5,  # A late answer is a slow machine, and no sign of weakness.
        "start_timeout": 120,
    }
