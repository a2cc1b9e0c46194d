"""The data folder, and the files in it.

Only its owner may read each file. The folder's own mode is not changed, since it may hold other
things.
"""

import fcntl
import hashlib
import json
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import platformdirs

from plyworks_engine.system.atomic_files import FileReplacer
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.environment import expanded
from plyworks_workers.queue.connection import RedisAddress

HOME_VARIABLE = "PLYWORKS_HOME"

_LONGEST_SOCKET_PATH = 100
# Earlier releases told users to copy a password, without this mark, to the machines that joined.
_NEVER_SHARED = "owner-"
# These locks are kept with Redis's data, since people and clean-up tools remove the run folder.
_LOCKS_ON_THE_DATA = ("owner", "server")


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("plyworks")
        self.path = expanded(chosen).resolve()
        self.redis_data = self.path / "redis"
        self.server_version = self.redis_data / "server-version"
        self.memory_limit = self.path / "redis-mb"
        self.reserve = self.path / "reserve"
        self.password_file = self.path / "password"  # It never leaves this machine.
        self.join_password_file = self.path / "join-password"
        self.token_file = self.path / "token"
        self.certificates = self.path / "tls"
        self.log = self.path / "cluster.log"
        self.old_log = self.path / "cluster.old.log"
        self.run = self.path / "run"
        self.redis_configuration = self.run / "redis.conf"
        self.stay_flag = self.run / "stay"  # While it exists, an idle cluster keeps running.
        self._state = self.run / "state.json"
        self._user_file = self.path / "user-id"

    def create(self) -> None:
        self.ensure_secret(self.password_file, _NEVER_SHARED)

    def replace_shared_password(self) -> bool:
        """Returns whether others may have had Redis's own password. Call it while Redis is down."""
        if self.password_file.read_text().startswith(_NEVER_SHARED):
            return False
        self.write_private(self.password_file, _new_secret(_NEVER_SHARED))
        return True

    def user_id(self) -> str:
        """A secret that tells this user's submissions from other people's, on any cluster."""
        try:
            self.ensure_secret(self._user_file)
            return self._user_file.read_bytes().strip().hex()
        except (ClusterError, OSError):  # A remote cluster's client needs no data folder.
            return secrets.token_hex(24)

    def ensure_secret(self, path: Path, prefix: str = "") -> None:
        """Creates the folder, and this file with a random secret in it, unless they exist."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.run.mkdir(mode=0o700, exist_ok=True)
            self.make_private()
            if not path.exists():
                with self.locked(path.name):
                    if not path.exists():
                        self.write_private(path, _new_secret(prefix))
        except OSError as error:
            raise ClusterError(
                f"cannot use {self.path} as the data folder: {error.strerror}. Set "
                f"{HOME_VARIABLE} to a folder that you can write"
            ) from None

    def make_private(self) -> None:
        """Removes other users' access, which an earlier release or a backup may have left."""
        passwords = self.password_file, self.join_password_file
        secret_files = *passwords, self.token_file, self._user_file, self.certificates
        others = self.redis_data, self.run, self.log, self.old_log, self.reserve, self.memory_limit
        for path in (*secret_files, *others):
            if _close_to_others(path):
                for inner in path.rglob("*"):
                    if not inner.is_symlink():
                        _close_to_others(inner)

    def sync_folders(self) -> None:
        """Syncs the folders above Redis's files. Otherwise a power cut could lose a new file."""
        for folder in (self.redis_data, self.path, self.path.parent):
            with suppress(OSError), ExitStack() as stack:  # Not every folder can be synced.
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                os.fsync(descriptor)

    def redis_address(self) -> RedisAddress:
        path = self.run / "redis.sock"
        if len(os.fsencode(path)) > _LONGEST_SOCKET_PATH:
            path = self.short_folder() / "redis.sock"
        return RedisAddress(socket_path=str(path), password=self.password_file.read_text().strip())

    def is_at(self, address: RedisAddress) -> bool:
        """Whether that is the socket of this folder's own Redis."""
        if not (address.socket_path and self.password_file.exists()):
            return False
        return (
            Path(address.socket_path).resolve() == Path(self.redis_address().socket_path).resolve()
        )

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
        """Records the state. If the disk is full, it removes the old state, which would mislead."""
        with suppress(OSError):
            try:
                self.write_private(self._state, json.dumps(state))
            except OSError:
                self._state.unlink()

    def record_supervisor(self) -> Path:
        """Records the supervisor's pid in the name of an empty file.

        That works on a full disk, and survives the removal of the run folder.
        """
        for earlier in self.redis_data.glob("supervisor-*"):
            earlier.unlink()
        (record := self.redis_data / f"supervisor-{os.getpid()}").touch(0o600)
        return record

    def recorded_supervisors(self) -> list[int]:
        named = (it.name.partition("-")[2] for it in self.redis_data.glob("supervisor-*"))
        stated = [pid for pid, _ in self.read_state().get("supervisor", [])]
        return [*map(int, filter(str.isdecimal, named)), *stated]

    def write_private(self, path: Path, text: str) -> None:
        """Writes a private file atomically.

        A file that already has this text is left alone, so that a cluster can start on a full disk.
        """
        with suppress(OSError, UnicodeError):
            if path.read_bytes() == text.encode():
                return
        with FileReplacer(path).open() as file:
            file.write(text.encode())

    @contextmanager
    def locked(self, name: str, *, shared: bool = False, wait: bool = True) -> Iterator[IO[bytes]]:
        """Holds a named lock. Without `wait`, a lock that is taken raises BlockingIOError.

        This calls flock itself, because filelock has no shared flock, and unlocks on release
        even if a child process has inherited the lock.
        """
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        with append_privately(self._lock_file(name)) as file:
            fcntl.flock(file, kind if wait else kind | fcntl.LOCK_NB)
            yield file

    @contextmanager
    def holding(self, name: str, note: str = "") -> Iterator[None]:
        """Holds a lock whose name may never be used again, and so removes its file."""
        with self.locked(name) as file:
            try:
                file.truncate(0)
                file.write(note.encode())
                yield
            finally:
                self._lock_file(name).unlink(missing_ok=True)

    def note_of(self, name: str) -> str:
        """What the holder of this lock wrote into it."""
        return self._lock_file(name).read_text()

    def is_locked(self, name: str) -> bool:
        try:
            with self._lock_file(name).open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (FileNotFoundError, BlockingIOError) as error:
            return isinstance(error, BlockingIOError)
        return False

    def _lock_file(self, name: str) -> Path:
        return (self.redis_data if name in _LOCKS_ON_THE_DATA else self.run) / f"{name}.lock"


def _new_secret(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(24)}\n"


def append_privately(path: Path) -> IO[bytes]:
    return os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab", 0)


def copy_privately(source: Path, target: Path) -> None:
    target.touch(0o600)
    shutil.copyfile(source, target)


def _close_to_others(path: Path) -> bool:
    """Removes the access of the group and of others, and returns whether they had any."""
    with suppress(FileNotFoundError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)
            return True
    return False
