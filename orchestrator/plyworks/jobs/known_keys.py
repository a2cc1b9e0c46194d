"""Refuses an unknown key, and names the one that was probably meant."""

from collections.abc import Iterable
from difflib import get_close_matches

from plyworks_engine.errors import InputError

# What other tools call our keys. The closest spelling would be another key, or none.
_OTHER_NAMES = {
    "pairs": ("games", "max_games", "max_pairs", "cap"),
    "clock": ("tc", "time_control", "base", "increment", "inc"),
    "time": ("st", "seconds"),
    "openings": ("book",),
    "command": ("cmd", "args", "path", "program"),
    "cwd": ("dir", "directory", "folder"),
    "address": ("host", "port"),
    "table_mb": ("hash",),
    "elo0": ("bounds",),
}
FILLED_IN_BY_US = ("book_data", "source_data", "commit", "origin", "source_notes", "subscribed")


def require_known_keys(given: Iterable[object], known: Iterable[str]) -> None:
    """Before any other check, since a misspelt key would otherwise be reported as missing."""
    known = list(known)
    for key in given:
        if key not in known:
            offered = [it for it in known if it not in FILLED_IN_BY_US]
            meant = meant_key(key, offered)
            hint = f"did you mean {meant!r}?" if meant else f"the keys are {', '.join(offered)}"
            raise InputError(f"unknown key {key!r:.60}: {hint}").at(str(key)[:60])


def meant_key(key: object, known: list[str]) -> str | None:
    word = str(key)[:60].lower().replace("-", "_")
    renamed = [it for it in known if word in _OTHER_NAMES.get(it, ())]
    return next(iter(renamed or get_close_matches(word, known, n=1)), None)
