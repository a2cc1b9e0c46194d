"""What it costs that acknowledged changes wait for the disk, against `--fsync everysec`."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from random import Random

from benchmarks.harness import Figure, Options, cluster
from plyworks import Client
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.games.kamisado.game import Kamisado

_POLICIES = {"everysec": ["--fsync", "everysec"], "default": [], "always": ["--fsync", "always"]}


def measure(options: Options) -> Iterator[Figure]:
    game, random = open_game(Variant("kamisado", "official")), Random(1)
    assert isinstance(game, Kamisado)
    positions = [game.random_setup(random).text for _ in range(options.size(30_000, 200))]
    with ExitStack() as stack:
        clients = {
            name: stack.enter_context(cluster("celery", 2, *flags))
            for name, flags in _POLICIES.items()
        }
        seconds = _in_turns(clients, _trivial_job, options.size(200, 3))
        for name, value in seconds.items():
            yield Figure(f"{name}: a trivial job, from submission to result", value * 1000, "ms")
        for title, work in [
            ("a batch", partial(_batch, positions)),
            ("a tournament of outside bots", partial(_tournament, options.size(400, 1))),
        ]:
            seconds = _in_turns(clients, work, options.size(5, 1))
            yield Figure(f"everysec: {title}", seconds["everysec"], "s")
            for name, target in [("default", 95), ("always", None)]:
                share = 100 * seconds["everysec"] / seconds[name]
                yield Figure(f"{name}: its throughput, over that", share, "%", at_least=target)


def _in_turns(
    clients: dict[str, Client], work: Callable[[Client], None], rounds: int
) -> dict[str, float]:
    """Median seconds after a first round that warms up. Turns even out a host's drifting speed."""
    durations: dict[str, list[float]] = {name: [] for name in clients}
    for _ in range(rounds + 1):
        for name, client in clients.items():
            started = time.perf_counter()
            work(client)
            durations[name].append(time.perf_counter() - started)
    return {name: statistics.median(it[1:]) for name, it in durations.items()}


def _trivial_job(client: Client) -> None:
    client.analyse("kamisado", depth=1).result()


def _batch(positions: list[str], client: Client) -> None:
    client.analyse("kamisado", rules="official", positions=positions, nodes=1_000).result()


def _tournament(pairs: int, client: Client) -> None:
    command = [sys.executable, "-P", "-m", "plyworks", "engine", "kamisado"]
    players = [{"name": name, "command": command, "nodes": 1_000} for name in ("one", "two")]
    games = {"game": "kamisado", "rules": "official", "openings": "random-setups", "seed": 1}
    client.tournament(games | {"pairs": pairs, "players": players}).result()
