"""Long proofs and exact solves, and a book's root, on one worker and on two.

The sumo rounds and SpecDescent endings of `support/long_proofs.tsv` are random ones, kept if they
took one worker from about 5 s to 15 s. Means are geometric.
"""

from collections.abc import Iterator

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support.speed_ups import Result, alone, compare, together, warm_up
from benchmarks.support.team_positions import long_proofs
from plyworks_engine.values.findings import Mode


def measure(options: Options) -> Iterator[Figure]:
    problems = [] if options.quick else long_proofs()
    pairs: dict[Mode, list[tuple[Result, Result]]] = {}
    with cluster() as client:
        for problem in problems:
            warm_up(client, problem)
            one, team = alone(client, problem), together(client, problem)
            if _value(one) != _value(team):
                raise RuntimeError(f"{problem}: {_value(one)} alone, {_value(team)} as a team")
            pairs.setdefault(problem.mode, []).append((one, team))
    for mode, of_mode in pairs.items():
        yield from compare(f"--{mode}", of_mode, 1.6)

    seconds = []
    root = {"kind": "book", "game": "specdescent", "armies": "R2RN1/M3NS3", "positions": 1}
    for workers in (1, 2):
        with cluster(workers=workers) as client:
            client.submit(root | {"depth": 1}).result()
            book = client.submit(root | {"depth": options.size(9, 2)}).result()
            seconds.append(book["wall_seconds"])
    yield Figure(f"one book's root, of {seconds[0]:.1f} s", seconds[0] / seconds[1], "×")


def _value(result: Result) -> tuple[str | None, int | None]:
    return result["positions"][0]["proved"], result["positions"][0]["plies"]
