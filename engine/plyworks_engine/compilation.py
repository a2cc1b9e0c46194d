"""Compiling each game's searches once, and keeping the machine code on disk.

Importing this module loads neither Numba nor NumPy.
"""

from __future__ import annotations

import fcntl
import os
import pickle
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from plyworks_engine.errors import PlyworksError
from plyworks_engine.games import broken, folder_of, game_class, is_built_in

if TYPE_CHECKING:
    from plyworks_engine.search.kernel import Kernel, LoadedKernel

_PACKAGE = Path(__file__).parent
_CHECKSUM_BYTES = sha256().digest_size


_loaded: dict[str, LoadedKernel] = {}
_loading = threading.Lock()


def is_compiled(game: str) -> bool:
    """Whether the game's searches can be loaded without compiling."""
    return game_class(game).kernel is None or _read(_code_path(game)) is not None


def compile_kernels(game: str) -> None:
    """Makes the game's searches ready in this process, compiling them if no process has yet."""
    if game_class(game).kernel is not None:
        load_kernel(game)


def load_kernel(game: str) -> LoadedKernel:
    if game not in _loaded:
        with _loading:
            if game not in _loaded:
                _loaded[game] = _load(game)
    return _loaded[game]


def _load(game: str) -> LoadedKernel:
    from plyworks_engine.native.stored_code import load_from_bytes
    from plyworks_engine.search.kernel import LoadedKernel

    path = _code_path(game)
    kernel = _open_kernel(game)
    stored = _read(path)
    if stored is None:
        with _sole_writer(path):
            stored = _read(path)  # Whoever held the lock may have done the work.
            if stored is None:
                with _blaming(game):
                    stored = _compile(kernel)
                _write(path, stored)
    functions = map(load_from_bytes, pickle.loads(stored))
    return LoadedKernel(kernel, dict(zip(kernel.state_classes, functions, strict=True)))


def _open_kernel(game: str) -> Kernel:
    with _blaming(game):
        kernel: Kernel = import_module(str(game_class(game).kernel)).KERNEL
        # Numba names machine code after the class, so two games' `State`s would share theirs.
        for kind in () if is_built_in(game) else kernel.state_classes:
            kind.__name__ = f"{game.replace('-', '_')}_{kind.__qualname__}"
    return kernel


@contextmanager
def _blaming(game: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise broken(game, f"its kernel raised {type(error).__name__}: {error}") from error


def _compile(kernel: Kernel) -> bytes:
    from plyworks_engine.native.stored_code import compile_to_bytes
    from plyworks_engine.search.entry import run

    examples = [kind(*[0] * len(kind._fields)) for kind in kernel.state_classes]
    return pickle.dumps([compile_to_bytes(run, (state, 0, 0, 0, 0, 0)) for state in examples])


def _read(path: Path) -> bytes | None:
    """The stored code, unless it is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, stored = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return stored if sha256(stored).digest() == checksum else None


def _write(path: Path, stored: bytes) -> None:
    partial = path.with_suffix(".partial")
    partial.write_bytes(sha256(stored).digest() + stored)
    partial.replace(path)


@contextmanager
def _sole_writer(path: Path) -> Iterator[None]:
    """A lock between processes, which the system releases if its holder is killed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise PlyworksError(
            f"cannot store compiled code in {path.parent}: {error.strerror}; "
            "set PLYWORKS_CACHE to a folder that you can write"
        ) from error


def _code_path(game: str) -> Path:
    folder = Path(os.environ.get("PLYWORKS_CACHE") or user_cache_path("plyworks")).expanduser()
    return folder / f"{game}-{_fingerprint(game)}" / "searches.bin"


@cache
def _fingerprint(game: str) -> str:
    """A hash of everything that the machine code depends on."""
    sources = [
        _PACKAGE / name for name in ("compilation.py", "kernel.py", "scores.py", "squares.py")
    ]
    for folder in ("native", "search"):
        sources += sorted((_PACKAGE / folder).rglob("*.py"))
    sources += _files_of(game)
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
    """A plug-in's whole package, since its kernel may use any module or data there."""
    kind = game_class(game)
    places = [folder_of(kind)]
    if not is_built_in(game):
        places = []
        for module in sorted({it.partition(".")[0] for it in (kind.__module__, str(kind.kernel))}):
            if spec := find_spec(module):
                places += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    files = (file for place in places for file in [place, *sorted(place.rglob("*"))])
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
