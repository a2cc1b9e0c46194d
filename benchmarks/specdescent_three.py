"""Three seats: best-reply search and max^n, each against two of the engine's paranoid search.

All have the same nodes for a move, and every opening is played from each seat. Once two seats are
left the three searches are the same, and the engine plays both. Par is 33%.
"""

from collections.abc import Iterator
from random import Random

from benchmarks.harness import Figure, Options
from benchmarks.support.three_seat_searches import Searcher
from plyworks_engine.engine import Engine
from plyworks_engine.game import Position
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.questions import Limits
from plyworks_workers.tournaments.openings import random_line

NODES = 2_000


def measure(options: Options) -> Iterator[Figure]:
    game, engine, openings = open_game(None, None), Engine(), options.size(60, 1)

    def share(position: Position, seat: int, searcher: Searcher) -> float:
        while position.outcome is None and not position.is_out(seat):
            if position.seat == seat and not any(map(position.is_out, (1, 2, 3))):
                move = searcher.choose(position, NODES)
            else:
                move = engine.analyse(position, "score", Limits(nodes=NODES), keep_tables=False).pv[
                    0
                ]
            position = position.after(move)
        outcome = position.outcome
        return 0 if not outcome or position.is_out(seat) else 1 / max(len(outcome.drawn_seats), 1)

    for name, searcher in (("best-reply", Searcher(False)), ("max^n", Searcher(True))):
        random, means = Random(1), []
        for _ in range(openings):
            start = random_line(game.random_setup(random, 3), 3, random, True)[1]
            means.append(sum(share(start, seat, searcher) for seat in (1, 2, 3)) / 3)
        mean = sum(means) / openings
        variance = sum((it - mean) ** 2 for it in means) / max(openings - 1, 1)
        yield Figure(f"{name}'s share of the points, {3 * openings} games", 100 * mean, "%")
        yield Figure("  give or take, at 95%", 196 * (variance / openings) ** 0.5, "%")
