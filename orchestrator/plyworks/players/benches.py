"""The node counts that the benches of a job's shipped bots gave on the cluster's own hosts."""

from collections.abc import Iterable, Sequence

from plyworks_workers.players.settings import Player
from plyworks_workers.protocol import records
from plyworks_workers.protocol.benches import Bench, bench_entry
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis


def read_benches(redis: Redis, job_id: str, names: Sequence[str]) -> dict[str, Bench]:
    entries = list(map(bench_entry, names))
    found = redis.hmget(keys.job(job_id, "input"), entries) if entries else []
    return {name: records.unpack(it) for name, it in zip(names, found, strict=True) if it}


class AwaitedBenches:
    """Guests can play a job only once there is a count to compare theirs with."""

    def __init__(self, redis: Redis, job_id: str, players: Iterable[Player]) -> None:
        self._redis, self._job_id = redis, job_id
        self._names = [it["name"] for it in players if "bench" in it and "bench_nodes" not in it]

    def are_known(self) -> bool:
        known = read_benches(self._redis, self._job_id, self._names)
        self._names = [it for it in self._names if it not in known]
        return not self._names
