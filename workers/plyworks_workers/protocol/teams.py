"""What planners tell a team's members. Free of Numba, so that they can use it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Mode


class Team(NamedTuple):
    name: str  # Its job's ID, a colon, and a number.
    size: int  # How many members it can expect.
    nodes: int = 0  # Searched before this member came.
    table_mb: int | None = None  # On each host.
    heir_to: str | None = None  # An earlier team, whose table it starts from.


class Question(NamedTuple):
    position: str
    seat: int
    mode: Mode
    depth: int | None = None
    nodes: int | None = None  # For the whole team, from now on.
    seconds: float | None = None
    lines: int = 1
    moves: Sequence[str] | None = None  # With `reach`: which of these first reaches that score?
    reach: int | None = None


def require_room(table_mb: int, memory_mb: int) -> None:
    if table_mb >= memory_mb:
        raise InputError(
            f"a table of {table_mb:,} MB does not fit in a worker's {memory_mb:,} MB of memory"
        ).at("table_mb")


def member_task(team: Team, question: Question, keeps_table: bool) -> dict[str, Any]:
    fields = {"team": team._asdict(), "question": question._asdict(), "keeps_table": keeps_table}
    return {"type": "member", **fields}
