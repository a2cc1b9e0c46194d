"""Batches of positions: throughput against bare engines, fairness, and the orchestrator's cost."""

import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from multiprocessing import get_context
from random import Random
from typing import Any, NamedTuple

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts
from plyworks import Client
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.games.kamisado.game import Kamisado
from plyworks_engine.values.findings import Limits

_GAME = Variant("kamisado", "official")
_NODES = 1_000


class _Run(NamedTuple):
    seconds: float
    task_seconds: float
    orchestrator_seconds_a_task: float
    orchestrator_megabytes: float


def measure(options: Options) -> Iterator[Figure]:
    game, random = open_game(_GAME), Random(1)
    assert isinstance(game, Kamisado)
    positions = [game.random_setup(random).text for _ in range(options.size(100_000, 2_000))]
    half = positions[: len(positions) // 2]
    after = _bare_rate(half)
    for backend in ("celery", "ray"):
        with cluster(backend) as client:
            _submit(client, positions[:100]).result()
            small, large = _run(client, positions[: len(positions) // 10]), _run(client, positions)
            wait = _wait_behind(client, positions)
        before, after = after, _bare_rate(half)  # A shared host's speed drifts.
        bare = (before + after) / 2
        yield Figure(f"two bare engines, at {_NODES:,} nodes a position", bare, "positions/s")
        share = len(positions) / large.seconds / bare
        yield Figure(f"{backend}: two workers' share of that", 100 * share, "%", at_least=90)
        yield Figure(
            f"{backend}: a small job's wait behind the batch, in tasks",
            wait / large.task_seconds,
            at_most=1,
        )
        cost = large.orchestrator_seconds_a_task
        yield Figure(f"{backend}: the orchestrator's CPU time for each task", cost * 1000, "ms")
        growth = cost / small.orchestrator_seconds_a_task
        yield Figure(f"{backend}: that, over a tenth of the batch", growth, "×", at_most=1.25)
        memory = large.orchestrator_megabytes
        yield Figure(f"{backend}: the orchestrator's memory", memory, "MB")
        growth = memory / small.orchestrator_megabytes
        yield Figure(f"{backend}: that, over a tenth of the batch", growth, "×", at_most=1.1)


def _submit(client: Client, positions: list[str]) -> Any:
    return client.analyse(_GAME.game, rules=_GAME.rules, positions=positions, nodes=_NODES)


def _run(client: Client, positions: list[str]) -> _Run:
    orchestrator = parts.orchestrator(client)
    job = _submit(client, positions)
    before = parts.cpu_seconds(orchestrator)
    memory = max(parts.megabytes(orchestrator) for _ in job.watch())
    spent = parts.cpu_seconds(orchestrator) - before
    result = job.result()
    seconds, tasks = result["wall_seconds"], result["tasks"]
    return _Run(seconds, 2 * seconds / tasks, max(spent, 0.01) / tasks, memory)


def _wait_behind(client: Client, positions: list[str]) -> float:
    """How long ten small jobs took to start, on average."""
    batch = _submit(client, positions)
    next(it for it in batch.watch() if it["progress"]["done"] > len(positions) / 50)
    jobs = [client.analyse("kamisado", depth=2).wait() for _ in range(10)]
    batch.cancel()
    times = [[datetime.fromisoformat(it[name]) for name in ("created", "started")] for it in jobs]
    return sum((started - created).total_seconds() for created, started in times) / len(times)


def _bare_rate(positions: list[str]) -> float:
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(_search_all, [positions[:500]] * 2))
        return sum(pool.map(_search_all, [positions[::2], positions[1::2]]))


def _search_all(positions: list[str]) -> float:
    from plyworks_engine.engine import Engine

    game, engine = open_game(_GAME), Engine()
    started = time.perf_counter()
    for text in positions:
        engine.analyse(game.parse_position(text), "score", Limits(nodes=_NODES), keep_tables=False)
    return len(positions) / (time.perf_counter() - started)
