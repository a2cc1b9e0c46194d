"""Removes compiled code that has long been unused. Several installations may share a cache."""

import os
import re
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from plyworks_engine.code_cache import cache_folder, code_folder
from plyworks_engine.games import game_class

UNUSED_DAYS = 30

_FOLDER = re.compile(r".+-[0-9a-f]{20}")
_OUR_FILES = (".bin", ".lock", ".partial")


def prune(games_in_use: Iterable[str]) -> None:
    """Call it daily, since it also marks these games' folders as used."""
    own = {code_folder(game) for game in games_in_use if game_class(game).kernel is not None}
    for folder in cache_folder().glob("*-*"):
        with suppress(OSError):  # Another process may be doing the same, or it is read-only.
            if folder in own:
                os.utime(folder)
            elif _FOLDER.fullmatch(folder.name) and _is_abandoned(folder):
                shutil.rmtree(folder)


def _is_abandoned(folder: Path) -> bool:
    files = list(folder.iterdir())
    # Release 0.1.0 marks nothing, but most file systems note when a file was last read.
    uses = [max(it.st_atime, it.st_mtime) for it in map(Path.stat, files)]
    is_old = max([folder.stat().st_mtime, *uses]) < time.time() - UNUSED_DAYS * 86_400
    return is_old and all(it.is_file() and it.suffix in _OUR_FILES for it in files)
