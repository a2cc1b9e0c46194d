"""This SpecDescent engine against that of another version, at equal time.

`--rival-engine` is the other version's `plyworks` command, which plays as a UGI bot. It is told to
keep no time in reserve, so both search for exactly as long. Run it on an idle machine: it takes
some six minutes on two cores.
"""

import subprocess
from collections.abc import Iterator

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.specdescent_matches import play, standing

SECONDS_A_MOVE = 0.01


def measure(options: Options) -> Iterator[Figure]:
    if options.rival_engine is None:
        print("  skipped: give --rival-engine")
        return
    program = str(options.rival_engine.absolute())
    # The rival compiles its searches now, and not in its first game.
    warm_up = [program, "perft", "specdescent", "1", "--armies", "RRN/MNS"]
    subprocess.run(warm_up, check=True, capture_output=True)

    ours = {"name": "this version", "time": SECONDS_A_MOVE}
    rival = {
        "name": "rival",
        "time": SECONDS_A_MOVE,
        "command": [program, "engine", "specdescent"],
        "options": {"MoveOverhead": 0},
        "margin": 5,  # A late answer is a slow machine, and no sign of weakness.
        "start_timeout": 120,
    }
    with cluster() as client:
        result = play(client, [ours, rival], options.size(200, 2))
        of_three = play(client, [ours, rival, rival | {"name": "other"}], options.size(30, 1))
    row, duel = standing(result, "this version"), result["head_to_head"]
    record = f"+{row['wins']} ={row['draws']} −{row['losses']}"
    yield Figure(f"score at {SECONDS_A_MOVE:g} s a move, {record}", 100 * row["score"], "%")
    sign = 1 if duel["name"] == row["name"] else -1
    yield Figure("Elo over the rival", sign * duel["elo"], at_least=100)
    yield Figure("  give or take, at 95%", duel["elo_95"])
    share = 100 * standing(of_three, "this version")["score"]
    yield Figure(f"three seats, against two of it, {of_three['games']} games", share, "%", 40)
