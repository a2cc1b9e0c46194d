"""How soon work resumes once a killed part is back, and how soon `cancel` frees the workers.

A single worker runs a job of short tasks. The clock starts when the part has died, and is started
again at once, or when a suspended worker wakes. So the figures include the part's own start. A host
that vanishes stays away, and the job may use one worker at a time, so that it waits until another
host has run the lost task.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Figure, Options
from plyworks import Job
from tests.support import faults
from tests.support.clusters import eventually, is_alive
from tests.support.deployments import deployment_in
from tests.support.workloads import submit_endless


def measure(options: Options) -> Iterator[Figure]:
    for backend in ("celery", "ray"):
        with tempfile.TemporaryDirectory() as folder, deployment_in(Path(folder)) as deployment:
            yield from _measure(deployment, backend, options.size(full=2, quick=1))


def _measure(deployment: Any, backend: str, rounds: int) -> Iterator[Figure]:
    deployment.start_redis()
    deployment.start_orchestrator(backend)
    host = deployment.start_workers(backend)
    deployment.await_workers(host)
    job = deployment.client.analyse("kamisado", positions=["d1d5"] * 20_000, nodes=500_000)

    def replace(service: Any) -> None:
        service.lose_power()
        service.start()

    def suspend() -> None:
        with faults.suspended(faults.find(deployment, "worker", job)):
            time.sleep(10)

    def kill_the_head() -> None:
        # Tasks flow without the head for a moment, until its supervisor starts everything again.
        orchestrator = faults.find(deployment, "orchestrator")
        faults.kill(deployment, "ray head")
        eventually(lambda: not is_alive(orchestrator))

    disasters: dict[str, Callable[[], object]] = {
        "SIGKILL of a worker process": lambda: faults.kill(deployment, "worker", job),
        "SIGKILL of the orchestrator": lambda: faults.kill(deployment, "orchestrator"),
        "SIGKILL of Redis": lambda: replace(deployment.redis),
        "SIGSTOP of a worker past its lease": suspend,
    }
    if backend == "ray":
        disasters["SIGKILL of Ray's head"] = kill_the_head
    for name, strike in disasters.items():
        worst = max(_seconds_to_resume(job, strike) for _ in range(rounds))
        yield Figure(f"{backend}: work resumes after {name}, at worst", worst, "s", at_most=15)
    job.cancel()
    hosts = [host]
    worst = max(_seconds_to_replace_a_host(deployment, backend, hosts) for _ in range(rounds))
    yield Figure(
        f"{backend}: a vanished host's task has run again, at worst", worst, "s", at_most=15
    )
    deployment.client.analyse("specdescent", armies="RRN/MNS", depth=1).result()  # Compiles it.
    worst = max(_seconds_to_free(deployment) for _ in range(3 * rounds))
    yield Figure(
        f"{backend}: from cancel to the next job's result, at worst", worst, "s", at_most=2
    )


def _seconds_to_resume(job: Job, strike: Callable[[], object]) -> float:
    faults.await_progress(job)
    strike()
    started = time.monotonic()
    # Twice, since the first step may be a result that was stored before the fault.
    faults.await_progress(job)
    faults.await_progress(job)
    return time.monotonic() - started


def _seconds_to_replace_a_host(deployment: Any, backend: str, hosts: list[Any]) -> float:
    """It is frozen, so that not even a closed connection tells of it."""
    hosts.append(deployment.start_workers(backend))
    deployment.await_workers(hosts[-1])
    positions = ["d1d5"] * 20_000
    job = deployment.client.analyse("kamisado", positions=positions, nodes=500_000, workers=1)
    faults.await_progress(job)

    def freeze_the_one_at_work() -> Any:
        for host in hosts:
            host.freeze()
            if any(it["job"] for it in deployment.members(host)):
                return host
            host.thaw()
        return None

    lost = eventually(freeze_the_one_at_work)
    started = time.monotonic()
    faults.await_progress(job)
    faults.await_progress(job)
    seconds = time.monotonic() - started
    job.cancel()
    lost.lose_power()
    hosts.remove(lost)
    return seconds


def _seconds_to_free(deployment: Any) -> float:
    """A cancelled job has no lease, so only the next job shows a free worker."""
    endless = submit_endless(deployment.client)
    eventually(lambda: faults.live_workers(deployment, endless))
    waiting = deployment.client.analyse("kamisado", depth=1)
    started = time.monotonic()
    endless.cancel()
    waiting.result(60)
    return time.monotonic() - started
