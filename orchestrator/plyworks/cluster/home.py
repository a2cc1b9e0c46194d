"""The data folder of a local cluster, and the files in it."""

import fcntl
import hashlib
import json
import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from plyworks_workers.host.paths import expanded
from plyworks_workers.queue.connection import RedisAddress
from plyworks_workers.queue.errors import ClusterError

HOME_VARIABLE = "PLYWORKS_HOME"

_LONGEST_SOCKET_PATH = 100


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("plyworks")
        self.path = expanded(chosen).resolve()
        self.redis_data = self.path / "redis"
        self.server_version = self.redis_data / "server-version"
        self.password_file = self.path / "password"
        self.log = self.path / "cluster.log"
        self.run = self.path / "run"
        self.redis_configuration = self.run / "redis.conf"
        self.stay_flag = self.run / "stay"  # While it exists, an idle cluster keeps running.
        self._state = self.run / "state.json"

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.run.mkdir(mode=0o700, exist_ok=True)
            if not self.password_file.exists():
                with self.locked("password", fcntl.LOCK_EX):
                    if not self.password_file.exists():
                        self.write_private(self.password_file, secrets.token_hex(24) + "\n")
        except OSError as error:
            raise ClusterError(
                f"cannot use {self.path} as the data folder: {error.strerror}. Set "
                f"{HOME_VARIABLE} to a folder that you can write"
            ) from None

    def redis_address(self) -> RedisAddress:
        path = self.run / "redis.sock"
        if len(os.fsencode(path)) > _LONGEST_SOCKET_PATH:
            path = self.short_folder() / "redis.sock"
        return RedisAddress(socket_path=str(path), password=self.password_file.read_text().strip())

    def short_folder(self) -> Path:
        """A private folder whose path is short enough for sockets, however long the home's is."""
        digest = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:10]
        folder = Path("/tmp") / f"plyworks-{os.getuid()}-{digest}"
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise ClusterError(f"{folder} is not a private folder of yours: have it removed")
        return folder

    def read_state(self) -> dict[str, Any]:
        """What the supervisor last wrote: itself, its parts and its layout."""
        try:
            return dict(json.loads(self._state.read_text()))
        except (FileNotFoundError, json.JSONDecodeError):
            return {}

    def write_state(self, state: dict[str, Any]) -> None:
        self.write_private(self._state, json.dumps(state))

    def write_private(self, path: Path, text: str) -> None:
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)

    @contextmanager
    def locked(self, name: str, how: int) -> Iterator[IO[str]]:
        """Raises BlockingIOError if `how` has LOCK_NB and the lock is taken."""
        with (self.run / f"{name}.lock").open("a") as file:
            fcntl.flock(file, how)
            yield file
