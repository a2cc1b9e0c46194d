"""Takes a job's openings from a book, before its other fields have been checked."""

from collections.abc import Iterable, Mapping
from typing import Any

from plyworks.books.exports import opening_suite
from plyworks.inputs.where import Where
from plyworks.kinds.tournament.specification import DEFAULT_PAIRS, MAX_CONTESTANTS, MAX_OPENINGS
from plyworks_engine.api.game import Position
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.lookup import RootedLookup

# Which openings are best depends on how many are wanted, and an extension must go on with the same.
_BOOK_OPENINGS = 1000


def openings_from(book: RootedLookup, fields: Mapping[str, Any]) -> list[str]:
    game, rules, roster = (fields.get(key) for key in ("game", "rules", "roster"))
    if not isinstance(game, str) or not all(isinstance(it, str | None) for it in (rules, roster)):
        return []  # The specification's own check says what is wrong.
    rules = rules or ("official" if fields.get("match") else None)
    book.require(Where(game, rules, roster).open_game())
    least = _BOOK_OPENINGS if fields.get("kind") in ("tournament", "tune") else 1
    count = min(max(_openings_needed(fields), least), MAX_OPENINGS)
    suite = opening_suite(_ForSeats(book, fields.get("seats")), count=count)
    return [opening.line for opening in suite]


class _ForSeats(RootedLookup):
    """Only a book's roots with the job's number of seats, or else with that of its first root."""

    def __init__(self, book: RootedLookup, seats: object) -> None:
        self.name, self.game, self.is_proof = book.name, book.game, book.is_proof
        self._book = book
        roots = book.roots()
        if all(it.seats != seats for it in roots):
            seats = roots and roots[0].seats
        self._roots = [it for it in roots if it.seats == seats]

    def roots(self) -> list[Position]:
        return self._roots

    def entry(self, key: int) -> Entry | None:
        return self._book.entry(key)

    def entries_at(self, keys: Iterable[int]) -> dict[int, Entry]:
        return self._book.entries_at(keys)


def _openings_needed(fields: Mapping[str, Any]) -> int:
    form = str(fields.get("format")).strip().lower()
    usual = DEFAULT_PAIRS.get(form, DEFAULT_PAIRS["round-robin"])
    pairs = fields.get("pairs", fields.get("games", usual))
    rounds = fields.get("rounds", MAX_CONTESTANTS.bit_length() if form == "swiss" else 1)
    if form == "knockout" and isinstance(players := fields.get("players"), list):
        rounds = max(len(players) - 1, 1)
    return pairs * rounds if isinstance(pairs, int) and isinstance(rounds, int) else 1
