"""This SpecDescent engine against that of another version, at equal time.

`--rival-engine` is the other version's `plyworks` command. Run it on an idle machine: it takes
some six minutes on two cores.
"""

from collections.abc import Iterator

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.specdescent_matches import (
    SECONDS_A_MOVE,
    lead,
    play,
    rival_player,
    share_of_three,
)


def measure(options: Options) -> Iterator[Figure]:
    if options.rival_engine is None:
        print("  skipped: give --rival-engine")
        return
    ours = {"name": "ours", "time": SECONDS_A_MOVE}
    rival = rival_player(options.rival_engine)
    with cluster() as client:
        result = play(client, [ours, rival], options.size(300, 2))
        yield from lead(result, "ours", f"at {SECONDS_A_MOVE:g} s a move", 100)
        result = play(client, [ours, rival, rival | {"name": "other"}], options.size(36, 2))
    yield from share_of_three(result, "ours", "three seats, against two of it")
