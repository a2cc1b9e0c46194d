"""Summarises a book: who wins from its roots, and its main lines."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from math import sqrt
from typing import Any, NamedTuple

from plyworks.books.contents import position_key
from plyworks_engine.api.game import Position
from plyworks_workers.books import values
from plyworks_workers.books.file import Book
from plyworks_workers.books.lookup import Lookup

LISTED_ROOTS = 20
_RANKED_ROOTS = 5
MAIN_LINES = 5
_Z_95 = 1.959964


class Root(NamedTuple):
    position: str
    seat: int
    values: list[int] | None  # None until it has been searched.
    nodes: int

    def document(self) -> dict[str, Any]:
        known = dict.fromkeys(("score", "proved", "plies", "winner"))
        if self.values is not None:
            known = values.describe(self.values, self.seat) | {"winner": values.winner(self.values)}
        return {"position": self.position, "seat": self.seat, **known, "nodes": self.nodes}


def summarise_roots(roots: Sequence[Root]) -> dict[str, Any]:
    documents = [root.document() for root in roots]
    wins = Counter(it["winner"] for it in documents if it["winner"])
    draws = sum(it["proved"] == "draw" for it in documents)
    decided = wins.total() + draws
    first_movers = sum(it["winner"] == it["seat"] for it in documents)
    waiting = sum(root.values is None for root in roots)
    solved = [it for it in documents if it["plies"]]
    return {
        "count": len(roots),
        "wins": {str(seat): wins[seat] for seat in sorted(wins)},
        "draws": draws,
        "undecided": len(roots) - decided - waiting,
        "waiting": waiting,
        "first_mover": _share(first_movers, decided) if decided else None,
        "longest": nlargest(_RANKED_ROOTS, solved, key=lambda it: it["plies"]),
        "hardest": nlargest(_RANKED_ROOTS, documents, key=lambda it: it["nodes"]),
        "first": documents[:LISTED_ROOTS],
    }


def main_lines(book: Lookup, roots: Sequence[Position]) -> list[dict[str, Any]]:
    """A single root's best moves, or else the best move of each of the first roots."""
    lines = []
    for root in roots[:MAIN_LINES]:
        distinct: dict[int, dict[str, Any]] = {}  # A mirror image is not another line.
        for valued in book.probe(root)["moves"]:
            if len(distinct) < (MAIN_LINES if len(roots) == 1 else 1):
                distinct.setdefault(position_key(root.after(valued["move"])), valued)
        for valued in distinct.values():
            moves = [valued["move"], *book.main_line(root.after(valued["move"]))]
            value = {name: it for name, it in valued.items() if name not in ("move", "in_book")}
            lines.append({"position": root.text, "moves": moves, **value})
    return lines


def summarise_file(book: Book) -> dict[str, Any]:
    """Summarises a file with the keys of a book job's result, and a few more.

    An outdated book's values are left out.
    """
    outdated = book.why_outdated()
    positions, roots = [] if outdated else book.roots(), []
    for position in positions:
        entry = book.entry(position_key(position))
        value, nodes = (entry.value(), entry.nodes) if entry else (None, 0)
        roots.append(Root(position.text, position.seat, value, nodes))
    size, proved = book.about.positions, book.about.proved
    if proved is None:
        [(size, proved)] = book.query("SELECT count(*), count(proved) FROM positions")
    return {
        "game": book.game.name,
        **book.game.describe(),
        "type": book.about.type,
        "format": book.format,
        "fingerprint": book.fingerprint,
        "trained_weights": book.weights() is not None,
        "outdated": outdated,
        "engine": book.about.engine,
        **({"analyst": {"name": book.analyst}} if book.analyst else {}),
        "positions": size,
        "proved_positions": 0 if outdated else proved,
        "complete": book.about.complete,
        **describe_settings(book.about.settings),
        "roots": summarise_roots(roots),
        "main_lines": main_lines(book, positions),
    }


def fingerprint_line(fingerprint: str | None) -> str:
    return f"Fingerprint: {fingerprint or 'none, since an earlier release made these values'}"


def describe_settings(settings: dict[str, Any]) -> dict[str, Any]:
    budget = {name: settings.get(name) for name in ("nodes", "depth", "proof_nodes")}
    if settings.get("position_nodes"):
        budget["position_nodes"] = settings["position_nodes"]
    return {"budget": budget, "width": settings.get("width")}


def _share(wins: int, total: int) -> dict[str, Any]:
    """The share of wins with Wilson's 95% interval, which stays sensible near 0 and 1."""
    share, spread = wins / total, _Z_95**2 / total
    middle = (share + spread / 2) / (1 + spread)
    reach = sqrt(share * (1 - share) * spread + spread**2 / 4) / (1 + spread)
    interval = [max(middle - reach, 0.0), min(middle + reach, 1.0)]
    return {"wins": wins, "of": total, "share": share, "interval": interval}
