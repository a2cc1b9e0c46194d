"""From the arguments of Python and the command line, which name files, to an analysis job."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from plyworks.gateway.job import Job
from plyworks.inputs.text_files import FilePath, read_text
from plyworks.inputs.where import read_roster
from plyworks_engine.errors import InputError


def submit_analysis(
    submit: Callable[[Mapping[str, Any]], Job],
    game: str,
    *,
    moves: str | Sequence[str] | None = None,
    roster: FilePath | None = None,
    file: FilePath | None = None,
    positions: Iterable[str] | None = None,
    **others: Any,
) -> Job:
    if file is not None and positions is not None:
        raise InputError("give either a file or positions, not both")
    lines = positions if file is None else read_text(file)
    if lines is not None:
        lines = lines.split("\n") if isinstance(lines, str) else list(lines)
    specification = {
        "kind": "analyse",
        "game": game,
        "moves": list(moves) if isinstance(moves, tuple) else moves,
        "roster": read_roster(roster),
        "positions": lines,
        **others,
    }
    try:
        return submit(specification)
    except InputError as error:
        if file is not None and str(error).startswith("line "):
            raise type(error)(f"{file}, {error}") from None
        raise
