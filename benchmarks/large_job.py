"""An analysis of 500,000 positions: the time of a page over HTTP, and every process's peak memory.

Commands submit it and fetch it whole. Pages are also timed while the server sends the whole result.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import psutil

from benchmarks.harness import PLYWORKS, Figure, Options, cluster, serving
from benchmarks.support import parts
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

_MOST_MEGABYTES = 300


def measure(options: Options) -> Iterator[Figure]:
    size, game, random = options.size(500_000, 3_000), open_game(Variant("kamisado")), Random(1)
    setups = [game.random_setup(random).text + "\n" for _ in range(1_000)]
    with cluster() as client, tempfile.TemporaryDirectory() as folder:
        client.analyse("kamisado", depth=1).wait()
        access = ["--redis", parts.redis_address(client).secret_url()]
        file, output = Path(folder, "positions.txt"), Path(folder, "output.json")
        file.write_text("".join(random.choices(setups, k=size)))
        submit = ["analyse", "kamisado", "--file", str(file), "--depth", "1", "--detach", "--json"]
        peaks = {"submitting": _peak_of_command([*submit, *access], output)}
        job = client.job(json.loads(output.read_text())["id"])
        for _ in job.watch():
            time.sleep(1)
        peaks["`result --json`"] = _peak_of_command(["result", job.id, "--json", *access], output)

        with serving(client) as (server, http), ThreadPoolExecutor(1) as thread:
            path = f"/api/jobs/{job.id}"

            def page_seconds() -> float:
                started, query = time.perf_counter(), {"skip": random.randrange(size), "limit": 10}
                assert http.get(path, params=query).json()["result"]["positions"]
                return time.perf_counter() - started

            def fetch_whole() -> int:
                with http.stream("GET", path) as response:
                    return sum(map(len, response.iter_bytes()))

            alone = [page_seconds() for _ in range(20)]
            whole, beside = thread.submit(fetch_whole), [page_seconds()]
            while not whole.done():
                time.sleep(0.2)
                beside.append(page_seconds())
            assert whole.result() == output.stat().st_size - 1
            peaks["the server"] = _peak(server)
        peaks["the orchestrator"] = _peak(parts.orchestrator(client))
        peaks["a worker"] = max(map(_peak, parts.workers(client)))
        peaks["Redis"] = _peak(psutil.Process(client.cluster()["redis"]["pid"]))
    yield Figure(f"the slowest of 20 pages of {size:,} positions", max(alone), "s", at_most=0.3)
    name = f"the slowest of {len(beside)} while the whole result is sent"
    yield Figure(name, max(beside), "s", at_most=0.3)
    for name, megabytes in peaks.items():
        yield Figure(f"peak memory of {name}", megabytes, "MB", at_most=_MOST_MEGABYTES)


def _peak(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def _peak_of_command(arguments: list[str], output: Path) -> float:
    with output.open("wb") as file:
        process = subprocess.Popen([*PLYWORKS, *arguments], stdout=file, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"plyworks {arguments[0]} failed"
    return usage.ru_maxrss * 1024 / 1e6
