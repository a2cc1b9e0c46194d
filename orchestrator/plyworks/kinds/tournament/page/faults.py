"""Each bot's forfeits and lost lives, gathered by their causes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from plyworks.records.documents import GameDocument


class Cause(NamedTuple):
    is_forfeit: bool
    reason: str
    detail: str  # This and the standard error are those of its first game.
    stderr: str
    games: list[int]  # Their indexes, once for each time.


def gather_faults(
    standings: Sequence[dict[str, Any]], games: Iterable[GameDocument]
) -> dict[str, list[Cause]]:
    """By name, for those that have any. Forfeits come first, and the most frequent of them."""
    causes: dict[str, dict[object, Cause]] = {it["name"]: {} for it in standings}
    for game in games:
        for kind in ("forfeits", "faults"):
            for fault in game.get(kind, ()):
                reason, detail, stderr = fault["reason"], fault["detail"], fault["stderr"]
                # A crash's last words tell one bug from another. Other details differ each time.
                mark = (detail, stderr.rpartition("\n")[2]) if reason == "crash" else ()
                new = Cause(kind == "forfeits", reason, detail, stderr, [])
                own = causes[game["players"][fault["seat"] - 1]]
                own.setdefault((kind, reason, mark), new).games.append(game["index"])
    return {
        name: sorted(own.values(), key=lambda it: (not it.is_forfeit, -len(it.games)))
        for name, own in causes.items()
        if own
    }
