"""Compiles parts of a game's searches into the code cache.

`loading` runs several copies of this module as programs, and each takes the parts that no other
has locked.
"""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plyworks_engine.compiler import code_cache
from plyworks_engine.games import broken, game_class, is_built_in

if TYPE_CHECKING:
    from plyworks_engine.search.hooks import Kernel


class Part(NamedTuple):
    """One entry point, compiled for one of a game's state classes."""

    game: str
    function: str  # In `search.entry_points`.
    state: int  # The place of its class among the kernel's.

    @property
    def path(self) -> Path:
        return code_cache.code_folder(self.game) / f"{self.function}-{self.state}.bin"

    @property
    def is_stored(self) -> bool:
        return code_cache.read(self.path) is not None


@cache
def open_kernel(game: str) -> Kernel:
    with _blaming(game):
        kernel: Kernel = import_module(str(game_class(game).kernel)).KERNEL
        # Numba names machine code after the class, so two games' `State`s would share theirs.
        for kind in () if is_built_in(game) else kernel.state_classes:
            kind.__name__ = f"{game.replace('-', '_')}_{kind.__qualname__}"
    return kernel


def compile_unclaimed(parts: Iterable[Part]) -> None:
    from plyworks_engine.compiler.machine_code import compile_to_bytes
    from plyworks_engine.search import entry_points

    for part in parts:
        with code_cache.lock_if_free(part.path) as lock:
            if lock and not part.is_stored:
                kind = open_kernel(part.game).state_classes[part.state]
                arguments = (kind(*[0] * len(kind._fields)), 0, 0, 0, 0, 0)
                with _blaming(part.game):
                    code = compile_to_bytes(getattr(entry_points, part.function), arguments)
                code_cache.write(part.path, code)


def command(parts: list[Part]) -> list[str]:
    names = [f"{part.function}:{part.state}" for part in parts]
    return [sys.executable, "-P", "-m", __name__, parts[0].game, *names]


@contextmanager
def _blaming(game: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise broken(game, f"its kernel raised {type(error).__name__}: {error}") from error


def _main(game: str, *names: str) -> None:
    gc.disable()  # Numba keeps nearly all that it makes, so collecting only costs time.
    pairs = (name.split(":") for name in names)
    compile_unclaimed(Part(game, function, int(state)) for function, state in pairs)
    os._exit(0)  # Tidying up would take another second.


if __name__ == "__main__":
    _main(*sys.argv[1:])
