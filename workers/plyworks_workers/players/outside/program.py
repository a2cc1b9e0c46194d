"""The files that a plain command runs, by which to tell that a bot has been changed."""

import hashlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

_INTERPRETER = re.compile(r"(python|pypy|node|ruby|perl|lua|php|java|bash|sh)[0-9.]*")
# Any other argument may name a file that the bot itself writes.
_CODE = re.compile(r"[^-].*\.(pyz?|[cm]?js|ts|jar|sh|rb|pl|lua|php|jl|dll|exe|wasm)")


class Program:
    """Its scripts if the command names any, and else its executable. Not what those load."""

    def __init__(self, command: Sequence[str], folder: str, variables: Mapping[str, str]) -> None:
        self._command = command
        self._folder = Path(folder)
        self._path = os.pathsep.join([*os.get_exec_path({**os.environ, **variables}), folder])

    def version(self) -> str | None:
        """None while a file is missing, and empty for an interpreter that is given no file."""
        try:
            stamped = tuple((file, _stamp(file)) for file in self._files())
            return _digest(stamped) if stamped else ""
        except (OSError, ValueError):
            return None

    def _files(self) -> list[Path]:
        program, *arguments = self._command
        scripts = [self._folder / it for it in arguments if _CODE.fullmatch(it)]
        if _INTERPRETER.fullmatch(Path(program).name):
            if not scripts and arguments and os.path.isfile(self._folder / arguments[0]):  # noqa: PTH113
                return [self._folder / arguments[0]]
            return scripts
        found = None if "/" in program else shutil.which(program, path=self._path)
        return [self._folder / (found or program), *filter(os.path.isfile, scripts)]


def _stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=256)
def _digest(stamped: tuple[tuple[Path, tuple[int, ...]], ...]) -> str:
    digest = hashlib.sha256()
    for file, _ in stamped:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:16]}"
