"""SpecDescent at 100,000 nodes a move, against random play and against itself at 1,000 nodes.

Every opening is played from every seat, so each player gets each army. It takes some ten minutes.
"""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.specdescent_matches import play, standing


def measure(options: Options) -> Iterator[Figure]:
    strong = {"name": "strong", "nodes": options.size(100_000, 2_000)}
    rivals: dict[str, dict[str, Any]] = {
        "random play": {"random": True},
        "itself at 1,000 nodes": {"nodes": 1_000},
    }
    with cluster() as client:
        for (name, rival), target in zip(rivals.items(), (95, 60), strict=True):
            result = play(client, [strong, {"name": "rival", **rival}], options.size(100, 2))
            score = 100 * standing(result, "strong")["score"]
            yield Figure(f"score against {name}, {result['games']} games", score, "%", target)
        yield Figure("  which is an Elo difference of", result["head_to_head"]["elo"])
        yield Figure("  give or take, at 95%", result["head_to_head"]["elo_95"])

        for name, rival in rivals.items():
            others = [{"name": f"rival {number}", **rival} for number in (1, 2)]
            result = play(client, [strong, *others], options.size(12, 1))
            row, games = standing(result, "strong"), result["games"]
            label = f"three seats: score against two of {name}, {games} games (par is 33%)"
            yield Figure(label, 100 * row["score"], "%")
            yield Figure("  games won outright", 100 * row["wins"] / games, "%")
