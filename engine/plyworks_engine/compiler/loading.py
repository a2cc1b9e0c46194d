"""Loading the parts of a game's searches that are needed, after compiling any that are missing.

Other processes do the compiling, one for each core: a process never gives the compiler's memory
back, and could not be stopped meanwhile. Importing this module loads neither Numba nor NumPy.
"""

from __future__ import annotations

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import IO, TYPE_CHECKING, Literal

from plyworks_engine.compiler import build, code_cache
from plyworks_engine.compiler.build import Part, open_kernel
from plyworks_engine.games import game_class
from plyworks_engine.system.cores import usable_cores
from plyworks_engine.values.findings import SEARCHES, Mode

if TYPE_CHECKING:
    from plyworks_engine.search.hooks import LoadedKernel

# A watcher is called ten times a second with the compilers' progress, and with "" at the end. It
# may raise an exception to stop waiting.
Watcher = Callable[[str], None]

Purpose = Mode | Literal["examples"] | None

_MOST_COMPILERS = 4  # Each takes 400 MB, and more would only wait for the slowest part.

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda progress: None)
_compilers: list[subprocess.Popen[bytes]] = []
_loading = threading.Lock()


def compile_kernels(game: str, modes: Iterable[Mode] = SEARCHES) -> None:
    """Makes these searches ready in this process, for any position of the game."""
    if game_class(game).kernel is not None:
        load_parts(game, open_kernel(game).state_classes, modes)


def load_what_is_compiled(game: str) -> None:
    if game_class(game).kernel is not None and code_cache.code_folder(game).exists():
        for part in _parts(game, open_kernel(game).state_classes, SEARCHES):
            _load(part)


@cache
def load_kernel(game: str) -> LoadedKernel:
    """The game's kernel. Its compiled code is filled in by `load_parts`."""
    from plyworks_engine.search.hooks import LoadedKernel

    kernel = open_kernel(game)
    return LoadedKernel(kernel, {kind: {} for kind in kernel.state_classes})


def load_parts(game: str, states: Iterable[type], modes: Iterable[Purpose]) -> None:
    if missing := [part for part in _parts(game, states, modes) if not _load(part)]:
        try:
            _await_compilers(missing)
        finally:
            _watcher.get()("")
        for part in missing:
            _load(part)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Inside, the watcher hears of any compiling that this thread waits for."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def telling(say: Callable[[str], None]) -> Watcher:
    """A watcher that passes each distinct message on once."""
    return cache(lambda progress: say(progress) if progress else None)


@atexit.register
def end_compilers() -> None:
    """Compilers keep running when a watcher gives up, since the next search needs their code."""
    for process in _compilers:
        process.kill()
        process.wait()


def _parts(game: str, states: Iterable[type], modes: Iterable[Purpose]) -> list[Part]:
    from plyworks_engine.search.entry_points import PARTS_FOR, STEPS_OF

    wanted = {function for mode in modes for function in PARTS_FOR[mode]}
    places = [open_kernel(game).state_classes.index(kind) for kind in states]
    return [Part(game, it.__name__, place) for it in STEPS_OF if it in wanted for place in places]


def _load(part: Part) -> bool:
    """Whether it is loaded now."""
    from plyworks_engine.compiler.machine_code import load_from_bytes
    from plyworks_engine.search import entry_points

    steps = entry_points.STEPS_OF[getattr(entry_points, part.function)]
    with _loading:
        kernel, code = load_kernel(part.game)
        by_step = code[kernel.state_classes[part.state]]
        if steps[0] not in by_step and (stored := code_cache.read(part.path)):
            by_step.update(dict.fromkeys(steps, load_from_bytes(stored)))
        return steps[0] in by_step


def _await_compilers(parts: list[Part]) -> None:
    game, watcher, has_tried = parts[0].game, _watcher.get(), False
    while missing := [part for part in parts if not part.is_stored]:
        watcher(
            f"compiling the {game} engine, which only the first run has to do: "
            f"{len(parts) - len(missing)} of {len(parts)} parts done"
        )
        # The compilers inherit this lock, so that one set of them runs at a time.
        with code_cache.lock_if_free(code_cache.code_folder(game) / "compilers") as lock:
            if lock and has_tried:  # They failed. Compiling here raises their error.
                build.compile_unclaimed(missing)
            elif lock:
                has_tried = True
                _start_compilers(missing, lock)
        time.sleep(0.1)
        _compilers[:] = [process for process in _compilers if process.poll() is None]


def _start_compilers(parts: list[Part], lock: IO[str]) -> None:
    for _ in range(min(usable_cores(), len(parts), _MOST_COMPILERS)):
        process = subprocess.Popen(
            build.command(parts),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
        )
        _compilers.append(process)
