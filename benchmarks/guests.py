"""How fast a guest plays from 100 ms away, and how busy one server keeps 500 of them."""

import asyncio
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import PLYWORKS, Figure, Options, cluster
from benchmarks.support import parts
from benchmarks.support.stand_in_guests import StandIns
from benchmarks.support.thinking_bot import thinking_for
from plyworks import Client
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.backends.guest.store import GuestStore
from plyworks_workers.host.server_address import ServerAddress
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.tasks import run_task
from plyworks_workers.tasks.searches import Search
from tests.support.far_link import far_link
from tests.support.guests import lending
from tests.support.networks import can_make_hosts, network_in

_ROUND_TRIP_SECONDS = 0.1
_BOTS = Path(__file__).parents[1] / "examples" / "bots"
# The stand-ins' search, of about a second. At a quarter of that, one host cannot check them all.
_ARMIES, _NODES = "RRN/MNS", 2_000_000


def measure(options: Options) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="plyworks-") as folder:
        home = f"{folder}/home"
        with cluster(workers=1, home=home) as client, _serving_tls(home) as (server, url):
            yield from _one_far_away(options, client, url, Path(folder))
            yield from _a_crowd(options, client, url, server)


@contextmanager
def _serving_tls(home: str) -> Iterator[tuple[psutil.Process, str]]:
    serve = ["serve", "--json", "--port", "0", "--self-signed"]
    command = ["env", f"PLYWORKS_HOME={home}", *PLYWORKS, *serve]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield server, json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def _one_far_away(options: Options, client: Client, url: str, folder: Path) -> Iterator[Figure]:
    if obstacle := sandbox_obstacle() or (not can_make_hosts() and "namespaces need root"):
        print(f"  a distant guest is not measured: {obstacle}")
        return
    local = _games_a_second(client, options.size(25, 2), guest=None)
    with network_in(folder) as network:
        laptop = network.add_lone_host("laptop")
        with (
            far_link(laptop, ServerAddress.parse(url).url.port, _ROUND_TRIP_SECONDS),
            lending(client, url, folder, "--shipped-code", "sandbox", host=laptop) as guest,
        ):
            guest.await_row()
            distant = _games_a_second(client, options.size(60, 2), guest.name)
    yield Figure("a local worker's games of shipped bots", local, "games/s")
    yield Figure("a guest's, 100 ms away, over that", 100 * distant / local, "%", at_least=90)


def _games_a_second(client: Client, seconds: float, guest: str | None) -> float:
    """Of this guest, or else of the host's worker. It is timed from one result to another."""
    # It sleeps, so that the two workers do not compete for this machine's cores.
    command = ["python", *thinking_for(0.005)]
    bot = {"source": _BOTS, "command": command, "sandbox": True, "time": 5}
    fields = {"game": "kamisado", "rules": "official", "pairs": 100_000, "seed": 1}
    players = [bot | {"name": name} for name in ("one", "other")]
    job = client.tournament(fields, players=players, guests=guest is not None)
    counted_at: dict[int, float] = {}
    while len(times := list(counted_at.values())) < 2 or times[-1] - times[0] < seconds:
        time.sleep(0.1)
        status = job.snapshot()
        if status["error"]:
            raise RuntimeError(status["error"])
        for host in (status["result"] or {}).get("hosts", ()):
            if guest is None or host["name"] == f"guest:{guest}":
                counted_at.setdefault(host["games"], time.monotonic())
    job.cancel()
    return (max(counted_at) - min(counted_at)) / (times[-1] - times[0])


def _a_crowd(
    options: Options, client: Client, url: str, server: psutil.Process
) -> Iterator[Figure]:
    count, warming, seconds = options.size(500, 10), options.size(25, 3), options.size(40, 3)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    tokens = [client.add_user(f"stand-in-{it}", "worker")["token"] for it in range(count)]
    position = open_game(Variant("specdescent")).start(_ARMIES).text
    answer = _true_answer(position)
    # Twice what they can do, since batches shrink toward a job's end.
    searches = round(2 * count * (warming + seconds + 10) / answer["seconds"])
    job = client.analyse(
        "specdescent", positions=[position] * searches, nodes=_NODES, task_nodes=_NODES
    )
    # The host's worker checks their results, and searches only with the time that is left.
    for worker in parts.workers(client):
        worker.nice(5)
    processes = {
        "server": server,
        "orchestrator": parts.orchestrator(client),
        "Redis": psutil.Process(client.cluster()["redis"]["pid"]),
        "the host's worker": parts.workers(client)[0],
        "stand-ins": psutil.Process(),
    }
    crowd = StandIns(url, answer, _ROUND_TRIP_SECONDS)

    def readings() -> dict[str, float]:
        spent = {name: parts.cpu_seconds(it) for name, it in processes.items()}
        return spent | {"time": time.monotonic(), "requests": crowd.requests}

    async def watch() -> tuple[dict[str, float], dict[str, float]]:
        living = asyncio.create_task(crowd.live(tokens, warming / 2))
        await asyncio.wait([living], timeout=warming)
        before = readings()
        await asyncio.wait([living], timeout=seconds)
        after = readings()
        living.cancel()
        with suppress(asyncio.CancelledError):
            await living
        return before, after

    before, after = asyncio.run(watch())
    job.cancel()
    grown = {name: after[name] - before[name] for name in before}
    busy = crowd.busy_seconds(before["time"], after["time"]) / (count * grown["time"])
    yield Figure(f"{count} stand-in guests' time in tasks", 100 * busy, "%", at_least=95)
    yield Figure("their requests", grown["requests"] / grown["time"], "a second")
    yield Figure("requests that were refused", crowd.refusals, at_most=0)
    yield Figure(
        "the server's CPU time a request", 1000 * grown["server"] / grown["requests"], "ms"
    )
    for name in processes:
        yield Figure(f"share of a core: {name}", 100 * grown[name] / grown["time"], "%")


def _true_answer(position: str) -> dict[str, Any]:
    """Hosts and other guests run some of the searches again, and would catch a false answer."""
    context = TaskContext(GuestStore("", lambda *_: []))
    context.prepare("specdescent")
    search = Search(0, position, seat=1, depth=None, nodes=_NODES, seconds=None)
    task = {
        **{"type": "searches", "variant": Variant("specdescent"), "job": "", "fresh_job": None},
        **{"mode": "score", "lines": 1, "budget": _NODES, "is_awaited": False, "kept_entries": 0},
        **{"slice": 60, "searches": [search._asdict()] * 2},  # The first loads the engine's code.
    }
    return dict(run_task(task, context)["answers"][-1])
