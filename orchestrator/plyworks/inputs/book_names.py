"""The names by which a book in the cluster is known: a standing book's own, or its job's ID."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from plyworks_engine.errors import InputError

# No dot and no slash, so that a mistyped path is seldom taken for a name.
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}", re.IGNORECASE | re.ASCII)
_JOB = re.compile(r"[0-9a-f]{12}|last")
_OPENINGS = ("start", "random-setups", "random_setups")


def is_book_name(text: object) -> bool:
    """Whether this could name a book in the cluster."""
    return isinstance(text, str) and bool(_NAME.fullmatch(text)) and text.lower() not in _OPENINGS


def names_a_job(name: str) -> bool:
    return bool(_JOB.fullmatch(name))


def read_book_name(text: object) -> str:
    """A name or a job's ID, in lower case."""
    name = text.strip().lower() if isinstance(text, str) else ""
    if name in _OPENINGS:
        raise InputError(f"{name!r} cannot be a book's name, since it is a word for `openings`")
    if not is_book_name(name):
        raise InputError(
            f"{text!r:.70} cannot be a book's name: use up to 60 letters, digits, - and _, and "
            "begin with a letter or a digit"
        )
    return name


class BookUse(NamedTuple):
    """A place where a job names a book in the cluster."""

    name: str
    key: tuple[str | int, ...]
    subject: str  # For messages.

    @property
    def is_for_openings(self) -> bool:
        return self.key == ("openings",)


def books_named_in(fields: Mapping[str, Any]) -> list[BookUse]:
    """Takes a job's fields before they have been checked."""
    uses = []
    if is_book_name(openings := fields.get("openings")):
        uses.append(BookUse(str(openings), ("openings",), "openings"))
    for key in ("players", "add"):
        players = fields.get(key)
        for index, player in enumerate(players if isinstance(players, list) else ()):
            if isinstance(player, Mapping) and is_book_name(player.get("book")):
                subject = f"the book of player {player.get('name')!r:.70}"
                uses.append(BookUse(player["book"], (key, index, "book"), subject))
    return uses
