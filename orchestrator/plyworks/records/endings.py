"""A file's ending must not promise another format than it holds."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from plyworks_engine.errors import InputError

_PROMISING_NOTHING = ("txt", "out", "log", "tmp", "dat", "part")
_NAME_OF_A_FORMAT = re.compile(r"[a-z][a-z0-9]{0,7}")

JSON_LINES = ("jsonl", "ndjson", "json")


def ending_of(path: str | None) -> str:
    """Empty if it names no format, as in `results`, `round.2` or mktemp's `tmp.Xa3kP0qLz9`."""
    ending = PurePath(path or "").suffix.lower().lstrip(".")
    is_format = _NAME_OF_A_FORMAT.fullmatch(ending) and ending not in _PROMISING_NOTHING
    return ending if is_format else ""


def require_ending(path: str | None, what: str, endings: Sequence[str], hint: str = "") -> None:
    if (ending := ending_of(path)) and ending not in endings:
        choices = " or ".join(f".{it}" for it in endings)
        raise InputError(
            f"{what} cannot be written as .{ending:.20}: end the file's name with {choices}{hint}"
        )
