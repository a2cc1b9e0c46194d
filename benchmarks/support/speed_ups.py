"""Times the same searches on one worker and on all, as jobs."""

import math
import statistics
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from benchmarks.harness import Figure, Options
from benchmarks.support.team_positions import Problem, middle_games
from plyworks import Client

Result = dict[str, Any]

_SECONDS = 400  # No search begins after so long.

# A search starts on one worker, for up to `task_nodes`. These searches are about a tenth as long
# as those that users share, so that start is a tenth of its default.
_NODES, _TASK_NODES = 5_000_000, 400_000


def alone(client: Client, problem: Problem) -> Result:
    """In one task with a private table, which is the fastest way for one worker."""
    return client.submit(problem.as_job() | {"task_nodes": 10**12}).result()


def together(client: Client, problem: Problem) -> Result:
    """As a user would ask for it."""
    return client.submit(problem.as_job()).result()


def warm_up(client: Client, problem: Problem) -> None:
    client.submit(problem._replace(mode="score", depth=1).as_job() | {"all_moves": True}).result()


def times_to_depth(client: Client, options: Options) -> list[tuple[Result, Result]]:
    """One worker's result and the team's, in 32 positions on which nothing was tuned."""
    deadline, pairs = time.monotonic() + _SECONDS, list[tuple[Result, Result]]()
    shared = {"task_nodes": options.size(_TASK_NODES, 1_000)}
    for problem in islice(middle_games(options.size(_NODES, 5_000), seed=4), options.size(32, 2)):
        if not pairs:
            warm_up(client, problem)
        pairs.append((alone(client, problem), client.submit(problem.as_job() | shared).result()))
        if time.monotonic() > deadline:
            break
    return pairs


def compare(
    name: str, pairs: Sequence[tuple[Result, Result]], target: float | None
) -> Iterator[Figure]:
    """Each pair is one worker's result and the team's."""
    ratios = [one["wall_seconds"] / team["wall_seconds"] for one, team in pairs]
    name = f"{name}: {len(pairs)} searches, from {min(ratios):.2f}× to {max(ratios):.2f}×"
    yield Figure(name, statistics.geometric_mean(ratios), "×", at_least=target)
    if len(ratios) > 1:
        error = statistics.stdev(map(math.log, ratios)) / math.sqrt(len(ratios))
        yield Figure("  give or take, at 95%", 100 * math.expm1(1.96 * error), "%")
    seconds = statistics.geometric_mean(one["wall_seconds"] for one, _ in pairs)
    yield Figure("  one worker's time", seconds, "s")
    nodes = statistics.geometric_mean(team["nodes"] / one["nodes"] for one, team in pairs)
    yield Figure("  the team's nodes, over one worker's", nodes, "×")
