"""What it costs to use a standing book of 1,000,000 Kamisado positions, and one of 10,000.

The books are paused, so that nothing else runs. Times are wall times at the client, which goes
straight to Redis. Most of a run goes on making the large book and taking it into the cluster.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import plyworks
from benchmarks.harness import Figure, Options, cluster, serving
from plyworks import Client
from plyworks.client.cluster_book import ClusterBook
from tests.support.large_book import write_large_book

_PROBES = 200
_QUEUED = 100
_TRIALS = 3


def measure(options: Options) -> Iterator[Figure]:
    sizes = options.size(10_000, 100), options.size(1_000_000, 1_000)
    with cluster() as client, tempfile.TemporaryDirectory(prefix="plyworks-books-") as folder:
        books, before = [], client.cluster()["redis"]["used_bytes"]
        for size in sizes:
            write_large_book(Path(folder) / f"{size}.book", size)
            books.append(keep(client, Path(folder) / f"{size}.book", size))
        grown = client.cluster()["redis"]["used_bytes"] - before
        counted = sum(it["bytes"] for it in client.books())
        yield Figure("growth of Redis's memory, to what the books count", grown / counted, "×")
        yield from figures(client, *books)


def keep(client: Client, path: Path, size: int) -> ClusterBook:
    book = client.keep_book(f"of-{size}", base=path, positions=size)
    book.job.wait()
    book.job.pause()
    return client.keep_book(book.name, positions=size + _TRIALS * _QUEUED)


def figures(client: Client, small: ClusterBook, large: ClusterBook) -> Iterator[Figure]:
    client.analyse("kamisado", moves="g1g7 h8h5 d1d5", solve=True).result()  # Probes seek proofs.
    size = f"{len(large):,} positions"
    times = [_times(client, book) for book in (small, large)]
    for name, most in {"a probe": 5, f"queueing {_QUEUED}": 1_000, "a tournament": 1_000}.items():
        yield Figure(f"{size}: {name} by name", 1e3 * times[1][name], "ms", at_most=most)
        yield Figure(f"{name}, large book to small", times[1][name] / times[0][name], "×")
    yield Figure(f"{size}: the slowest tenth of probes, from", 1e3 * times[1]["slow"], "ms")
    yield Figure(
        f"{size}: a tournament with it as openings too",
        1e3 * times[1]["openings"],
        "ms",
        at_most=1_000,
    )
    with serving(client) as (server, http):
        path, positions = f"/api/books/{large.name}/probe", _positions_in(large)
        asks = [partial(http.get, path, params={"position": it}) for it in positions]
        yield Figure(f"{size}: a probe over HTTP", 1e3 * median(map(_seconds, asks)), "ms")
        yield Figure("the server's memory", server.memory_info().rss / 2**20, "MB", at_most=300)


def _times(client: Client, book: ClusterBook) -> dict[str, float]:
    probes = sorted(_seconds(partial(book.probe, it)) for it in _positions_in(book))
    random = Random(1)
    lists = [[_far_position(random) for _ in range(_QUEUED)] for _ in range(_TRIALS)]
    players = [{"name": it, "depth": 1, "book": book.name} for it in "ab"]
    fields = {"game": "kamisado", "pairs": 100, "players": players}

    def start(**more: Any) -> float:
        began = time.perf_counter()
        job = client.tournament(fields | more)
        seconds = time.perf_counter() - began
        job.delete()
        return seconds

    return {
        "a probe": median(probes),
        "slow": probes[len(probes) * 9 // 10],
        f"queueing {_QUEUED}": median(_seconds(partial(book.queue, positions=it)) for it in lists),
        "a tournament": median(start(openings="start") for _ in range(_TRIALS)),
        "openings": median(start(openings=book.name) for _ in range(_TRIALS)),
    }


def _positions_in(book: ClusterBook) -> list[str]:
    """Those along random lines from the start, as a reader would walk them."""
    random, start = Random(1), plyworks.position("kamisado")
    found, position = list[str](), start
    while len(found) < _PROBES:
        found.append(position.text)
        onward = [it["move"] for it in book.probe(position)["moves"] if it["in_book"]]
        position = position.after(random.choice(onward)) if onward else start
    return found


def _far_position(random: Random) -> str:
    position = plyworks.position("kamisado")
    for _ in range(8):
        position = position.after(random.choice(position.legal_moves))
        if position.outcome:
            return _far_position(random)
    return position.text


def _seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began
