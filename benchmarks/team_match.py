"""Our UGI engine with two threads, against one thread with the same time.

SpecDescent, in our own tournament, one game at a time. It needs two idle cores, for about an hour.
The number of pairs is fixed, so the interval needs no correction for stopping early.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from benchmarks.harness import PLYWORKS, Figure, Options, cluster
from benchmarks.support.specdescent_matches import play, standing
from benchmarks.support.team_positions import openings_with_an_edge

_PAIRS_BY_SECONDS_A_MOVE = {0.008: 750, 0.04: 300}

# Most of a game's moves are played once its result is plain.
_ADJUDICATION = {"win_score": 800, "draw_score": 40, "draw_after": 20, "max_plies": 100}


def measure(options: Options) -> Iterator[Figure]:
    for seconds, pairs in _PAIRS_BY_SECONDS_A_MOVE.items():
        yield _match(seconds, options.size(pairs, 2))


def _match(seconds: float, pairs: int) -> Figure:
    openings = list(islice(openings_with_an_edge(seed=6), pairs))
    players = [_player("two", seconds, threads=2), _player("one", seconds, threads=1)]
    with cluster(workers=1) as client:
        result = play(client, players, pairs, openings=openings, adjudication=_ADJUDICATION)
    row, duel = standing(result, "two"), result["head_to_head"]
    elo = (duel["elo"] or 0) * (1 if duel["name"] == "two" else -1)
    margin = duel["elo_95"] or 0
    name = (
        f"Elo against one thread at {1000 * seconds:g} ms a move, ± {margin:.0f} at 95%, "
        f"+{row['wins']} ={row['draws']} −{row['losses']}"
    )
    return Figure(name, elo, at_least=margin)


def _player(name: str, seconds: float, threads: int) -> dict[str, Any]:
    return {
        "name": name,
        "time": seconds,
        "command": [*PLYWORKS, "engine", "specdescent"],
        "options": {"Threads": threads, "MoveOverhead": 0},
        "margin": 5,  # A late answer is a slow machine, and no sign of weakness.
        "start_timeout": 120,
    }
