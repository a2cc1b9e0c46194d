"""`plyworks test`: a tournament's file with one player becomes an SPRT between two revisions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyworks.tournaments.specification import choose
from plyworks_engine.errors import InputError

_NAME_LENGTH = 50


def between_revisions(fields: dict[str, Any], folder: Path, new: str, old: str) -> dict[str, Any]:
    players = fields.get("players")
    if not (isinstance(players, list) and len(players) == 1 and isinstance(players[0], Mapping)):
        raise InputError(
            "a test takes exactly one [[players]], which says how to build and run either revision"
        ).at("players")
    try:
        choose(fields.get("format", "sprt"), ["sprt"])
    except ValueError:
        raise InputError("format: a test is an SPRT, so leave this out").at("format") from None
    entry = dict(players[0])
    if "rev" in entry:
        raise InputError("rev: a test is given its revisions: leave this out").at(
            "players", 0, "rev"
        )
    # From deep in a repository whose file is at its top, the bot is still all of it.
    top = folder.resolve()
    here = top if top in Path.cwd().parents and (top / ".git").exists() else Path.cwd()
    entry.setdefault("git", entry.pop("source", str(here)))
    names = [it.strip()[:_NAME_LENGTH] for it in (new, old)]
    if names[0] == names[1]:
        names = [f"{names[0]} (new)", f"{names[1]} (old)"]
    both = [entry | {"name": name, "rev": rev} for name, rev in zip(names, (new, old), strict=True)]
    return fields | {"format": "sprt", "players": both}
