"""A book as a tree of variations, for a person to read."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from plyworks.books.scratch import DiskMap
from plyworks.books.summary import fingerprint_line
from plyworks.present.analysts import book_value
from plyworks.records.notation import Notation, numbered, separator
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_workers.books.entry import key_of
from plyworks_workers.books.lookup import RootedLookup, name_variant


class _Branch(NamedTuple):
    before: Position
    valued: dict[str, Any]  # Its first move, as a probe lists it.
    ply: int  # That move's number.
    indent: int


class _Written(NamedTuple):
    text: str  # The position as it was met, which may be a mirror image.
    variation: int
    ply: int


def tree_lines(
    book: RootedLookup,
    start: Position | None = None,
    plies: int | None = None,
    notation: Notation = "squares",
) -> Iterator[str]:
    """Writes the tree from `start`, or from each root. A transposition refers to its first line."""
    if plies is not None and plies < 1:
        raise InputError(f"plies must be 1 or more, not {plies}").at("plies")
    if start is not None and book.best_move(start) is None:
        raise InputError(f"{start.text!r} is not in {book.name}")
    return _Tree(book, plies, notation).lines([start] if start else book.roots())


class _Tree:
    def __init__(self, book: RootedLookup, plies: int | None, notation: Notation) -> None:
        self._book, self._plies, self._notation = book, plies, notation
        self._written: DiskMap[Sequence[Any]] = DiskMap()
        self._count = 0

    def lines(self, roots: list[Position]) -> Iterator[str]:
        book = self._book
        kind = "proof" if book.is_proof else "book"
        yield f"A {kind} for {name_variant(book.game)}."
        yield fingerprint_line(book.fingerprint)
        yield "Each variation has its number, its plies, and the value of its first move for the"
        yield "seat that plays it. The choices after it are indented below, the best first."
        for root in roots:
            yield from ("", f"From {root.text}")
            waiting = self._branches(root, 1, 0)[::-1]
            while waiting:
                line, below = self._variation(waiting.pop())
                waiting += below[::-1]
                yield line

    def _variation(self, first: _Branch) -> tuple[str, list[_Branch]]:
        """Writes one variation, which continues for as long as there is only one move to show."""
        self._count += 1
        words: list[str] = []
        below, ending = [first], ""
        while len(below) == 1:
            before, valued, ply, _ = below[0]
            words.append(numbered(before, valued["move"], self._notation, ply, is_first=not words))
            position, below = before.after(valued["move"]), []
            key = key_of(position.canonical().position.text)
            earlier = _Written(*found) if (found := self._written.get(key)) else None
            if outcome := position.outcome:
                winner = "a draw" if outcome.winner is None else f"seat {outcome.winner} has won"
                ending = f"; {winner} ({outcome.reason})"
            elif self._plies is not None and ply >= self._plies:
                ending = "; …" * (self._book.best_move(position) is not None)
            elif earlier and (self._plies is None or earlier.ply <= ply):
                image = "as" if earlier.text == position.text else "the mirror image of"
                ending = f"; {image} [{earlier.variation}] after ply {earlier.ply}"
            elif below := self._branches(position, ply + 1, first.indent + 1):
                self._written[key] = _Written(position.text, self._count, ply)
        moves = separator(self._notation, self._book.game).join(words)
        value = book_value(first.valued, self._book.analyst is not None)["text"]
        return f"{'  ' * first.indent}[{self._count}] {moves}  ({value}{ending})", below

    def _branches(self, position: Position, ply: int, indent: int) -> list[_Branch]:
        """A proof shows every move. Other books show the best, and those that stay in them."""
        moves = self._book.moves(position)
        is_proof = self._book.is_proof
        shown = [it for n, it in enumerate(moves) if is_proof or it["in_book"] or n == 0]
        return [_Branch(position, it, ply, indent) for it in shown]
