"""The tables of a book file, and how an entry becomes a row and back.

`book` holds an `About`, `roots` each root's position as it was given, and `weights` the file of
trained weights that the book was built with, if any. Format 1 had no weights or fingerprint.
`positions` has a row for each position, in the one orientation that stands for its mirror images:

- `key` is the 8-byte BLAKE2b hash of `position`, as a little-endian signed integer.
- `seat`, `best_move`, `score`, `proved` and `plies` are as a probe gives them.
- `depth`, `nodes` and `budget_*` are what its searches reached, used and were allowed.
- No move wins in fewer plies than `horizon`, unless its value says so.
- `partial` is 1 if `moves` lists only a winning move.
- `children` has, for each move, the 8-byte key that it leads to, or 0 if it ends the game.
- `valuation` is JSON: each move's `searched` and `backed_up` value, the indices of the moves with
  `links` to entries, and the position's `own` proved value. It has a row for seat 1, and with three
  seats one for each. 0 is a proved draw, and estimates from 0 upward are stored one higher.
"""

import json
import struct
from array import array
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from plyworks_engine.errors import InputError
from plyworks_engine.values.scores import WIN
from plyworks_workers.books.entry import Budget, Entry
from plyworks_workers.books.values import describe

FORMAT = 2  # SQLite's user_version.
APPLICATION_ID = int.from_bytes(b"PlyB")
TABLES = {"book": 1, "roots": 1, "positions": 1, "weights": 2}  # With the first format of each.

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE book (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE roots (number INTEGER PRIMARY KEY, position TEXT NOT NULL);
CREATE TABLE weights (content BLOB NOT NULL);
CREATE TABLE positions (
    key INTEGER PRIMARY KEY,
    position TEXT NOT NULL,
    seat INTEGER NOT NULL,
    best_move TEXT NOT NULL,
    score INTEGER NOT NULL,
    proved TEXT,
    plies INTEGER,
    depth INTEGER NOT NULL,
    horizon INTEGER NOT NULL,
    partial INTEGER NOT NULL,
    nodes INTEGER NOT NULL,
    budget_nodes INTEGER,
    budget_depth INTEGER,
    budget_proof_nodes INTEGER,
    moves TEXT NOT NULL,
    children BLOB NOT NULL,
    valuation TEXT NOT NULL
);
"""

BookType = Literal["drop-out", "proof"]


class About(NamedTuple):
    """The table `book`, whose values are JSON."""

    game: str
    rules: str | None
    roster: str | None  # TOML text.
    engine: str
    type: BookType
    complete: bool  # False for a proof that was fetched before its end.
    positions: int
    settings: dict[str, Any]  # Those of the latest build, with which `extend` goes on.
    fingerprint: str | None  # None if a release that kept none made the values.


class DamagedEntryError(InputError):
    """A row of the file is not an entry."""


def to_row(entry: Entry) -> tuple[Any, ...]:
    valuation = {
        "searched": [row.tolist() for row in entry.searched],
        "backed_up": [row.tolist() for row in entry.values],
        "links": entry.links,
        "own": entry.own,
    }
    return (
        entry.key,
        entry.position,
        entry.seat,
        entry.moves[entry.best_index()],
        *describe(entry.value(), entry.seat).values(),
        entry.depth,
        entry.horizon,
        int(entry.partial),
        entry.nodes,
        *entry.budget,
        entry.move_text,
        struct.pack(f"<{len(entry.children)}q", *entry.children),
        json.dumps(valuation, separators=(",", ":")),
    )


def from_row(row: Sequence[Any]) -> Entry:
    """Raises ValueError for a row of the wrong shape. Whether it is true is for `verify` to say."""
    try:
        position, seat = row[1:3]
        depth, horizon, partial, nodes, *budget, moves, children, stored = row[7:]
        valuation = json.loads(stored)
        entry = Entry(
            position,
            seat,
            moves,
            array("q", struct.unpack(f"<{len(children) // 8}q", children)),
            [array("h", values) for values in valuation["searched"]],
            [array("h", values) for values in valuation["backed_up"]],
            list(valuation["links"]),
            list(valuation["own"]),
            depth,
            horizon,
            bool(partial),
            Budget(*budget),
            nodes,
        )
    except (TypeError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise ValueError(str(error)) from None
    if not _is_well_formed(entry):
        raise ValueError("its parts do not fit together")
    return entry


def _is_well_formed(entry: Entry) -> bool:
    if not (isinstance(entry.position, str) and isinstance(entry.move_text, str)):
        return False
    optional = [it for it in (*entry.own, *entry.budget) if it is not None]
    numbers = (entry.seat, entry.depth, entry.horizon, entry.nodes, *entry.links, *optional)
    count, views = len(entry.moves), len(entry.own)
    return (
        all(type(number) is int for number in numbers)
        and all(abs(value or 0) <= WIN for value in entry.own)
        and count > 0
        and views == len(entry.searched) == len(entry.values) > 0
        and 1 <= entry.seat <= max(views, 2)
        and all(len(row) == count for row in (entry.children, *entry.searched, *entry.values))
        and all(0 <= index < count for index in entry.links)
    )
