"""Times the same searches on one worker and on all, as jobs."""

import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.harness import Figure
from benchmarks.support.team_positions import Problem
from plyworks import Client

Result = dict[str, Any]


def alone(client: Client, problem: Problem) -> Result:
    """In one task with a private table, which is the fastest way for one worker."""
    return client.submit(problem.as_job() | {"task_nodes": 10**12}).result()


def together(client: Client, problem: Problem) -> Result:
    """As a user would ask for it."""
    return client.submit(problem.as_job()).result()


def warm_up(client: Client, problem: Problem) -> None:
    client.submit(problem._replace(mode="score", depth=1).as_job() | {"all_moves": True}).result()


def compare(
    name: str, pairs: Sequence[tuple[Result, Result]], target: float | None
) -> Iterator[Figure]:
    """Each pair is one worker's result and the team's."""
    ratios = [one["wall_seconds"] / team["wall_seconds"] for one, team in pairs]
    name = f"{name}: {len(pairs)} searches, from {min(ratios):.2f}× to {max(ratios):.2f}×"
    yield Figure(name, statistics.geometric_mean(ratios), "×", at_least=target)
    seconds = statistics.geometric_mean(one["wall_seconds"] for one, _ in pairs)
    yield Figure("  one worker's time", seconds, "s")
    nodes = statistics.geometric_mean(team["nodes"] / one["nodes"] for one, team in pairs)
    yield Figure("  the team's nodes, over one worker's", nodes, "×")
