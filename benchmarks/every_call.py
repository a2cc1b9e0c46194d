"""Every command, Python call and route, on a small and a large input, in seconds.

Each is run once at each size, on a cluster of two Celery workers that is up. A run with `--quick`
compiles all that it needs, so make one first. The table goes to every_call.md. It is there to find
gaps, so it has no targets. Commands that run until they are stopped are left out, and so are `up`,
`down` and `test`, whose times are those of a start and of a tournament. The benchmark `guests`
times the guests' routes.
"""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmarks.harness import Figure, Options, cluster, serving
from benchmarks.support.calls.commands import commands
from benchmarks.support.calls.inputs import LARGE, SMALL, Inputs, Size
from benchmarks.support.calls.python import python_calls
from benchmarks.support.calls.routes import routes

_TABLE = Path(__file__).with_suffix(".md")
_SLOWEST_LISTED = 10


def measure(options: Options) -> Iterator[Figure]:
    times: dict[str, list[float]] = defaultdict(list)
    for size in (SMALL,) if options.quick else (SMALL, LARGE):
        for name, seconds in _timed(size):
            times[name].append(seconds)
    if not options.quick:
        _TABLE.write_text(_table(times))
    for name in sorted(times, key=lambda it: -times[it][-1])[:_SLOWEST_LISTED]:
        yield Figure(name[:76], times[name][-1], "s")


def _timed(size: Size) -> Iterator[tuple[str, float]]:
    with (
        tempfile.TemporaryDirectory() as home,
        tempfile.TemporaryDirectory() as folder,
        cluster(home=home) as client,
        serving(client) as (_, http),
    ):
        client.analyse("specdescent", armies="RNN/RNN", depth=1).wait()
        for _ in range(size.jobs):
            client.analyse("kamisado", depth=1).wait()
        inputs = Inputs(size, Path(folder), client, http)
        inputs.write()
        for name, call in chain(commands(inputs, home), python_calls(inputs), routes(inputs)):
            started = time.perf_counter()
            call()
            yield name, time.perf_counter() - started


def _table(times: dict[str, list[float]]) -> str:
    sizes = zip(Size._fields, SMALL, LARGE, strict=True)
    return "\n".join(
        [
            "# Every call, timed\n",
            "`python -m benchmarks every_call` writes this page, and describes its method.\n",
            "| Input | Small | Large |\n| --- | ---: | ---: |",
            *(f"| {name} | {small:,} | {large:,} |" for name, small, large in sizes),
            "\n| Call | Small, in seconds | Large |\n| --- | ---: | ---: |",
            *(
                f"| `{name}` | {small:.3f} | {large:.3f} |"
                for name, (small, large) in times.items()
            ),
            "",
        ]
    )
