"""Hashes the files that a bot's command runs, to detect that the bot has changed."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from plyworks_engine.system.source_files import (
    CODE,
    MODELS,
    by_name,
    code_in,
    content_hash,
    with_imports,
)
from plyworks_workers.players.settings import Player

_INTERPRETER = re.compile(r"(python|pypy|node|ruby|perl|lua|php|java|bash|sh)[0-9.]*")
_MODULE_PATHS = ("PYTHONPATH", "NODE_PATH", "CLASSPATH")


class Program:
    """A bot's scripts or executable, the modules that they import, and the models that they name.

    Other files do not count, since the bot itself may write them. Installed libraries do not
    either.
    """

    def __init__(self, player: Player) -> None:
        self._program, *self._arguments = player["command"]
        self._folder = Path(player.get("cwd", "")).absolute()
        self._variables = player.get("env", {})
        self._options = player.get("options", {})
        self._python = player.get("python", "")

    def version(self) -> str | None:
        """The files' hash.

        It is None if one is missing, and empty for an interpreter with no file.
        """
        try:
            entries = self._entry_points()
            words = [it.rpartition("=")[2] for it in (*self._arguments, *self._options.values())]
            models = self._existing([it for it in words if it.endswith(MODELS)])
            files = with_imports([*entries, *models], self._modules(entries))
            return f"sha256:{content_hash(files)[:16]}" if files else ""
        except (OSError, ValueError):
            return None

    def _entry_points(self) -> list[Path]:
        if self._python:
            # Its command's words are no files, even if a file happens to have such a name.
            package = re.split("[.:]", self._python)[0]
            return code_in(by_name(self._modules([])).get(package, ()))
        scripts = [it for it in self._arguments if it.endswith(CODE) and not it.startswith("-")]
        if not _INTERPRETER.fullmatch(Path(self._program).name):
            return [self._executable(), *self._existing(scripts)]
        if scripts and "-c" not in self._arguments:
            return [self._folder / it for it in scripts]
        # As in `python bot`, `python -m bot`, `java Bot` or `sh -c "exec ./bot"`.
        words = " ".join(self._arguments).split()
        files = self._existing([it for it in words if it.endswith(CODE) or self._is_program(it)])
        files = self._existing(self._arguments[:1]) or files
        modules = by_name(self._modules([]))
        return files or code_in(it for word in words for it in modules.get(word.split(".")[0], ()))

    def _executable(self) -> Path:
        path = os.pathsep.join([*os.get_exec_path(os.environ | self._variables), str(self._folder)])
        found = None if "/" in self._program else shutil.which(self._program, path=path)
        return self._folder / (found or self._program)

    def _is_program(self, name: str) -> bool:
        return os.access(self._folder / name, os.X_OK)

    def _existing(self, names: list[str]) -> list[Path]:
        return list(filter(os.path.isfile, (self._folder / it for it in names)))

    def _modules(self, scripts: list[Path]) -> Iterator[Path]:
        paths = os.pathsep.join(self._variables.get(it, "") for it in _MODULE_PATHS)
        folders = {self._folder / it for it in paths.split(os.pathsep)}
        for folder in folders | {it.resolve().parent for it in scripts}:
            with suppress(OSError):
                yield from folder.iterdir()
