"""What a book says of a position, wherever its entries are kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.api.game import Canonical, Game, Position
from plyworks_engine.errors import InputError
from plyworks_engine.values.scores import final_score
from plyworks_workers.books.entry import Entry, key_of
from plyworks_workers.books.schema import DamagedEntryError
from plyworks_workers.books.values import describe, viewing_seats

_UNKNOWN = dict.fromkeys(("best_move", "depth", "score", "proved", "plies", "budget"))


class Found(NamedTuple):
    entry: Entry
    canonical: Canonical
    best_move: str  # In the orientation of the position that was asked for.
    best_index: int


class Lookup(ABC):
    name: str  # For messages.
    fingerprint: str | None
    analyst: str | None = None  # The name of the outside engine that made its estimates.

    @abstractmethod
    def entry(self, key: int) -> Entry | None:
        """The entry of the canonical position with this key."""

    def entries_at(self, keys: Iterable[int]) -> dict[int, Entry]:
        """The entries of those keys that the book has."""
        return {key: entry for key in keys if (entry := self.entry(key))}

    def best_move(self, position: Position) -> str | None:
        """The book's move, or None if the position is not in the book."""
        found = self.find(position)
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
        found = self.find(position)
        return [] if found is None else describe_moves(found.entry, found.canonical)

    def probe(self, position: Position) -> dict[str, Any]:
        """An analysis result for the seat to move, with `in_book` and the entry's budget."""
        text = position.text
        document: dict[str, Any] = {
            "game": position.game.name,
            **position.game.describe(),
            "fingerprint": self.fingerprint,
            "position": text,
            "seat": position.seat,
            "outcome": None,
            "in_book": False,
            **_UNKNOWN,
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
        found = self.find(position, text)
        if found is None:
            return document
        entry = found.entry
        return document | {
            **({"bound": "upper"} if entry.is_bound(found.best_index) else {}),
            "in_book": True,
            "best_move": found.best_move,
            "pv": [found.best_move, *self._line_after(found, position)],
            "depth": entry.depth,
            **describe(entry.value(), entry.seat),
            "budget": entry.budget._asdict(),
            "nodes": entry.nodes,
            "moves": describe_moves(entry, found.canonical),
        }

    def find(self, position: Position, text: str | None = None) -> Found | None:
        """`text` is the position's, if that is at hand."""
        canonical = position.canonical()
        is_itself = canonical.position is position
        entry = self._entry_of(text if text and is_itself else canonical.position.text)
        if entry is None:
            return None
        moves = entry.moves
        self.require_legal(moves, canonical.position)
        best = entry.best_index()
        return Found(entry, canonical, canonical.from_canonical(moves[best]), best)

    def _entry_of(self, text: str) -> Entry | None:
        entry = self.entry(key_of(text))
        return entry if entry is not None and entry.position == text else None

    def _line_after(self, found: Found, position: Position) -> Iterable[str]:
        """The main line that follows the book's move in a position."""
        return self.main_line(position.after(found.best_move))

    def require_legal(self, moves: list[str], position: Position) -> None:
        legal = position.legal_moves()
        if moves != legal and not set(moves) <= set(legal):
            raise DamagedEntryError(
                f"{self.name} is damaged: it has an illegal move in {position.text!r}"
            )


class RootedLookup(Lookup):
    """A book that knows its game and its roots, and so can be read from there onward."""

    game: Game
    is_proof = False

    @abstractmethod
    def roots(self) -> list[Position]:
        """The positions that the book grew from, as they were given."""

    def default_start(self) -> Position:
        """Where moves are played from: the game's start, or in a game with none the first root."""
        try:
            return self.game.start()
        except InputError:
            return self.roots()[0]

    def require(self, game: Game) -> None:
        """Refuses a book whose values would be wrong in this game."""
        if game is not self.game and game.identity != self.game.identity:
            raise InputError(
                f"{self.name} is a book for {name_variant(self.game)}, and not for "
                f"{name_variant(game)}"
            )


def name_variant(game: Game) -> str:
    if game.variant.rules is not None:
        return f"{game.name} under the {game.variant.rules} rules"
    roster: Any = game.describe().get("roster")
    return f"{game.name} with the roster {roster['name']!r} ({roster['hash']})"


def describe_moves(entry: Entry, canonical: Canonical | None = None) -> list[dict[str, Any]]:
    """The entry's moves with their values, the book's own move first and then the best."""
    moves, seat, links = entry.moves, entry.seat, entry.links
    orient = canonical.from_canonical if canonical else str
    values = list(zip(*entry.values, strict=True))
    ranking = entry.ranking()
    described = [
        {"move": orient(moves[index]), **_described(values[index], seat), "in_book": index in links}
        for index in ranking
    ]
    if entry.survey:
        for index, valued in zip(ranking, described, strict=True):
            if entry.is_bound(index):
                valued["bound"] = "upper"
    return described


@lru_cache(maxsize=4_096)
def _described(values: tuple[int, ...], seat: int) -> dict[str, Any]:
    return describe(list(values), seat)
