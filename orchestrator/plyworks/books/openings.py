"""Picks a suite of openings, and reads the book from its roots no further than it must."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple, get_args

import msgpack

from plyworks.books.contents import position_key
from plyworks.books.scratch import Scratch
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_workers.books.entry import GAME_OVER, Entry, key_of
from plyworks_workers.books.lookup import RootedLookup
from plyworks_workers.books.values import describe, winner

Choice = Literal["auto", "balanced", "hardest"]

DEFAULT_COUNT = 100
_DEEPEST = 24  # The most plies of an opening, unless the user chooses a length.
_READ_AT_ONCE = 500

# The unfinished positions so many `plies` from a root. `line` has the moves that lead there, as
# their entries write them, and `value` is that of the last. A lower `rank` is better.
_TABLE = """
CREATE TABLE lines (
    plies, identity, key, root, line, value, is_decided, is_won, rank, nodes DEFAULT 0,
    UNIQUE (plies, identity)
)
"""
_ADD = "INSERT OR IGNORE INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)"
# Among three seats, one can be lost with no win proved.
_SUITED = {"auto": "1", "balanced": "NOT is_decided", "hardest": "is_won"}


class Opening(NamedTuple):
    start: str
    moves: tuple[str, ...]
    position: str  # After the moves.
    seat: int  # To move there. The values are from its side.
    score: int
    proved: str | None
    plies: int | None

    @property
    def line(self) -> str:
        return " ".join((self.start, *self.moves))


def best_openings(
    book: RootedLookup, count: int = DEFAULT_COUNT, plies: int | None = None, choice: str = "auto"
) -> Iterator[Opening]:
    """Up to `count`: the even positions, then the decided ones, the longest and dearest wins first.

    With "auto", decided positions are used only if there are too few others.
    """
    if choice not in get_args(Choice):
        raise InputError(f"unknown choice {choice!r:.60}: choose {', '.join(get_args(Choice))}")
    if count < 1 or (plies is not None and not 0 <= plies <= 1_000):
        raise InputError("the count must be at least 1, and the plies from 0 to 1,000")
    first, last = (0, _DEEPEST) if plies is None else (plies, plies)
    lines, chosen, best_merit = _Lines(book, _SUITED[choice]), None, (0, 0)
    for level in islice(lines.levels(), first, last + 1):
        suited, undecided = lines.count(level)
        # Twice as many open positions as are wanted leave some room to choose the even ones.
        open_ones = min(undecided, 2 * count)
        merit = (min(suited, count), open_ones)
        if merit > best_merit:
            chosen, best_merit = level, merit
        if open_ones == 2 * count or (suited >= count and not open_ones):
            break
    if chosen is None:
        kind = {"auto": "", "balanced": "undecided ", "hardest": "won "}[choice]
        where = "" if plies is None else f" {plies} plies from a root"
        raise InputError(f"{book.name} has no {kind}position{where} to make an opening of")
    return lines.best(chosen, best_merit[0], with_decided=best_merit[1] < count)


class _Lines:
    def __init__(self, book: RootedLookup, condition: str) -> None:
        self._book = book
        self._roots = book.roots()
        self._suited = f"FROM lines WHERE plies = ? AND {condition}"
        self._scratch = Scratch(_TABLE)
        self._is_chess = ChessFiles.of(book.game).has_chess_files()

    def levels(self) -> Iterator[int]:
        """Adds the positions of one distance after another, for as long as there are any."""
        keys = list(map(position_key, self._roots))
        for first in range(0, len(keys), _READ_AT_ONCE):
            entries = self._book.entries_at(some := keys[first : first + _READ_AT_ONCE])
            for root, key in enumerate(some, start=first):
                if entry := entries.get(key):
                    ranked = _ranked(tuple(entry.value()), entry.horizon, 0)
                    self._scratch.run(_ADD, 0, root, key, root, "", *ranked)
        plies = 0
        while self._scratch.run("SELECT 1 FROM lines WHERE plies = ?", plies).fetchone():
            yield plies
            for _, root, line, entry in self._with_entries("FROM lines WHERE plies = ?", plies):
                self._add_moves(plies + 1, root, line, entry)
            plies += 1

    def count(self, plies: int) -> tuple[int, int]:
        """How many positions at this distance are suited, and how many of those are undecided."""
        sql = f"SELECT count(*), total(NOT is_decided) {self._suited}"
        suited, undecided = self._scratch.run(sql, plies).fetchone()
        return suited, int(undecided)

    def best(self, plies: int, count: int, with_decided: bool) -> Iterator[Opening]:
        if with_decided:
            for number, _, _, entry in self._with_entries(f"{self._suited} AND is_decided", plies):
                self._scratch.run("UPDATE lines SET nodes = ? WHERE rowid = ?", entry.nodes, number)
        order = "ORDER BY is_decided, rank, nodes DESC, rowid LIMIT ?"
        chosen = self._scratch.run(f"SELECT root, line, value {self._suited} {order}", plies, count)
        for root, line, value in chosen:
            yield self._opening(self._roots[root], line.split(), msgpack.unpackb(value))

    def _with_entries(self, source: str, plies: int) -> Iterator[tuple[int, int, str, Entry]]:
        """Those of the lines that end in the book: each one's number, root, moves and entry."""
        rows = self._scratch.run(f"SELECT key, rowid, root, line {source} ORDER BY rowid", plies)
        while some := rows.fetchmany(_READ_AT_ONCE):
            entries = self._book.entries_at(row[0] for row in some)
            for key, number, root, line in some:
                if key in entries:
                    yield number, root, line, entries[key]

    def _add_moves(self, plies: int, root: int, line: str, entry: Entry) -> None:
        moves = zip(entry.moves, entry.children, zip(*entry.values, strict=True), strict=True)
        # Chess's keys also cover the FEN's counters.
        position = self._book.game.parse_position(entry.position) if self._is_chess else None
        for index, (move, key, value) in enumerate(moves):
            if key != GAME_OVER and not entry.is_bound(index):
                after = position and position.after(position.parse_move(move))
                identity = key_of(repr(after.repetition_key)) if after else key
                ranked = _ranked(value, entry.horizon, 1)
                self._scratch.run(_ADD, plies, identity, key, root, f"{line} {move}", *ranked)

    def _opening(self, root: Position, line: Sequence[str], value: list[int]) -> Opening:
        position, moves = root, []
        for move in line:
            canonical = position.canonical()
            self._book.require_legal([move], canonical.position)
            moves.append(canonical.from_canonical(move))
            position = position.after(moves[-1])
        score, proved, plies = describe(value, position.seat).values()
        if plies is not None and moves:  # The value is that of the move that led here.
            score, plies = score + (1 if score > 0 else -1), plies - 1
        return Opening(root.text, tuple(moves), position.text, position.seat, score, proved, plies)


@lru_cache(maxsize=4_096)
def _ranked(value: tuple[int, ...], horizon: int, plies_in: int) -> tuple[bytes, bool, bool, int]:
    """The columns from `value` to `rank`. A win of unknown length takes at least `horizon`."""
    seats = [describe(list(value), seat) for seat in range(1, max(len(value), 2) + 1)]
    is_decided = any(it["proved"] in ("win", "loss") for it in seats)
    if is_decided:
        rank = -(max(it["plies"] - plies_in if it["plies"] else 0 for it in seats) or horizon)
    else:
        rank = max(it["score"] for it in seats) - min(it["score"] for it in seats)
    return msgpack.packb(value), is_decided, winner(list(value)) is not None, rank
