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
  Since format 3 it may have a `survey`: the valued moves' indices, and all moves' drops in hex.

A large book of format 3 also has an index, which follows from `positions`:

- `choices` has what a player needs of each position. See `abridged.py`.
- `edges` has a row for each move, with the upper halves of the keys that it leads to and from.
- `plans` has what the planner keeps with each position that has links.
"""

import json
import sqlite3
import struct
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Mode
from plyworks_engine.values.scores import WIN
from plyworks_workers.books.entry import Budget, Entry, Survey
from plyworks_workers.books.values import describe

FORMAT = 3  # SQLite's user_version.
APPLICATION_ID = int.from_bytes(b"PlyB")
TABLES = {"book": 1, "roots": 1, "positions": 1, "weights": 2}  # With the first format of each.
INDEX_TABLES = ("choices", "edges", "plans")
LARGE = 5_000  # Positions. A smaller book is quick to read whole.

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

CHOICES = "CREATE TABLE choices (bucket INTEGER PRIMARY KEY, crc INTEGER, content BLOB);"
INDEX = f"""
{CHOICES}
CREATE TABLE edges (child INTEGER, parent INTEGER, PRIMARY KEY (child, parent)) WITHOUT ROWID;
CREATE TABLE plans (key INTEGER PRIMARY KEY, content BLOB NOT NULL);
"""
PUT_POSITION = f"REPLACE INTO positions VALUES ({', '.join('?' * 17)})"

BookType = Literal["drop-out", "proof"]


class Excerpt(NamedTuple):
    """What a file says of the book that it was cut from. It has only some of the positions."""

    positions: int
    proved: int
    # The moves to follow next: each a key, an index there, and the effort to spend after it.
    leaves: list[tuple[int, int, Mode]]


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
    # The rest is stored only where it applies. First, for a book with an index:
    digest: str | None = None  # Of its entries. It changes with each addition.
    proved: int | None = None  # How many positions are.
    pricing: str | None = None  # What its `plans` were made with.
    added_by: str | None = None  # The job that last added to it in place.
    # For a copy that travels with a job:
    source: str | None = None  # The checksum of the file that it was made from.
    excerpt: Excerpt | None = None
    is_abridged: bool | None = None  # It has `choices`, and no `positions`.

    def rows(self) -> list[tuple[str, str]]:
        fields = self._asdict().items()
        kept = (it for it in fields if it[1] is not None or it[0] not in self._field_defaults)
        return [(name, json.dumps(value)) for name, value in kept]


class DamagedEntryError(InputError):
    """A row of the file is not an entry."""


_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode
_WHOLE, _WHOLE_OR_NONE = {int}, {int, type(None)}


def write_tables(
    database: sqlite3.Connection,
    about: About,
    roots: Iterable[str],
    weights: bytes | None,
    positions: Iterable[Sequence[Any]],
) -> None:
    """Makes an empty database a book."""
    database.executescript(SCHEMA)
    database.executemany("INSERT INTO book VALUES (?, ?)", about.rows())
    database.executemany("INSERT INTO roots VALUES (?, ?)", enumerate(roots))
    if weights is not None:
        database.execute("INSERT INTO weights VALUES (?)", (weights,))
    database.executemany(PUT_POSITION, positions)
    database.commit()


def to_row(entry: Entry) -> tuple[Any, ...]:
    valuation: dict[str, Any] = {
        "searched": [row.tolist() for row in entry.searched],
        "backed_up": [row.tolist() for row in entry.values],
        "links": entry.links,
        "own": entry.own,
    }
    if entry.survey:
        valuation["survey"] = entry.survey.valued, entry.survey.drops.hex()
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
        _encode(valuation),
    )


def from_row(row: Sequence[Any]) -> Entry:
    """Raises ValueError for a row of the wrong shape. Whether it is true is for `verify` to say."""
    try:
        depth, horizon, partial, nodes, *budget, moves, children, stored = row[7:]
        valuation = _decode(stored)[0]
        entry = Entry(
            row[1],
            row[2],
            moves,
            keys_in(children),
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
        if "survey" in valuation:
            valued, drops = valuation["survey"]
            entry.survey = Survey(list(valued), bytes.fromhex(drops))
    except (TypeError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise ValueError(str(error)) from None
    if not is_well_formed(entry):
        raise ValueError("its parts do not fit together")
    return entry


def keys_in(children: bytes) -> "array[int]":
    return array("q", struct.unpack(f"<{len(children) // 8}q", children))


def is_well_formed(entry: Entry) -> bool:
    own, survey = entry.own, entry.survey
    indices = entry.links + survey.valued if survey else entry.links
    numbers = (entry.seat, entry.depth, entry.horizon, entry.nodes, *indices)
    if not (
        type(entry.position) is type(entry.move_text) is str
        and _WHOLE.issuperset(map(type, numbers))
        and _WHOLE_OR_NONE.issuperset(map(type, (*own, *entry.budget)))
    ):
        return False
    count, views = len(entry.moves), len(own)
    return (
        count > 0
        and views == len(entry.searched) == len(entry.values) > 0
        and max(map(abs, filter(None, own)), default=0) <= WIN
        and 1 <= entry.seat <= max(views, 2)
        and {count}.issuperset(map(len, (entry.children, *entry.searched, *entry.values)))
        and (not indices or 0 <= min(indices) <= max(indices) < count)
        and (not survey or (views == 1 and bool(survey.valued) and len(survey.drops) == count))
    )
