"""Runs the Lua scripts in a package's lua/ folder, each after the shared prelude."""

from functools import cache
from pathlib import Path
from typing import Any

from plyworks_workers.queue.connection import Redis

_WORKER_SCRIPTS = Path(__file__).parent / "lua"


@cache
def _source(folder: Path, name: str) -> str:
    return (_WORKER_SCRIPTS / "prelude.lua").read_text() + (folder / f"{name}.lua").read_text()


class Scripts:
    def __init__(self, redis: Redis, folder: Path = _WORKER_SCRIPTS) -> None:
        self._redis = redis
        self._folder = folder
        self._registered: dict[str, Any] = {}

    def run(self, name: str, *arguments: bytes | str | float) -> Any:
        if name not in self._registered:
            self._registered[name] = self._redis.register_script(_source(self._folder, name))
        return self._registered[name](args=arguments)
