"""Ten minutes of `train` on two workers, for a roster with one new piece and one with six.

The weights then play the shipped ones, and `--rival-engine` if it is given, at equal time. Workers
count as busy by their CPU time.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.specdescent_matches import SECONDS_A_MOVE, lead, play, rival_player

_EXAMPLES = Path(__file__).parents[1] / "examples"
_ROSTERS = {
    "designer": _EXAMPLES / "designer/roster.toml",
    "unusual": _EXAMPLES / "rosters/unusual.toml",
}


def measure(options: Options) -> Iterator[Figure]:
    rivals = [({"name": "the shipped weights", "time": SECONDS_A_MOVE}, 0)]
    if options.rival_engine:
        rivals.append((rival_player(options.rival_engine), 80))
    with cluster() as client, tempfile.TemporaryDirectory() as folder:
        client.train("specdescent", games=12).result()  # Compiles.
        for name, roster in _ROSTERS.items():
            job = client.train("specdescent", roster=roster, time=options.size(600, 2))
            result, weights = job.result(), Path(folder, f"{name}.weights")
            job.save_weights(weights)
            busy = 100 * result["cpu_seconds"] / (2 * result["wall_seconds"])
            yield Figure(f"{name}: workers busy, {result['games']:,} games", busy, "%", 85)
            trained = {"name": "trained", "time": SECONDS_A_MOVE, "weights": weights}
            for rival, target in rivals:
                match = play(client, [trained, rival], options.size(150, 1), roster=roster)
                yield from lead(match, "trained", f"{name}: over {rival['name']}", target)
