"""Three seats: other searches, each against two of the engine's, and how often games are drawn.

All have the same nodes for a move, and every opening is played from each seat. Once two seats are
left the searches are the same, and the engine plays both. Par is 33%.
"""

import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from benchmarks.harness import Figure, Options
from benchmarks.support.specdescent_matches import mean_share
from benchmarks.support.three_seat_searches import Searcher
from plyworks_engine.api.game import Outcome, Position
from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.weights.tuning import Tuning
from plyworks_workers.tournaments.openings import random_line

NODES = 2_000

Chooser = Callable[[Position], str]


def measure(options: Options) -> Iterator[Figure]:
    game, random = open_game(None, None), Random(1)
    setups = (game.random_setup(random, 3) for _ in range(options.size(80, 2)))
    starts = [random_line(it, 3, random, True)[1] for it in setups]
    usual, averse = _engine(), _engine(DrawAversion=200)
    challengers: dict[str, Chooser] = {
        "best-reply": partial(_search_with, Searcher(False)),
        "max^n": partial(_search_with, Searcher(True)),
        "Paranoia 100": _engine(Paranoia=100),
        "DrawAversion 200": averse,
    }
    for name, challenger in challengers.items():
        shares = [100 * _share(it, challenger, usual) for it in starts]
        yield from mean_share(f"{name}'s share, {3 * len(starts)} games", shares)
    for name, chooser in (("as shipped", usual), ("all with DrawAversion 200", averse)):
        draws = [len(_play(it, [chooser] * 3, usual).drawn_seats) == 3 for it in starts]
        share = 100 * statistics.mean(draws)
        yield Figure(f"draws among three in {len(starts)} games, {name}", share, "%")


def _engine(**parameters: int) -> Chooser:
    engine = Engine()
    engine.tune(Tuning(None, parameters))
    return lambda it: engine.analyse(it, "score", Limits(nodes=NODES), keep_tables=False).pv[0]


def _search_with(searcher: Searcher, position: Position) -> str:
    return searcher.choose(position, NODES)


def _share(start: Position, challenger: Chooser, usual: Chooser) -> float:
    points = 0.0
    for seat in (1, 2, 3):
        outcome = _play(start, [challenger if it == seat else usual for it in (1, 2, 3)], usual)
        sharing = outcome.drawn_seats or [outcome.winner]
        points += (seat in sharing) / len(sharing)
    return points / 3


def _play(position: Position, among_three: Sequence[Chooser], between_two: Chooser) -> Outcome:
    while (outcome := position.outcome) is None:
        is_between_two = any(map(position.is_out, (1, 2, 3)))
        choose = between_two if is_between_two else among_three[position.seat - 1]
        position = position.after(choose(position))
    return outcome
