"""What it costs to stop the whole cluster three times during one proof.

The proof is of four in a row's empty 8x6 board, on two workers. The stops come at about each
quarter of an undisturbed run. Runs of both kinds take turns, and means are geometric.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping
from typing import Any

from benchmarks.harness import Figure, Options, run_plyworks
from benchmarks.support import four_in_a_row as game
from plyworks import Client

_UP, _STOPS = ("up", "--workers", "2"), 3


def measure(options: Options) -> Iterator[Figure]:
    board, whole, broken = "6x6" if options.quick else "8x6", [], []
    with game.installed(), tempfile.TemporaryDirectory(prefix="plyworks-") as home:
        try:
            run_plyworks(home, *_UP)
            game.warm_up(Client(home=home))
            for _ in range(options.size(3, 1)):
                whole.append(_prove(home, board, []))
                quarter = whole[-1]["cpu_seconds"] / (_STOPS + 1)
                broken.append(_prove(home, board, [quarter * (it + 1) for it in range(_STOPS)]))
        finally:
            run_plyworks(home, "down")
    mean = statistics.geometric_mean
    yield Figure(f"{board}, undisturbed", mean(it["wall_seconds"] for it in whole), "s")
    extra = mean(it["cpu_seconds"] for it in broken) / mean(it["cpu_seconds"] for it in whole) - 1
    yield Figure("  more CPU with three stops", 100 * extra, "%", at_most=10)
    extra = mean(it["nodes"] for it in broken) / mean(it["nodes"] for it in whole) - 1
    yield Figure("  more nodes", 100 * extra, "%")


def _prove(home: str, board: str, stops: list[float]) -> dict[str, Any]:
    """The stops are given in the job's CPU seconds."""
    job = Client(home=home).submit(game.job(board, "prove"))
    for cpu_seconds in stops:
        while _is_before(job.snapshot(), cpu_seconds):
            time.sleep(0.25)
        run_plyworks(home, "down")
        run_plyworks(home, *_UP)
    result = job.result()
    game.require_published(board, "prove", game.value_of(result))
    return result


def _is_before(snapshot: Mapping[str, Any], cpu_seconds: float) -> bool:
    return bool(snapshot["state"] != "done" and snapshot["result"]["cpu_seconds"] < cpu_seconds)
