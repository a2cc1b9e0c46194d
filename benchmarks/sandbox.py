"""What the sandbox costs a tournament of shipped bots."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.thinking_bot import thinking_for
from plyworks import Client
from plyworks_workers.players.outside.sandbox import sandbox_obstacle

_BOTS = Path(__file__).parents[1] / "examples" / "bots"
# Each case's arguments for Python, its `restart` and its pairs.
_CASES = {
    "instant moves": (["ugi_bot.py"], False, 1000),
    "instant moves, restart": (["ugi_bot.py"], True, 50),
    "20 ms a move": (thinking_for(0.02), False, 40),
    "20 ms a move, restart": (thinking_for(0.02), True, 20),
}


def measure(options: Options) -> Iterator[Figure]:
    if obstacle := sandbox_obstacle():
        print(f"  not measured: {obstacle}")
        return
    with cluster() as client:
        for name, (arguments, restart, pairs) in _CASES.items():
            player = {"source": _BOTS, "command": ["python", *arguments], "restart": restart}
            rates: dict[bool, list[float]] = {False: [], True: []}
            for sandbox in rates:  # These make the builds.
                _games_a_second(client, player | {"sandbox": sandbox}, 1)
            for _ in range(options.size(3, 1)):
                for sandbox, found in rates.items():
                    boxed = player | {"sandbox": sandbox}
                    found.append(_games_a_second(client, boxed, options.size(pairs, 1)))
            outside, inside = map(statistics.median, rates.values())
            yield Figure(f"{name}: without a sandbox", outside, "games/s")
            yield Figure(f"{name}: in a sandbox, over that", inside / outside, "×", at_least=0.95)


def _games_a_second(client: Client, player: dict[str, object], pairs: int) -> float:
    players = [player | {"name": name, "time": 5} for name in ("one", "other")]
    fields = {"game": "kamisado", "rules": "official", "pairs": pairs, "seed": 1}
    started = time.perf_counter()
    games: int = client.tournament(fields, players=players).result()["games"]
    return games / (time.perf_counter() - started)
