"""Self-play as its owner asks for it, with paths."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from plyworks.tournaments.paths import load_files, name_openings
from plyworks_engine.errors import InputError

_Submitted = TypeVar("_Submitted")


def submit_selfplay(
    submit: Callable[[dict[str, Any]], _Submitted], game: str, **arguments: Any
) -> _Submitted:
    """`roster` and `openings` may be paths."""
    fields = {"game": game} | {key: it for key, it in arguments.items() if it is not None}
    openings = load_files(fields, Path(), fields.get("games"))
    try:
        return submit(fields | {"kind": "selfplay"})
    except InputError as error:
        raise name_openings(error, openings) from None
