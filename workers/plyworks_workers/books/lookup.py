"""What a book says of a position, wherever its entries are kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.api.game import Canonical, Position
from plyworks_engine.values.scores import final_score
from plyworks_workers.books.entry import Entry, key_of
from plyworks_workers.books.schema import DamagedEntryError
from plyworks_workers.books.values import describe, viewing_seats


class _Found(NamedTuple):
    entry: Entry
    canonical: Canonical
    best_move: str  # In the orientation of the position that was asked for.


class Lookup(ABC):
    name: str  # For messages.
    fingerprint: str | None
    analyst: str | None = None  # The name of the outside engine that made its estimates.

    @abstractmethod
    def entry(self, key: int) -> Entry | None:
        """The entry of the canonical position with this key."""

    def best_move(self, position: Position) -> str | None:
        """The book's move, or None if the position is not in the book."""
        found = self._find(position)
        return None if found is None else found.best_move

    def main_line(self, position: Position) -> Iterator[str]:
        """The book's moves for every seat, until the game or the book ends, or it comes round."""
        seen = set()
        while position.text not in seen and (move := self.best_move(position)) is not None:
            seen.add(position.text)
            yield move
            position = position.after(move)

    def moves(self, position: Position) -> list[dict[str, Any]]:
        """As a probe lists them. Empty if the position is not in the book."""
        found = self._find(position)
        return [] if found is None else describe_moves(found.entry, found.canonical)

    def probe(self, position: Position) -> dict[str, Any]:
        """An analysis result for the seat to move, with `in_book` and the entry's budget."""
        document: dict[str, Any] = {
            "game": position.game.name,
            **position.game.describe(),
            "fingerprint": self.fingerprint,
            "position": position.text,
            "seat": position.seat,
            "outcome": None,
            "in_book": False,
            **dict.fromkeys(("best_move", "depth", "score", "proved", "plies", "budget")),
            "nodes": 0,
            "pv": [],
            "moves": [],
            **({"analyst": {"name": self.analyst}} if self.analyst else {}),
        }
        if outcome := position.outcome:
            ending = [final_score(position, seat) or 0 for seat in viewing_seats(position)]
            outcome_keys = {"winner": outcome.winner, "reason": outcome.reason}
            value = describe(ending, position.seat) | {"plies": 0}
            return (
                document
                | ({"score": 0} if is_broken_off(position) else value)
                | {"outcome": outcome_keys}
            )
        found = self._find(position)
        if found is None:
            return document
        entry = found.entry
        return document | {
            "in_book": True,
            "best_move": found.best_move,
            "pv": [found.best_move, *self.main_line(position.after(found.best_move))],
            "depth": entry.depth,
            **describe(entry.value(), entry.seat),
            "budget": entry.budget._asdict(),
            "nodes": entry.nodes,
            "moves": describe_moves(entry, found.canonical),
        }

    def _find(self, position: Position) -> _Found | None:
        canonical = position.canonical()
        text = canonical.position.text
        entry = self.entry(key_of(text))
        if entry is None or entry.position != text:
            return None
        moves = entry.moves
        if not set(moves) <= set(canonical.position.legal_moves()):
            raise DamagedEntryError(f"{self.name} is damaged: it has an illegal move in {text!r}")
        return _Found(entry, canonical, canonical.from_canonical(moves[entry.best_index()]))


def describe_moves(entry: Entry, canonical: Canonical | None = None) -> list[dict[str, Any]]:
    """The entry's moves with their values, the book's own move first and then the best."""
    moves = entry.moves if canonical is None else list(map(canonical.from_canonical, entry.moves))
    values, best, links = entry.movers_values(), entry.best_index(), set(entry.links)
    return [
        {
            "move": moves[index],
            **describe([row[index] for row in entry.values], entry.seat),
            "in_book": index in links,
        }
        for index in sorted(range(len(moves)), key=lambda index: (index != best, -values[index]))
    ]
