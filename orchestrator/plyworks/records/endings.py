"""A file's ending must not promise another format than it holds."""

from collections.abc import Sequence
from pathlib import PurePath

from plyworks_engine.errors import InputError

_PROMISING_NOTHING = ("txt", "out", "log", "tmp", "dat", "part")


def ending_of(path: str | None) -> str:
    """Empty if it names no format, as in `results` or `round.2`."""
    ending = PurePath(path or "").suffix.lower().lstrip(".")
    return ending if ending[:1].isalpha() and ending not in _PROMISING_NOTHING else ""


def require_ending(path: str | None, what: str, endings: Sequence[str], hint: str = "") -> None:
    if (ending := ending_of(path)) and ending not in endings:
        choices = " or ".join(f".{it}" for it in endings)
        raise InputError(
            f"{what} cannot be written as .{ending:.20}: end the file's name with {choices}{hint}"
        )
