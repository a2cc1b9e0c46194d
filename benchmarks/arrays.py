"""Exporting self-play as arrays, against exporting the same games as Parquet's rows of text."""

import io
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Figure, Options, cluster, serving
from plyworks import Client, Job

_JOBS = {"kamisado": 20_000, "specdescent": 600}  # Games.
_FEW_GAMES = 10


def measure(options: Options) -> Iterator[Figure]:
    with cluster() as client:
        for game, games in _JOBS.items():
            job = client.selfplay(game, games=options.size(games, _FEW_GAMES), depth=1)
            job.result()
            for name in ("positions.npz", "positions.parquet"):
                _export(job, name, limit=1)  # Imports what it needs.
            few, _ = _export(job, "positions.npz", limit=_FEW_GAMES)
            yield Figure(f"{game}: CPU to export {_FEW_GAMES} games", 1000 * few, "ms")
            seconds, file = _export(job, "positions.npz")
            rows = len(np.load(io.BytesIO(file))["action"])
            yield Figure(f"{game}: {rows:,} rows exported", rows / seconds, "a CPU second")
            yield Figure(f"{game}: a row in the file", len(file) / rows, "bytes")
            ratio = seconds / _export(job, "positions.parquet")[0]
            yield Figure(f"{game}: CPU, against that for Parquet", ratio, "×")
            peak = _servers_peak(client, job)
            yield Figure(f"{game}: the server's memory meanwhile", peak / 1e6, "MB", at_most=300)


def _export(job: Job[Any], name: str, **options: int) -> tuple[float, bytes]:
    began = time.process_time()
    file = b"".join(job.download(name, **options))
    return max(time.process_time() - began, 1e-9), file


def _servers_peak(client: Client, job: Job[Any]) -> int:
    path = f"/api/jobs/{job.id}/downloads/positions.npz"
    with serving(client) as (server, http), http.stream("GET", path) as response:
        return max(int(server.memory_info().rss) for _ in response.raise_for_status().iter_bytes())
