"""What planners tell a team's members, and the tables that long searches save.

Planners import this module, so it must not load Numba.
"""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Mode
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.protocol.store import TaskStore

_MOST_SAVED_ENTRIES, _MOST_FOR_A_PROOF = 1 << 18, 1 << 20  # 4 MB and 16 MB.
_NODES_AN_ENTRY = 32

_log = logging.getLogger(__name__)


class Team(NamedTuple):
    name: str  # Its job's ID, a colon, and a number.
    size: int  # How many members it can expect.
    nodes: int = 0  # Searched before this member came.
    table_mb: int | None = None  # On each host.
    heir_to: str | None = None  # An earlier team, whose table it starts from.
    has_planner: bool = False  # Whether its proofs are divided between hosts by a proof tree.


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
    known: Sequence[Any] | None = None  # The `Finding` so far.
    history: Sequence[Any] | None = None  # A `History`.


def require_room(table_mb: int, memory_mb: int) -> None:
    if table_mb >= memory_mb:
        raise InputError(
            f"a table of {table_mb:,} MB does not fit in a worker's {memory_mb:,} MB of memory"
        ).at("table_mb")


def member_task(team: Team, question: Question, keeps_table: bool) -> dict[str, Any]:
    fields = {"team": team._asdict(), "question": question._asdict(), "keeps_table": keeps_table}
    return {"type": "member", **fields}


def orders_channel(team: str, host: int) -> str:
    return f"{team}:{host}"


def entries_to_save(nodes: int, is_long_proof: bool = False, loaded: int = 0) -> int:
    """How many of a transposition table's entries are worth saving after so many nodes.

    A short turn passes on those that it `loaded`. That takes room to spare, because entries of one
    worth are saved all together or not at all.
    """
    most = _MOST_FOR_A_PROOF if is_long_proof else _MOST_SAVED_ENTRIES
    return min(max(nodes // _NODES_AN_ENTRY + 2 * loaded, 1 << 12), most)


def save_table(store: TaskStore, team: str, entries: bytes, is_minor: bool = False) -> bool:
    """False if there is no room. A saved table only saves time, so a failure is only logged."""
    record = records.pack({"engine": COMPATIBILITY, "entries": entries})
    try:
        return store.save_table(team, record, is_minor)
    except store.error as error:
        _log.warning("cannot save a search's table: %s", error)
        return True


def load_table(store: TaskStore, team: str) -> bytes:
    """The saved entries. There are none if another version of the engine wrote them."""
    job_id, number = team.split(":")
    [record] = store.read(job_id, "tables", [number])
    saved: dict[str, Any] = records.unpack(record) if record else {"engine": None}
    return bytes(saved["entries"]) if saved["engine"] == COMPATIBILITY else b""
