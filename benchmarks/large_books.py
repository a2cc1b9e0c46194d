"""What it costs to use a book file of 1,000,000 Kamisado positions, and to download a large job.

Times are wall times at a Python client that goes straight to Redis. The downloads are those of a
job with 100,000 positions, four at once, and then the server's peak memory is read. Most of a run,
which takes about ten minutes, goes on making the book.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import httpx

import plyworks
from benchmarks.harness import Figure, Options, cluster, serving
from plyworks import Client
from plyworks.submitting.book import book_request
from plyworks_workers.books.file import Book
from tests.support.large_book import write_large_book

_PROBES = 2_000
_ADDED = 100
_TRIALS = 3
_AT_ONCE = 4
_DOWNLOADS = (
    "probe.json",
    "tree.txt?plies=1",
    "openings.txt",
    "openings.txt?plies=6&count=100000",
    "book.sqlite",
    "book.jsonl",
    "tree.txt",
    "puzzles.txt",
)


def measure(options: Options) -> Iterator[Figure]:
    sizes = options.size(100_000, 5_000), options.size(1_000_000, 6_000)
    with tempfile.TemporaryDirectory(prefix="plyworks-books-") as folder:
        small, large = (Path(folder) / f"{size}.book" for size in sizes)
        for path, size in zip((small, large), sizes, strict=True):
            write_large_book(path, size)
        with cluster() as client:
            yield from file_figures(client, small, large)
            yield from download_figures(client, small, _DOWNLOADS[: options.size(99, 3)])


def file_figures(client: Client, small: Path, large: Path) -> Iterator[Figure]:
    client.build_book("kamisado", positions=20, depth=1).result()  # Loads the code.
    with Book.open(large) as book:
        size = book.about.positions
        yield Figure("file size for each position", large.stat().st_size / size, "bytes")
        yield Figure("a player's copy, for each position", len(book.for_a_player()) / size, "bytes")
    times = [_times(client, path) for path in (small, large)]
    for name, seconds in times[1].items():
        scale, unit, most = (1e6, "µs", 100) if "probe" in name else (1, "s", 1)
        yield Figure(f"{size:,} positions: {name}", seconds * scale, unit, at_most=most)
        yield Figure(f"{name}, large book to small", seconds / times[0][name], "×")


def _times(client: Client, path: Path) -> dict[str, float]:
    def extend() -> None:
        with Book.open(path) as book:
            size = book.about.positions + _ADDED
        job = client.build_book("kamisado", base=path, positions=size)
        job.result()
        job.save_book(path, overwrite=True)

    def start(book: dict[str, Any], **more: Any) -> float:
        players = [{"name": "a", "depth": 1, **book}, {"name": "b", "depth": 1}]
        began = time.perf_counter()
        job = client.tournament({"game": "kamisado", "pairs": 10, "players": players, **more})
        seconds = time.perf_counter() - began
        job.result()
        job.delete()
        return seconds

    trials = range(_TRIALS)
    return {
        **_probe_seconds(path),
        f"adding {_ADDED}": median(_seconds(extend) for _ in trials),
        "starting a tournament with it as a book": median(start({"book": path}) for _ in trials),
        "starting one with it as openings": median(start({}, openings=path) for _ in trials),
    }


def _probe_seconds(path: Path) -> dict[str, float]:
    """Each trial opens the file afresh, so that SQLite has none of it in its cache."""
    random, nearest = Random(1), "SELECT position FROM positions WHERE key < ? ORDER BY key DESC"
    with Book.open(path) as book:
        keys = (random.randrange(-(2**63) + 2**58, 2**63) for _ in range(_PROBES))
        texts = [next(book.query(f"{nearest} LIMIT 1", key))[0] for key in keys]
        positions = list(map(book.game.parse_position, texts))

    def mean(opener: Callable[[Path], Any], asked: list[Any]) -> float:
        with opener(path) as book:
            return _seconds(lambda: all(book.probe(it)["in_book"] for it in asked)) / _PROBES

    trials = range(_TRIALS)
    return {
        "a probe": min(mean(Book.open, positions) for _ in trials),
        "a probe of a text, from Python": min(mean(plyworks.Book, texts) for _ in trials),
    }


def download_figures(client: Client, path: Path, names: tuple[str, ...]) -> Iterator[Figure]:
    with Book.open(path) as book:
        size = book.about.positions + 1
    job = client.submit(book_request("kamisado", base=path, whole=True, positions=size).fields)
    job.result()
    with serving(client) as (server, http), ThreadPoolExecutor(_AT_ONCE) as pool:
        for name in names:
            fetch = partial(_download, http, f"/api/jobs/{job.id}/downloads/{name}")
            slowest = max(pool.map(_seconds, [fetch] * _AT_ONCE))
            yield Figure(f"{size:,} positions: {_AT_ONCE} of {name}", slowest, "s")
            peak = _peak_megabytes(server.pid)
            yield Figure("the server's peak memory so far", peak, "MB", at_most=300)


def _download(http: httpx.Client, address: str) -> None:
    with http.stream("GET", address) as response:
        response.raise_for_status()
        for _ in response.iter_raw():
            pass


def _peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
