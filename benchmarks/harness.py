"""What the benchmarks share: their options, their figures and a cluster to measure."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from benchmarks.support import parts
from plyworks import Client

PLYWORKS = [sys.executable, "-P", "-m", "plyworks"]


@dataclass(frozen=True)
class Options:
    quick: bool = False  # Tiny sizes, which show only that a benchmark runs.
    baseline: Path | None = None
    exact: Path | None = None
    proof: Path | None = None
    c4: Path | None = None
    fastchess: Path | None = None
    rival_engine: Path | None = None

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        return f"{self.name:<76} {_amount(self.value, self.unit):>14}  {self._verdict()}".rstrip()

    def _verdict(self) -> str:
        if self.at_least is not None:
            met, target = self.value >= self.at_least, f"≥ {_amount(self.at_least, self.unit)}"
        elif self.at_most is not None:
            met, target = self.value <= self.at_most, f"≤ {_amount(self.at_most, self.unit)}"
        else:
            return ""
        return f"{'meets' if met else 'MISSES'} {target}"


def _amount(value: float, unit: str) -> str:
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return number + unit if unit in ("", "×", "%") else f"{number} {unit}"


@contextmanager
def cluster(
    backend: str = "celery", workers: int = 2, *options: str, home: str | None = None
) -> Iterator[Client]:
    """A new local cluster with no data, which is stopped and removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="plyworks-") as own_home:
        home = home or own_home
        try:
            run_plyworks(home, "up", "--backend", backend, "--workers", str(workers), *options)
            yield Client(home=home)
        finally:
            run_plyworks(home, "down")


def run_plyworks(home: str, *arguments: str) -> str:
    command = ["env", f"PLYWORKS_HOME={home}", *PLYWORKS, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"plyworks {' '.join(arguments)} failed: {done.stderr}")
    return done.stdout


@contextmanager
def serving(client: Client) -> Iterator[tuple[psutil.Process, httpx.Client]]:
    """A server without a token on this cluster, and a connection to it."""
    access = ["--redis", parts.redis_address(client).secret_url()]
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [*PLYWORKS, "serve", "--no-token", "--port", str(port), *access]
    server = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600
        ) as http:
            while server.poll() is None:
                time.sleep(0.2)
                with suppress(httpx.TransportError):
                    http.get("/healthz")
                    break
            yield server, http
    finally:
        server.terminate()
        server.wait()
