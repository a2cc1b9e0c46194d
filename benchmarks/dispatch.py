"""How many tasks a second one orchestrator sustains, and so how many workers it can feed.

Two cores cannot run a thousand real workers. So this process stands in for them: it takes the
real Celery messages, and claims and commits each task at once, without searching.
"""

import base64
import json
import time
from collections.abc import Iterator

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts
from plyworks.jobs.batching import task_seconds
from plyworks_engine.questions import Finding
from plyworks_workers.analysis.searches import Answer, Search
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.leases import Lease, TaskName
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.scripts import Scripts

_WORKERS = 1_000
_SECONDS = task_seconds(_WORKERS)
_QUEUE = f"{keys.PREFIX}celery:tasks-{COMPATIBILITY}"
_FINDING = Finding(0, ("d1d5",) * 8, 8, None, None, 10**6, True)


def measure(options: Options) -> Iterator[Figure]:
    with cluster(workers=1) as client:
        redis = parts.redis_address(client).connect()
        orchestrator = parts.orchestrator(client)
        positions = ["d1d5"] * options.size(30_000, 3_000)
        job = client.analyse("kamisado", positions=positions, time=_SECONDS)
        before = parts.cpu_seconds(orchestrator)
        while job.status()["state"] in ("queued", "running"):
            _stand_in(redis, seconds=1)
        spent = parts.cpu_seconds(orchestrator) - before
        result = job.result()
    sustained = result["tasks"] / result["wall_seconds"]
    yield Figure("tasks, with Redis and the stand-ins on the same cores", sustained, "a second")
    yield Figure("tasks for each second of the orchestrator's CPU time", result["tasks"] / spent)
    name = f"workers fed at the first rate, with a large cluster's tasks of {_SECONDS} s"
    yield Figure(name, sustained * _SECONDS, at_least=1000)


def _stand_in(redis: Redis, seconds: float) -> None:
    members, scripts = Members(redis), Scripts(redis)
    for number in range(_WORKERS):
        members.heartbeat(f"stand-in-{number}", "worker")
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        first = redis.brpop([_QUEUE], 0.05)
        for message in [first[1], *(redis.rpop(_QUEUE, 100) or ())] if first else ():
            (name,), _, _ = json.loads(base64.b64decode(json.loads(message)["body"]))
            lease = Lease(scripts, TaskName.parse(name), "stand-in-0")
            if task := lease.claim():
                searches = [Search(*stored) for stored in task["searches"]]
                answers = [Answer(it.number, _FINDING, _SECONDS, False) for it in searches]
                lease.commit({"nodes": 0, "answers": answers, "seconds": _SECONDS}, 0)
