"""How a Kamisado book's build and its probes scale from 10,000 positions to 100,000.

Each size is built with the default settings on a new cluster of two workers. A build is timed from
its submission until its file is written. Workers count as busy only for their tasks' CPU time.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.harness import Figure, Options, cluster
from plyworks.submitting.book import book_request
from plyworks_workers.books.file import Book

_WORKERS = 2
_PROBES = 2_000


class _Build(NamedTuple):
    seconds: float
    busy: float  # Per cent.
    path: Path


def measure(options: Options) -> Iterator[Figure]:
    sizes = options.size(10_000, 100), options.size(100_000, 1_000)
    with tempfile.TemporaryDirectory(prefix="plyworks-books-") as folder:
        small, large = (_build(size, Path(folder) / f"{size}.book") for size in sizes)
        for size, build in zip(sizes, (small, large), strict=True):
            yield Figure(f"{size:,} positions: time to build", build.seconds, "s")
            yield Figure(f"{size:,} positions: workers busy", build.busy, "%", at_least=85)
        yield Figure("build time, large to small", large.seconds / small.seconds, "×", at_most=12)

        # In turns, and the best of each, so that a noisy moment favours neither.
        trials = [[_probe_seconds(it.path) for it in (small, large)] for _ in range(3)]
        quick, slow = map(min, zip(*trials, strict=True))
        yield Figure(f"{sizes[0]:,} positions: a probe", quick * 1e6, "µs")
        yield Figure(f"{sizes[1]:,} positions: a probe", slow * 1e6, "µs")
        yield Figure("probe time, large to small", slow / quick, "×", at_most=2)
        yield Figure("file size for each position", large.path.stat().st_size / sizes[1], "bytes")


def _build(size: int, path: Path) -> _Build:
    with cluster(workers=_WORKERS) as client:
        client.submit(book_request("kamisado", positions=20).fields).result()  # Loads the code.
        started = time.perf_counter()
        job = client.submit(book_request("kamisado", positions=size).fields)
        result = job.result()
        job.save_book(path)
        seconds = time.perf_counter() - started
    if result["positions"] != size:
        raise RuntimeError(f"the book has {result['positions']:,} positions, and not {size:,}")
    return _Build(seconds, 100 * result["cpu_seconds"] / (_WORKERS * result["wall_seconds"]), path)


def _probe_seconds(path: Path) -> float:
    with Book.open(path) as book:
        texts = [text for (text,) in book.query("SELECT position FROM positions")]
    with Book.open(path) as book:  # Afresh, so that SQLite has none of it in its cache.
        positions = [book.game.parse_position(it) for it in Random(1).choices(texts, k=_PROBES)]
        started = time.perf_counter()
        for position in positions:
            if not book.probe(position)["in_book"]:
                raise RuntimeError(f"{position.text!r} is missing from {path}")
        return (time.perf_counter() - started) / _PROBES
