"""The disk cache of compiled code, keyed by a hash of everything that the code depends on."""

import fcntl
import os
import platform
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

from plyworks_engine.errors import PlyworksError
from plyworks_engine.games import folder_of, game_class, is_built_in, plugin_code
from plyworks_engine.system.atomic_files import FileReplacer

_PACKAGE = Path(__file__).parents[1]
_COMPILED_SOURCES = (
    "api/squares.py",
    "compiler/machine_code.py",
    "kernel.py",
    "native/*.py",
    "nnue/*.py",
    "search/**/*.py",
    "values/proof_trees.py",
    "values/scores.py",
)
_NEVER_COMPILED = (
    "search/monte_carlo.py",
    "search/over_kernel.py",
    "search/plain.py",
    "search/playout_tree.py",
    "search/points.py",
)
_CHECKSUM_BYTES = sha256().digest_size

UNUSED_DAYS = 30

_FOLDER = re.compile(r".+-[0-9a-f]{20}")
_OUR_FILES = (".bin", ".lock", ".partial")


def cache_folder() -> Path:
    return Path(os.environ.get("PLYWORKS_CACHE") or user_cache_path("plyworks")).expanduser()


def code_folder(game: str) -> Path:
    return cache_folder() / f"{game}-{_fingerprint(game)}"


def read(path: Path) -> bytes | None:
    """The stored code, unless it is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, stored = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return stored if sha256(stored).digest() == checksum else None


def write(path: Path, stored: bytes) -> None:
    with _writing(path), FileReplacer(path).open() as file:
        file.write(sha256(stored).digest() + stored)
        os.fchmod(file.fileno(), 0o644)  # An image is built by one user and run by another.


@contextmanager
def lock_if_free(path: Path) -> Iterator[IO[str] | None]:
    """A lock that child processes can inherit. The system releases it when all holders are gone."""
    with _writing(path):
        path.parent.mkdir(0o755, parents=True, exist_ok=True)  # Whoever writes here runs code.
        lock = path.with_suffix(".lock").open("w")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_ours = True
        except BlockingIOError:
            is_ours = False
        yield lock if is_ours else None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlyworksError(
            f"cannot store compiled code in {path.parent}: {error.strerror}; "
            "set PLYWORKS_CACHE to a folder that you can write"
        ) from error


def shared_sources() -> list[Path]:
    """The engine's files that go into every game's machine code."""
    sources = {path for pattern in _COMPILED_SOURCES for path in _PACKAGE.glob(pattern)}
    return sorted(sources - {_PACKAGE / name for name in _NEVER_COMPILED})


@cache
def _fingerprint(game: str) -> str:
    """A hash of everything that the machine code depends on."""
    sources = shared_sources() + _files_of(game)
    # Reading these is far quicker than importing the packages or their metadata.
    for package in ("numba", "llvmlite"):
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise PlyworksError(f"{package} is not installed, and the engine needs it")
        sources.append(Path(spec.origin).with_name("_version.py"))
    digest = sha256(repr((sys.version, _processor())).encode())
    for source in sources:
        digest.update(sha256(source.read_bytes()).digest())
    return digest.hexdigest()[:20]


def _files_of(game: str) -> list[Path]:
    if not is_built_in(game):
        return plugin_code(game).files
    files = sorted(folder_of(game_class(game)).rglob("*"))
    return [it for it in files if it.is_file() and it.parent.name not in ("__pycache__", "page")]


def _processor() -> list[str]:
    """What decides which instructions the compiler may use."""
    facts = [sys.platform, platform.machine()]
    facts += [os.environ.get(name, "") for name in ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES")]
    if "NUMBA_CPU_NAME" in os.environ and "NUMBA_CPU_FEATURES" in os.environ:
        return facts  # Code for a named processor does not depend on this one.
    try:
        with Path("/proc/cpuinfo").open() as lines:
            for line in lines:
                if not line.strip():
                    break
                if line.startswith(("model name", "flags", "Features", "CPU part")):
                    facts.append(line)
    except OSError:
        facts.append(platform.node())  # Without a list of features, trust only the same host.
    return facts


def prune(games_in_use: Iterable[str]) -> None:
    """Removes compiled code that has long been unused.

    Several installations may share a cache. Each calls this daily, which also marks its own games'
    folders as used.
    """
    own = {code_folder(game) for game in games_in_use if game_class(game).kernel is not None}
    for folder in cache_folder().glob("*-*"):
        with suppress(OSError):  # Another process may be doing the same, or it is read-only.
            if folder in own:
                os.utime(folder)
            elif _FOLDER.fullmatch(folder.name) and _is_abandoned(folder):
                shutil.rmtree(folder)


def _is_abandoned(folder: Path) -> bool:
    files = list(folder.iterdir())
    is_old = folder.stat().st_mtime < time.time() - UNUSED_DAYS * 86_400
    return is_old and all(it.is_file() and it.suffix in _OUR_FILES for it in files)
