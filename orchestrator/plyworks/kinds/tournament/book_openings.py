"""Takes a job's openings from a book, before its other fields have been checked."""

from collections.abc import Mapping
from typing import Any

from plyworks.books.exports import opening_suite
from plyworks.inputs.where import Where
from plyworks.kinds.tournament.specification import DEFAULT_PAIRS, MAX_CONTESTANTS, MAX_OPENINGS
from plyworks_workers.books.lookup import RootedLookup

# Which openings are best depends on how many are wanted, and an extension must go on with the same.
_BOOK_OPENINGS = 1000


def openings_from(book: RootedLookup, fields: Mapping[str, Any]) -> list[str]:
    game, rules, roster = (fields.get(key) for key in ("game", "rules", "roster"))
    if not isinstance(game, str) or not all(isinstance(it, str | None) for it in (rules, roster)):
        return []  # The specification's own check says what is wrong.
    rules = rules or ("official" if fields.get("match") else None)
    book.require(Where(game, rules, roster).open_game())
    least = _BOOK_OPENINGS if fields["kind"] in ("tournament", "tune") else 1
    count = min(max(_openings_needed(fields), least), MAX_OPENINGS)
    return [opening.line for opening in opening_suite(book, count=count)]


def _openings_needed(fields: Mapping[str, Any]) -> int:
    form = str(fields.get("format")).strip().lower()
    usual = DEFAULT_PAIRS.get(form, DEFAULT_PAIRS["round-robin"])
    pairs = fields.get("pairs", fields.get("games", usual))
    rounds = fields.get("rounds", MAX_CONTESTANTS.bit_length() if form == "swiss" else 1)
    if form == "knockout" and isinstance(players := fields.get("players"), list):
        rounds = max(len(players) - 1, 1)
    return pairs * rounds if isinstance(pairs, int) and isinstance(rounds, int) else 1
