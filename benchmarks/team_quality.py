"""Whether a team's moves are as good as one worker's, at the same depth.

Teams search 32 balanced SpecDescent positions in lockstep. One engine then values every move that
was chosen, two plies deeper. A move's loss is how far it is behind the best of those and of the
deeper search's own.
"""

import math
import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from benchmarks.harness import Figure, Options
from benchmarks.support.team_positions import middle_games
from plyworks_engine.engine import Engine
from plyworks_engine.values.findings import Limits
from tests.support.lockstep import simulate

_TEAMS = (1, 2, 8)
_WORST_LOSS = 200  # So that one lost position does not outweigh all the rest.


def measure(options: Options) -> Iterator[Figure]:
    judge = Engine()
    losses: dict[int, list[int]] = {size: [] for size in _TEAMS}
    others: Counter[int] = Counter()
    problems = middle_games(options.size(600_000, 1_000), seed=2)
    for position, _, depth in islice(problems, options.size(32, 2)):
        chosen = [simulate(position, "score", Limits(depth), cores=it).finding for it in _TEAMS]
        deeper = Limits((depth or 0) + 2)
        best = judge.analyse(position, "score", deeper, keep_tables=False)
        values = {
            move: judge.analyse(position, "score", deeper, moves=[move], keep_tables=False).score
            for move in {it.pv[0] for it in (best, *chosen)}
        }
        for size, finding in zip(_TEAMS, chosen, strict=True):
            losses[size].append(min(max(values.values()) - values[finding.pv[0]], _WORST_LOSS))
            others[size] += finding.pv[0] != chosen[0].pv[0]
    yield Figure("one worker's mean loss", statistics.mean(losses[1]), "points")
    for size in _TEAMS[1:]:
        more = [team - one for team, one in zip(losses[size], losses[1], strict=True)]
        margin = 1.96 * statistics.stdev(more) / math.sqrt(len(more))
        name = f"what {size} workers lose beyond that, ± {margin:.1f} at 95%"
        yield Figure(name, statistics.mean(more), "points", at_most=margin)
        yield Figure("  positions in which they chose another move", others[size])
