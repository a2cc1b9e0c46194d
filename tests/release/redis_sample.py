"""A sample of what a cluster keeps in Redis: a job of each kind that is done, and one that is not.

`python -m tests.release.redis_sample NAME` writes the sample of a release, such as 2-0.3.0 for
format 2 as release 0.3.0 writes it.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import msgpack

from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.support.clusters import cluster_in, eventually
from tests.support.reference import DATA, cases

_PASSING = ("alive:", "celery:", "members", "leader", "events", "ray")
_PLAYERS = [{"name": "Zoë", "depth": 3}, {"name": "=random", "random": True}]
_POSITIONS = [case["position"] for case in cases("kamisado_positions")]
_GAME = {"game": "kamisado", "rules": "official"}

_ARMIES = {"game": "specdescent", "armies": "RRN/MNS"}
_TUNE = {
    "kind": "tune",
    **_ARMIES,
    "players": [{"name": "engine", "nodes": 30}],
    "parameters": [{"name": "Margin", "start": 12, "min": 0, "max": 60}],
}
_TRAIN = {"kind": "train", "game": "specdescent", "rounds": 2, "nodes": 5}

DONE = [
    {"kind": "analyse", **_GAME, "moves": "d1d5", "solve": True, "all_moves": True},
    {"kind": "analyse", "game": "specdescent", "armies": "RN/MS/RS", "depth": 2},
    {"kind": "analyse", **_GAME, "moves": "a1a2 c8c5", "review": True, "depth": 3},
    {"kind": "tournament", **_GAME, "pairs": 3, "players": _PLAYERS},
    {"kind": "selfplay", **_GAME, "games": 3, "depth": 2},
    {"kind": "book", **_GAME, "positions": 10},
    {**_TUNE, "pairs": 2},
]
UNFINISHED = [
    {"kind": "analyse", **_GAME, "positions": _POSITIONS, "solve": True, "task_nodes": 100},
    {"kind": "tournament", **_GAME, "pairs": 500, "players": _PLAYERS},
    {"kind": "book", **_GAME, "positions": 300},
    {"kind": "selfplay", **_GAME, "games": 1000, "depth": 2},
    {**_TUNE, "pairs": 30},
    {**_TRAIN, "games": 400},
]
SAMPLES = {
    path.name.removeprefix("redis-").removesuffix(".msgpack.gz"): path
    for path in sorted(DATA.glob("samples/redis-*.msgpack.gz"))
}


def restore(redis, name):
    """Puts the sample into Redis, and returns what was known of its jobs when it was made."""
    sample = msgpack.unpackb(gzip.decompress(SAMPLES[name].read_bytes()))
    with redis.pipeline() as transaction:
        for command in sample["commands"]:
            transaction.execute_command(*command)
        transaction.execute()
    return sample


def as_format_1(redis, job_id):
    """Takes from a new job what format 2 added to it, for cases that no sample has."""

    def rewrite(key, name, *dropped):
        if stored := redis.hget(key, name):
            kept = {k: it for k, it in records.unpack(stored).items() if k not in dropped}
            redis.hset(key, name, msgpack.packb((1, kept)))

    rewrite(keys.job(job_id), "settings", "fingerprint", "programs", "has_closing_match")
    rewrite(
        keys.job(job_id, "input"), "setup", "distinct_openings", "fair_for_three", "pi2c_setups"
    )
    redis.hdel(keys.job(job_id), "fingerprint")
    redis.set(keys.FORMAT, 1)


def _commands(redis):
    for key in sorted(redis.keys(f"{keys.PREFIX}*")):
        if key.decode().removeprefix(keys.PREFIX).startswith(_PASSING):
            continue
        match redis.type(key):
            case b"string":
                yield ["SET", key, redis.get(key)]
            case b"hash":
                yield from (["HSET", key, *pair] for pair in redis.hgetall(key).items())
            case b"zset":
                scored = redis.zrange(key, 0, -1, withscores=True)
                yield from (["ZADD", key, score, member] for member, score in scored)
            case other:
                raise NotImplementedError(other)


def _paused_under_way(client, specification):
    job = client.submit(specification)
    eventually(lambda: job.status()["progress"]["done"])
    assert job.pause()["state"] == "paused"
    return job.id


def _paused_replay(client, job_id):
    """It has only one task, so a job of higher priority keeps the worker from it."""
    busy = client.submit({"kind": "selfplay", **_GAME, "games": 10**6, "depth": 2, "priority": 9})
    eventually(lambda: busy.status()["progress"]["done"])
    job = client.submit({"kind": "replay", "job": job_id, "index": 1})
    assert job.pause()["state"] == "paused"
    busy.delete()
    return job.id


def make(name):
    with tempfile.TemporaryDirectory() as folder, cluster_in(Path(folder)) as cluster:
        cluster.up("celery", 1)
        client = cluster.client
        unfinished = [_paused_under_way(client, it) for it in UNFINISHED]
        done = [client.submit(it | {"key": f"sample {n}"}).wait() for n, it in enumerate(DONE)]
        league = next(it["id"] for it in done if it["kind"] == "tournament")
        done.append(client.submit({"kind": "replay", "job": league, "index": 0}).wait())
        unfinished.append(_paused_replay(client, league))
        games = {
            it["id"]: list(client.job(it["id"]).games()) for it in done if "games" in it["result"]
        }
        commands = list(_commands(cluster.redis()))
    sample = {"commands": commands, "done": done, "games": games, "unfinished": unfinished}
    with (DATA / "samples" / f"redis-{name}.msgpack.gz").open("xb") as file:
        file.write(gzip.compress(msgpack.packb(sample), mtime=0))


if __name__ == "__main__":
    make(sys.argv[1])
