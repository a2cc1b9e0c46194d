"""What it costs to extend a search from depth 13 to 14, over starting at 14.

In nodes, on one worker, so that a busy machine does not matter. Means are geometric, over 16
balanced SpecDescent positions. Each is extended twice: at once, and after `down` and `up`.
"""

import statistics
import tempfile
from collections.abc import Iterator
from itertools import islice

from benchmarks.harness import Figure, Options, run_plyworks
from benchmarks.support.speed_ups import alone
from benchmarks.support.team_positions import middle_games
from plyworks import Client

_UP = ("up", "--workers", "1")


def measure(options: Options) -> Iterator[Figure]:
    depth = options.size(13, 5)
    # Those in which depth 13 is a matter of seconds.
    problems = (it for it in middle_games(4_000_000, seed=3) if (it.depth or 0) >= depth)
    chosen = [it._replace(depth=depth) for it in islice(problems, options.size(16, 1))]
    with tempfile.TemporaryDirectory(prefix="plyworks-") as home:
        try:
            run_plyworks(home, *_UP)
            client = Client(home=home)
            fresh = [alone(client, it._replace(depth=depth + 1))["nodes"] for it in chosen]
            jobs = [client.submit(it.as_job()) for it in chosen]
            first = [job.result()["nodes"] for job in jobs]
            at_once = [job.extend(depth=depth + 1).result()["nodes"] for job in jobs]
            run_plyworks(home, "down")
            run_plyworks(home, *_UP)
            later = [job.extend(depth=depth + 1).result()["nodes"] for job in jobs]
        finally:
            run_plyworks(home, "down")
    yield Figure(f"starting at {depth + 1}", statistics.geometric_mean(fresh), "nodes")
    for name, nodes in [
        (f"the search to {depth}", first),
        ("extending it at once", at_once),
        ("extending it after down and up", later),
    ]:
        share = statistics.geometric_mean(a / b for a, b in zip(nodes, fresh, strict=True))
        yield Figure(f"{name}, over that", share, "×")
