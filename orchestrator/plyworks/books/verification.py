"""Verifies a book against the game's plain rules, without searching or trusting the file."""

from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from plyworks.books.scratch import Scratch
from plyworks_engine.api.game import Position
from plyworks_engine.values.scores import WIN, one_ply_earlier
from plyworks_workers.books import schema, values
from plyworks_workers.books.entry import GAME_OVER, Entry, key_of
from plyworks_workers.books.file import Book
from plyworks_workers.books.schema import DamagedEntryError


class _Fault(Exception):
    """Something is wrong at a position, or after one of its moves in canonical notation."""

    def __init__(self, problem: str, move: str | None = None) -> None:
        self.problem = problem
        self.move = move


class _Steps:
    """How positions were reached, in that order. They are numbered from 1, and kept on disk."""

    def __init__(self, roots: list[Position]) -> None:
        self._roots = roots
        self._scratch = Scratch(
            "CREATE TABLE steps (position, root, before, move);"
            "CREATE TABLE seen (position TEXT PRIMARY KEY, winner) WITHOUT ROWID;"
        )
        for number, root in enumerate(roots):
            self.add(root.canonical().position.text, number, None, None)

    def __iter__(self) -> Iterator[tuple[int, str, int]]:
        """Each one's number, canonical position and root. More may be added meanwhile."""
        sql, number = "SELECT position, root FROM steps WHERE rowid = ?", 1
        while row := self._scratch.run(sql, number).fetchone():
            yield number, row[0], row[1]
            number += 1

    def add(self, position: str, root: int, before: int | None, move: str | None) -> int:
        """`move` is as the canonical position before it writes it."""
        sql = "INSERT INTO steps VALUES (?, ?, ?, ?)"
        return self._scratch.run(sql, position, root, before, move).lastrowid or 0

    def is_first(self, position: str, winner: int | None) -> bool:
        """No position may be claimed for two winners, since each is verified only once."""
        sql = "SELECT winner FROM seen WHERE position = ?"
        if (row := self._scratch.run(sql, position).fetchone()) is None:
            self._scratch.run("INSERT INTO seen VALUES (?, ?)", position, winner)
        elif row[0] != winner:
            raise _Fault("the proof says that two different seats win this position")
        return row is None

    def locate(self, fault: _Fault, step: int | None) -> dict[str, Any]:
        """Gives the line to a fault in the root's own orientation, so that the user can play it."""
        moves, number = [fault.move], 0
        while step is not None:
            sql = "SELECT root, before, move FROM steps WHERE rowid = ?"
            number, step, move = self._scratch.run(sql, step).fetchone()
            moves.append(move)
        line, position = [], self._roots[number]
        for move in filter(None, reversed(moves)):
            line.append(position.canonical().from_canonical(move))
            position = position.after(line[-1])
        return {"problem": fault.problem, "root": self._roots[number].text, "line": line}


# Checks a canonical position below a root, and gives the moves to follow with where they lead.
_Check = Callable[[Position, Position], Iterator[tuple[str, Position]]]


def verify(book: Book) -> dict[str, Any]:
    """Returns `ok` and `positions`.

    A bad book also gets a `problem`, and the shortest `line` that reaches it.
    """
    return _Verification(book).run()


class _Verification:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._roots = book.roots()
        self._winners: dict[str, int] = {}  # By root.

    def run(self) -> dict[str, Any]:
        book = self._book
        [(size,)] = book.query("SELECT count(*) FROM positions")
        is_proof = book.about.type == "proof"
        fault = self._walk(self._check_strategy, size) if is_proof else None
        fault = fault or self._walk(self._check_values, size) or self._check_file(size)
        winners = list(self._winners.values()) if is_proof and not fault else None
        return {
            "ok": fault is None,
            "positions": size,
            "type": book.about.type,
            "game": book.game.name,
            **book.game.describe(),
            "fingerprint": book.fingerprint,
            "roots": len(self._roots),
            "wins": winners and {str(it): winners.count(it) for it in sorted(set(winners))},
            **(fault or dict.fromkeys(("problem", "root", "line"))),
        }

    def _walk(self, check: _Check, size: int) -> dict[str, Any] | None:
        """Checks the positions breadth first.

        If positions can repeat, no value may depend on a cycle.
        """
        game, steps, seen = self._book.game, _Steps(self._roots), 0
        onward: dict[str, dict[str, int]] = {}  # The steps from each position, by where they lead.
        for step, text, number in steps:
            root = self._roots[number]
            try:
                if steps.is_first(text, self._winner(root)):
                    seen += 1
                    for move, child in check(game.parse_position(text), root):
                        added = steps.add(child.text, number, step, move)
                        if game.repeats:
                            onward.setdefault(text, {})[child.text] = added
            except _Fault as fault:
                return steps.locate(fault, step)
        try:
            TopologicalSorter(onward).prepare()
        except CycleError as error:
            later, earlier, *_ = error.args[1]
            return steps.locate(_Fault("the line goes round in a circle"), onward[earlier][later])
        if seen != size:
            return _whole_file(f"no root leads to {size - seen:,} of its positions")
        return None

    def _winner(self, root: Position) -> int | None:
        """The seat for which a proof claims this root."""
        if self._book.is_proof and root.text not in self._winners:
            claimed = values.winner(self._entry(root.canonical().position).value())
            if claimed is None:
                raise _Fault("the proof does not say that any seat wins")
            self._winners[root.text] = claimed
        return self._winners[root.text] if self._book.is_proof else None

    def _check_strategy(self, position: Position, root: Position) -> Iterator[tuple[str, Position]]:
        winner, entry = self._winners[root.text], self._entry(position)
        moves = [entry.moves[entry.best_index()]] if position.seat == winner else None
        for move in moves or position.legal_moves():
            child = position.after(move)
            if child.is_out(winner):
                raise _Fault(f"seat {winner} has lost", move)
            if child.outcome is None:
                yield move, child.canonical().position
            elif child.outcome.winner != winner:
                raise _Fault(f"the game is drawn ({child.outcome.reason})", move)

    def _check_values(self, position: Position, _: Position) -> Iterator[tuple[str, Position]]:
        entry, seats = self._entry(position), values.viewing_seats(position)
        is_whole = sorted(entry.moves) == sorted(position.legal_moves())
        if not (is_whole or (entry.partial and values.winner(entry.value()) == entry.seat)):
            raise _Fault("the entry does not list each legal move once")
        links = set(entry.links)
        for index, move in enumerate(entry.moves):
            child = position.after(move).canonical().position
            if entry.children[index] != (GAME_OVER if child.outcome else key_of(child.text)):
                raise _Fault("the entry is wrong about where this move leads", move)
            is_stored = child.outcome is None and self._book.row(entry.children[index]) is not None
            if position.game.repeats and index not in links:
                is_stored = False  # A move that would close a cycle is not linked.
            if is_stored != (index in links):
                raise _Fault("its entry is not linked" if is_stored else self._missing(), move)
            following = self._entry(child, move) if is_stored else None
            below = following.value() if following else None
            is_weaker = following is not None and entry.outweighs(following)
            for view, seat in enumerate(seats):
                due = values.by_the_rules(child, seat)
                if due is None and below is not None:
                    due = one_ply_earlier(below[view])
                searched, backed_up = entry.searched[view][index], entry.values[view][index]
                _check_move(searched, backed_up, due, is_weaker, move)
            if is_stored:
                yield move, child
        for view, own in enumerate(entry.own):
            if (own == -WIN) != position.is_out(view + 1) or (
                own not in (None, -WIN) and values.contradict(own, entry.best_of_moves(view))
            ):
                raise _Fault("the position's value contradicts the values of its moves")
        stored = self._book.row(entry.key)
        if stored is None or stored[:7] != schema.to_row(entry)[:7]:
            raise _Fault("the best move or the value is not the one that its moves' values give")

    def _entry(self, position: Position, move: str | None = None) -> Entry:
        try:
            entry = self._book.entry(key_of(position.text))
        except DamagedEntryError:
            raise _Fault("the position's entry is unreadable", move) from None
        if entry is None:
            raise _Fault(self._missing(), move)
        views = len(values.viewing_seats(position))
        if (entry.position, entry.seat, len(entry.own)) != (position.text, position.seat, views):
            raise _Fault("the entry is that of another position", move)
        if not set(entry.moves) <= set(position.legal_moves()):
            raise _Fault("the position's entry has an illegal move", move)
        return entry

    def _missing(self) -> str:
        hint = " (the proof is unfinished: `plyworks book extend` completes it)"
        return "the position has no entry" + ("" if self._book.about.complete else hint)

    def _check_file(self, size: int) -> dict[str, Any] | None:
        if size != self._book.about.positions:
            return _whole_file(f"it has {size:,} positions, and not {self._book.about.positions:,}")
        (verdict,) = next(self._book.query("PRAGMA quick_check(1)"))
        return None if verdict == "ok" else _whole_file(f"SQLite finds it damaged: {verdict}")


def _check_move(searched: int, stored: int, due: int | None, is_weaker: bool, move: str) -> None:
    """Checks a move's values. `due` is its value by the rules or by the next entry, if known."""
    if due is not None and values.contradict(searched, due):
        raise _Fault("the move's proved value contradicts that of the position after it", move)
    # A book of format 1 may hold the estimate of a weaker search.
    allowed = [
        searched if due is None else values.backed_up(searched, due, it)
        for it in (is_weaker, False)
    ]
    if stored not in allowed:
        raise _Fault("the move's value is not the one backed up from what follows it", move)


def _whole_file(problem: str) -> dict[str, Any]:
    return {"problem": problem, "root": None, "line": None}
