"""Looks up a user's position in a book.

The position may be part of a match, but a book's values are those of a single round.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from plyworks.inputs.matches import follow, read_position, with_match_rules
from plyworks.inputs.where import Where, outcome_document
from plyworks.records.notation import Notation, along, in_words
from plyworks_engine.api.capabilities import Narration, Rounds
from plyworks_engine.api.game import Position
from plyworks_engine.api.match_position import MatchPosition, match_keys, round_of
from plyworks_engine.errors import placed
from plyworks_engine.search.points import Points, points_after
from plyworks_engine.values.findings import Limits
from plyworks_workers.books.lookup import Lookup, RootedLookup

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

PointsSearch = Callable[[Position, int], Points | None]

_POINTS_LIMITS = Limits(nodes=2_000_000)  # For each move.
_OPPOSITE = {"win": "loss", "loss": "win"}


def place_in(book: RootedLookup, where: Where, length: str | None = None) -> Position:
    """The position to look up. Moves alone start from the game's start, or else the first root."""
    own = book.game.variant
    is_plain = where == Where(own.game, position=where.position) and length is None
    if is_plain and where.position is not None:
        with placed("position"):
            return read_position(book.game, where.position)
    where = where._replace(rules=where.rules or own.rules, roster=where.roster or own.roster)
    book.require(with_match_rules(where, length).open_game())
    if where.position is None and where.armies is None:
        where = where._replace(position=book.default_start().text)
    return follow(where, length).positions[-1]


def probe(
    book: Lookup,
    position: Position,
    notation: Notation = "squares",
    search: PointsSearch | None = None,
) -> dict[str, Any]:
    """Looks a position up.

    A book holds no match points, so `search` supplies them where the ways to win score differently.
    """
    played = round_of(position)
    found = book.probe(played)
    is_match = isinstance(position, MatchPosition)
    if is_match and position.outcome is None and played.outcome:
        found |= _fills(book, position)
    is_push = Narration.of(position).is_push
    for valued in found["moves"]:
        if is_push(valued["move"]):
            valued["push"] = True
        if is_match:
            valued |= _points(book, position, valued, search)
        if notation == "players":
            valued["words"] = in_words(position, valued["move"])
    if is_match:
        found |= {"position": position.text, "outcome": outcome_document(position)}
        found |= match_keys(position) | _best_for_points(book, position, found)
    if notation == "players":
        found["pv_words"] = [in_words(*step) for step in along(position, found["pv"])]
    return found


def local_search() -> PointsSearch:
    """A search for match points, which loads the engine only when a move first needs it."""

    @cache
    def engine() -> "Engine":
        from plyworks_engine.engine import Engine

        return Engine(32)

    def search(position: Position, seat: int) -> Points | None:
        found = engine().analyse(position, "points", _POINTS_LIMITS, seat=seat)
        return points_after(position, found.pv, seat) if found.finished else None

    return search


def _fills(book: Lookup, position: Position) -> dict[str, Any]:
    """Values the choices between two rounds.

    The loser starts the next round, so its values are negated.
    """
    moves = []
    for choice in position.legal_moves():
        after = book.probe(round_of(position.after(choice)))
        if after["in_book"]:
            value = {"score": -after["score"], "proved": _OPPOSITE.get(after["proved"])}
            plies = after["plies"] and after["plies"] + 1
            moves.append(({"move": choice, **value, "plies": plies, "in_book": True}, after))
    found: dict[str, Any] = {"seat": position.seat, "score": None, "proved": None, "plies": None}
    if not moves:
        return found
    moves.sort(key=lambda it: -it[0]["score"])
    (best, after), is_known = moves[0], len(moves) == len(position.legal_moves())
    found |= {name: after[name] for name in ("depth", "budget", "in_book")}
    found |= {"best_move": best["move"], "pv": [best["move"], *after["pv"]]}
    if is_known or best["proved"] == "win":
        found |= {name: best[name] for name in ("score", "proved", "plies")}
    return found | {"moves": [valued for valued, _ in moves]}


def _points(
    book: Lookup, position: Position, valued: dict[str, Any], search: PointsSearch | None
) -> dict[str, Any]:
    unknown: dict[str, Any] = {"points": None, "tower": None}
    if valued["proved"] not in _OPPOSITE:
        return unknown
    after, seat, wins = round_of(position.after(valued["move"])), position.seat, valued["proved"]
    worths = Rounds.of(after).winning_points(seat if wins == "win" else 3 - seat)
    if len(worths) > 1 and after.outcome is None:
        found = search(after, seat) if search else None
        return found._asdict() if found else unknown
    if found := points_after(after, list(book.main_line(after)), seat):
        return found._asdict()
    return unknown | {"points": worths[0] if wins == "win" else -worths[0]}


def _best_for_points(book: Lookup, position: Position, found: dict[str, Any]) -> dict[str, Any]:
    moves = found["moves"]
    if not found["proved"] or not moves:
        return {"points": None, "tower": None}
    alike = [it for it in moves if it["proved"] == found["proved"]]
    if any(it["points"] is None for it in alike):
        return {"points": None, "tower": None}
    best = max(alike, key=lambda it: it["points"])
    chosen = {"points": best["points"], "tower": best["tower"]}
    if best is not moves[0]:
        line = [best["move"], *book.main_line(round_of(position.after(best["move"])))]
        chosen |= {"best_move": best["move"], "pv": line}
        chosen |= {name: best[name] for name in ("score", "plies")}
        chosen |= {"moves": [best, *(it for it in moves if it is not best)]}
    # A proof lists one winning move, and another might win more.
    most = max(Rounds.of(round_of(position)).winning_points(position.seat))
    is_whole = len(moves) == len(position.legal_moves()) and all(it["proved"] for it in moves)
    return chosen if is_whole or best["points"] in (most, -1) else chosen | {"points": None}
