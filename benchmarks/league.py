"""How many games a league's newcomer needs, and whether its intervals hold. All is simulated.

Leagues of 20 are built one entrant after another. Each run then draws all their games' results
anew, so that the runs are independent, and adds a new strongest entrant.
"""

import math
import statistics
from collections.abc import Iterator, Sequence

from benchmarks.harness import Figure, Options
from plyworks.stats.anchored import ANCHOR
from plyworks.stats.ratings import Row, fit
from tests.support.leagues import SimulatedLeague, ladder

_SPAN, _PRECISION = 1200, 20
# How the two games of a pair depend on each other, and the share of draws.
_CASES: dict[str, dict[str, float]] = {
    "lopsided openings, some draws": {"lopsided": 0.4, "draws": 0.2},
    "independent games, no draws": {"lopsided": 0, "draws": 0},
    "openings that suit one player": {"lopsided": -0.4, "draws": 0.2},
}


def measure(options: Options) -> Iterator[Figure]:
    newest = options.size(20, 4)
    truth, held = ladder(newest, _SPAN), []
    for number, (case, nature) in enumerate(_CASES.items()):
        games, anchor_95 = [], []
        gauntlets: list[float] = []
        for run in range(options.size(300, 2)):
            seed = 10_000 * number + 3 * run
            if run % 100 == 0:
                built = SimulatedLeague(truth, seed, **nature)
                for entrant in range(1, newest):
                    built.rate(entrant, _PRECISION)
            (league := SimulatedLeague(truth, seed + 1, **nature)).play(built.pairs)
            scale = league.rate(newest, _PRECISION)
            games.append(2 * scale.pairs[newest])
            anchor_95.append(scale.margin(newest))
            held.append([league.holds(scale, newest, it) for it in (range(newest), [ANCHOR])])
            if len(gauntlets) < options.size(40, 2):
                (league := SimulatedLeague(truth, seed + 2, **nature)).play(built.pairs)
                gauntlets.append(2 * league.rate(newest, _PRECISION, True).pairs[newest])
        ratio = statistics.mean(games) / statistics.mean(gauntlets)
        error = ratio * math.hypot(_relative_error(games), _relative_error(gauntlets))
        yield Figure(f"{case}: games to ±{_PRECISION}", statistics.mean(games))
        yield Figure(f"{case}: a gauntlet's games", statistics.mean(gauntlets))
        yield Figure(f"{case}: their ratio (± {error:.3f})", ratio, "×", at_most=0.5)
        yield Figure(f"{case}: anchor_95 by then", statistics.mean(anchor_95), "Elo")
        yield Figure(f"{case}: elo_95 holds", 100 * _share([it[0] for it in held[-run - 1 :]]), "%")
    for place, name in enumerate(("elo_95", "anchor_95")):
        error = 100 * math.sqrt(0.95 * 0.05 / len(held))
        share = 100 * _share([it[place] for it in held])
        # Within two standard errors of the simulation itself.
        title = f"{name} holds, in all {len(held):,} runs (± {error:.1f})"
        yield Figure(title, share, "%", at_least=95 - 2 * error)
    yield from _a_third_joins()


def _a_third_joins() -> Iterator[Figure]:
    """A bot is 240 Elo above the first, and a third is 470 above it."""
    league = SimulatedLeague([0, 240, 710], seed=1)
    for size, when in ((2, "before"), (3, "after")):
        scale = league.rate(size - 1, _PRECISION)
        rows = [
            Row(one, other, scale.games[one, other] / 2, scale.points[one, other] / 2)
            for one in range(size)
            for other in range(size)
        ]
        centred = fit("ABC"[:size], rows).elo[1]
        yield Figure(f"a bot {when} a third joins: in a tournament", centred, "Elo")
        yield Figure(f"a bot {when} a third joins: in a league", scale.elo[1], "Elo")


def _relative_error(values: Sequence[float]) -> float:
    return statistics.stdev(values) / math.sqrt(len(values)) / statistics.mean(values)


def _share(outcomes: Sequence[bool]) -> float:
    return sum(outcomes) / len(outcomes)
