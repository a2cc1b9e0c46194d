"""What a thousand workers cost Redis and the orchestrator.

Two cores cannot run so many. So this process stands in for them: each takes a real Celery message,
claims the task, renews its lease and beats at a real worker's pace, and commits when the searches
would have ended. Only the searching is left out, and they share one connection.
"""

import base64
import json
import time
from collections.abc import Iterator
from heapq import heappop, heappush

import psutil

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import parts
from plyworks_engine.values.findings import Finding
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.leases import Lease, TaskName
from plyworks_workers.queue.link import HEARTBEAT_SECONDS
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.scripts import Scripts
from plyworks_workers.tasks.searches import Answer

_SEARCH_SECONDS = 0.5
_WARMING_SECONDS = 7  # Until the tasks have their full size.
_QUEUE = f"{keys.PREFIX}celery:tasks-{COMPATIBILITY}"
_FINDING = Finding(0, ("d1d5",) * 8, 8, None, None, 10**6, True)

_Life = Iterator[float]  # Yields the seconds until its next step.


def measure(options: Options) -> Iterator[Figure]:
    workers, seconds = options.size(1_000, 20), options.size(15, 3)
    with cluster(workers=0) as client:
        processes = parts.orchestrator(client), psutil.Process(client.cluster()["redis"]["pid"])
        searches = round(workers * (_WARMING_SECONDS + seconds + 6) / _SEARCH_SECONDS)
        client.analyse("kamisado", positions=["d1d5"] * searches, time=_SEARCH_SECONDS)
        crowd = _StandIns(parts.redis_address(client).connect(), workers)
        crowd.live(_WARMING_SECONDS)
        before = [parts.cpu_seconds(it) for it in processes]
        crowd.live(seconds)
        spent = [parts.cpu_seconds(it) - then for it, then in zip(processes, before, strict=True)]
    share = 100 * crowd.searched * _SEARCH_SECONDS / (workers * seconds)
    yield Figure(f"{workers:,} stand-in workers' time in searches", share, "%", at_least=90)
    yield Figure("their tasks", crowd.commits / seconds, "a second")
    yield Figure("their renewals", crowd.renewals / seconds, "a second")
    yield Figure("leases that they lost", crowd.lost, at_most=0)
    yield Figure("the orchestrator's share of a core", 100 * spent[0] / seconds, "%")
    yield Figure("Redis's share of a core", 100 * spent[1] / seconds, "%")


class _StandIns:
    def __init__(self, redis: Redis, count: int) -> None:
        self.searched = self.commits = self.renewals = self.lost = 0
        self._redis, self._members, self._scripts = redis, Members(redis), Scripts(redis)
        self._idle = [f"stand-in-{number}" for number in range(count)]
        self._due: list[tuple[float, int, _Life]] = []
        for number, member in enumerate(self._idle):
            self._schedule(self._beat(member), HEARTBEAT_SECONDS * number / count)

    def live(self, seconds: float) -> None:
        self.searched = self.commits = self.renewals = 0
        deadline = time.monotonic() + seconds
        while (now := time.monotonic()) < deadline:
            while self._due[0][0] <= now:
                life = heappop(self._due)[2]
                if (pause := next(life, None)) is not None:
                    self._schedule(life, pause)
            for message in (self._idle and self._redis.rpop(_QUEUE, len(self._idle))) or ():
                (name,), _, _ = json.loads(base64.b64decode(json.loads(message)["body"]))
                self._schedule(self._work(self._idle.pop(), TaskName.parse(name)), 0)
            time.sleep(0.002)

    def _schedule(self, life: _Life, pause: float) -> None:
        heappush(self._due, (time.monotonic() + pause, id(life), life))

    def _beat(self, member: str) -> _Life:
        while True:
            self._members.heartbeat(member, "worker", games={"kamisado": "", "specdescent": ""})
            yield HEARTBEAT_SECONDS

    def _work(self, member: str, name: TaskName) -> _Life:
        lease = Lease(self._scripts, name, member)
        if task := lease.claim():
            numbers = [search["number"] for search in task["searches"]]
            seconds = len(numbers) * _SEARCH_SECONDS
            end = time.monotonic() + seconds
            while end - time.monotonic() > lease.pause:
                yield lease.pause
                self.renewals += 1
                self.lost += not lease.renew()
            yield end - time.monotonic()
            answers = [Answer(it, _FINDING, _SEARCH_SECONDS, False)._asdict() for it in numbers]
            if lease.commit({"nodes": 0, "answers": answers, "seconds": seconds}, seconds):
                self.commits += 1
                self.searched += len(numbers)
        self._idle.append(member)
