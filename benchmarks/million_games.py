"""A million shallow Kamisado games as one job, against two bare engine processes.

A bare process plays the same kind of game through `Engine.analyse`, `Position.after` and
`Position.outcome` alone: no referee, record or queue. The job plays in the compiled loop.
"""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from random import Random

import psutil

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.parts import cluster_cpu_seconds, megabytes
from plyworks_engine.games.kamisado.game import Kamisado
from plyworks_engine.values.findings import Limits

DEPTH = 1
PROCESSES = 2


def measure(options: Options) -> Iterator[Figure]:
    games, bare_games = options.size(1_000_000, 2000), options.size(20_000, 400)
    with cluster(workers=PROCESSES) as client:
        client.tournament(_tournament(100)).result()
        bare_before = _bare_games_a_second(bare_games)
        parts = client.cluster()
        orchestrator = psutil.Process(parts["orchestrators"][0]["pid"])
        cpu_before, memory = cluster_cpu_seconds(client), {}
        job = client.tournament(_tournament(games))
        for status in job.watch():
            memory[status["progress"]["done"]] = megabytes(orchestrator)
            time.sleep(1)  # Watching must not take the workers' time.
        cluster_cpu = cluster_cpu_seconds(client) - cpu_before
        stored = client.cluster()["redis"]["used_bytes"] - parts["redis"]["used_bytes"]
        bare_after = _bare_games_a_second(bare_games)
        result, started = job.result(), time.monotonic()
        indexes = (game["index"] for game in job.games())
        in_order = sum(index == place for place, index in enumerate(indexes))
        export_seconds = time.monotonic() - started

    speed = result["games"] / result["wall_seconds"]
    bare, bare_by_cpu = (sum(both) / 2 for both in zip(bare_before, bare_after, strict=True))
    early = next(size for done, size in memory.items() if done >= games / 10)
    yield Figure(f"games at depth {DEPTH}, stored once and in order", in_order, at_least=games)
    yield Figure("plies a game", result["mean_plies"] or 0)
    yield Figure("two bare engine processes", bare, "games/s")
    yield Figure("the job, on two workers", speed, "games/s")
    yield Figure("the job against the bare processes", speed / bare, "×", at_least=3)
    yield Figure("the same by the CPU time of all parts", games / cluster_cpu / bare_by_cpu, "×")
    yield Figure("orchestrator's memory after a tenth of the games", early, "MB")
    yield Figure("its growth from there to its peak", max(memory.values()) - early, "MB", at_most=5)
    yield Figure("Redis's memory for each game", stored / games, "bytes", at_most=300)
    yield Figure("export as JSON Lines", games / export_seconds, "games/s")


def _tournament(games: int) -> dict[str, object]:
    players = [{"name": name, "depth": DEPTH} for name in ("one", "other")]
    return {"game": "kamisado", "rules": "official", "pairs": games // 2, "players": players}


def _bare_games_a_second(games: int) -> tuple[float, float]:
    """Of all the processes by the clock, and of one by its CPU time."""
    with ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn")) as pool:
        timings = list(pool.map(_play_bare, [games] * PROCESSES))
    by_clock = sum(games / seconds for seconds, _ in timings)
    return by_clock, PROCESSES * games / sum(cpu for _, cpu in timings)


def _play_bare(games: int) -> tuple[float, float]:
    from plyworks_engine.engine import Engine

    game, engine, limits, random = Kamisado.open("official"), Engine(), Limits(DEPTH), Random(1)
    engine.analyse(game.start(), "score", limits)
    started, cpu_before = time.monotonic(), time.process_time()
    for _ in range(games // 2):
        start = game.random_setup(random)
        for position in (start, start):
            while position.outcome is None:
                finding = engine.analyse(position, "score", limits, keep_tables=False)
                position = position.after(finding.pv[0])
    return time.monotonic() - started, time.process_time() - cpu_before
