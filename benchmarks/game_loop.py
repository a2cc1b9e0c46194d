"""Self-play in the compiled loop, by the CPU time of Redis, the orchestrator and the workers.

The search's share is the time that the loop alone needs for the job's nodes, in this process and
from the job's own openings. It includes clearing the tables before each move. The job has one
worker, so that both sides have the machine to themselves. They take turns, and each figure is the
median of five turns.
"""

import time
from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import Any

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.parts import cluster_cpu_seconds
from plyworks import Client
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.search import game_loop
from plyworks_engine.values.findings import Limits
from plyworks_engine.weights.tuning import AS_SHIPPED
from plyworks_engine.whole_games import Deal, Player
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.settings import engine_player
from plyworks_workers.protocol.context import LocalContext

NODES = 1_000
SAMPLE = 3_000


def measure(options: Options) -> Iterator[Figure]:
    trials = range(options.size(5, 1))
    with cluster(workers=1) as client:
        games, rates = options.size(100_000, 2_000), []
        for _ in trials:
            seconds, _nodes, starts = _self_play(client, "kamisado", games, depth=1)
            rates.append((games / seconds, _referees_games_a_second(starts)))
        by_job, by_referee = map(median, zip(*rates, strict=True))
        yield Figure("Kamisado at depth 1, the referee alone", by_referee, "games/CPU s")
        yield Figure("the whole job", by_job, "games/CPU s", at_least=24_000)
        yield Figure("the job against the referee", median(a / b for a, b in rates), "×", 10)
        for game, games in (("kamisado", 5_000), ("specdescent", 200)):
            games, shares = options.size(games, games // 20), []
            for _ in trials:
                seconds, nodes, starts = _self_play(client, game, games, nodes=NODES)
                shares.append(100 * nodes / _loops_nodes_a_second(starts) / seconds)
            name = f"{game} at {NODES:,} nodes: the search's share of the CPU time"
            yield Figure(name, median(shares), "%", at_least=90)
            yield Figure("  from the least to the most", max(shares) - min(shares), "%")


def _self_play(
    client: Client, game: str, games: int, **limit: Any
) -> tuple[float, int, list[Position]]:
    """The CPU seconds, the nodes, and the first games' positions after their openings."""
    client.selfplay(game, games=20, **limit).result()
    before = cluster_cpu_seconds(client)
    job = client.selfplay(game, games=games, **limit)
    nodes = job.result()["nodes"]
    seconds, starts = cluster_cpu_seconds(client) - before, []
    for played in islice(job.games(), SAMPLE):
        position = open_game(Variant(game)).parse_position(played["start"])
        for move in played["moves"][: played["opening_plies"]]:
            position = position.after(move)
        starts.append(position)
    return seconds, nodes, starts


def _referees_games_a_second(starts: list[Position]) -> float:
    players = [engine_player("it", depth=1)] * 2
    with GameRunner(LocalContext()) as runner:
        runner.play(starts[0], players, 0, values=True)
        began = time.process_time()
        for start in starts:
            runner.play(start, players, 0, values=True)
        return len(starts) / (time.process_time() - began)


def _loops_nodes_a_second(starts: list[Position]) -> float:
    loop, lineup = Engine().game_loop(starts[0].game), [Player(AS_SHIPPED, Limits(nodes=NODES))] * 2
    deal = Deal(starts, [lineup], range(len(starts)), [0] * len(starts))
    next(loop.play(deal, seconds=0))
    began = time.process_time()
    nodes = sum(int(it.plies[:, game_loop.NODES].sum()) for it in loop.play(deal))
    return nodes / (time.process_time() - began)
