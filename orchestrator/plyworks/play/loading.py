"""Making each game's engine ready in the background, when it is first wanted."""

import subprocess
import sys
import threading
import time
from importlib import import_module

from plyworks.cluster.parts import python_command
from plyworks_engine.compilation import compile_kernels, is_compiled
from plyworks_engine.errors import PlyworksError

COMPILING = "The engine is being compiled, which only its first run has to do."
_STARTING = "The engine is starting."
_RETRY_SECONDS = 30


class Loader:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notes: dict[str, str | None] = {}
        self._failures: dict[str, float] = {}
        self._compilers: list[subprocess.Popen[str]] = []
        self._is_closed = False

    def obstacle(self, game: str) -> str | None:
        """Why the game's engine cannot search yet, or None when it can. It never waits."""
        with self._lock:
            may_retry = time.monotonic() - self._failures.get(game, float("inf")) > _RETRY_SECONDS
            if game not in self._notes or may_retry:
                self._failures.pop(game, None)
                self._notes[game] = _STARTING
                threading.Thread(target=self._load, args=(game,), daemon=True).start()
            return self._notes[game]

    def has_failed(self, game: str) -> bool:
        return game in self._failures

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for compiler in self._compilers:
                compiler.kill()

    def _load(self, game: str) -> None:
        try:
            if not is_compiled(game):
                self._notes[game] = COMPILING
                self._compile_elsewhere(game)
            compile_kernels(game)
            import_module("plyworks_engine.engine")
            self._notes[game] = None
        except Exception as error:
            self._notes[game] = f"The engine cannot start: {error}"
            self._failures[game] = time.monotonic()

    def _compile_elsewhere(self, game: str) -> None:
        """In this process, the compiler would slow every request and could not be stopped."""
        with self._lock:
            if self._is_closed:
                raise PlyworksError("it was stopped")
            compiler = subprocess.Popen(
                python_command(__name__, game),
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
            self._compilers.append(compiler)
        _, complaint = compiler.communicate()
        if compiler.returncode:
            raise PlyworksError((complaint.splitlines() or ["its compiler was stopped"])[-1])


if __name__ == "__main__":
    try:
        compile_kernels(sys.argv[1])
    except PlyworksError as failure:
        sys.exit(str(failure))
