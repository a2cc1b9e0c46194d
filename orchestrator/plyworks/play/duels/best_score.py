"""The ladder's best score, kept in the data folder, or in Redis when that runs elsewhere."""

import json
from typing import Protocol

from plyworks.cluster.home import Home
from plyworks.inputs.text_files import read_text
from plyworks.store.durability import await_disk
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

VERSION = 1


class Best(Protocol):
    def read(self) -> int: ...

    def raise_to(self, score: int) -> None: ...


class BestInFile:
    """The terminal and a local server share this one."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.path / "ladder.json"

    def read(self) -> int:
        if not self._path.exists():
            return 0
        try:
            stored = json.loads(read_text(self._path, max_bytes=4096))
            is_newer = stored["version"] > VERSION
            best = stored.get("best")
        except (ValueError, KeyError, TypeError, RecursionError):
            is_newer, best = False, None
        if is_newer:
            raise InputError(f"{self._path} was written by a newer Plyworks: upgrade this one")
        if type(best) is not int or best < 0:
            raise InputError(f"{self._path} does not hold a best score: delete it to start from 0")
        return best

    def raise_to(self, score: int) -> None:
        self._home.create()
        try:
            with self._home.locked("ladder"):
                if score > self.read():
                    text = json.dumps({"version": VERSION, "best": score})
                    self._home.write_private(self._path, text + "\n")
        except OSError as error:
            raise ClusterError(f"cannot keep Best in {self._path}: {error.strerror}") from None


class BestInRedis:
    _KEY = keys.PREFIX + "play:best"

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def read(self) -> int:
        return int(self._redis.zscore(self._KEY, "ladder") or 0)

    def raise_to(self, score: int) -> None:
        self._redis.zadd(self._KEY, {"ladder": score}, gt=True)
        await_disk(self._redis)
