"""Runs the Lua scripts in a package's lua/ folder, each after the shared prelude."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from redis.exceptions import NoScriptError

from plyworks_workers.queue.connection import Redis

_WORKER_SCRIPTS = Path(__file__).parent / "lua"


@cache
def _script(folder: Path, name: str) -> tuple[bytes, str]:
    source = (_WORKER_SCRIPTS / "prelude.lua").read_bytes() + (folder / f"{name}.lua").read_bytes()
    return source, hashlib.sha1(source, usedforsecurity=False).hexdigest()


class Scripts:
    def __init__(self, redis: Redis, folder: Path = _WORKER_SCRIPTS) -> None:
        self._redis = redis
        self._folder = folder

    def load_all(self) -> None:
        """For the users that may run only what Redis already has."""
        for path in self._folder.glob("*.lua"):
            self._redis.script_load(_script(self._folder, path.stem)[0])

    def run(self, name: str, *arguments: bytes | str | float) -> Any:
        source, digest = _script(self._folder, name)
        try:
            return self._redis.evalsha(digest, 0, *arguments)
        except NoScriptError:
            # Not SCRIPT LOAD, since after a failover the next command may reach another server.
            return self._redis.eval(source, 0, *arguments)
