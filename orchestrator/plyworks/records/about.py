"""What a record says beyond its moves. Only a replay shows it, so what is odd is left out."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_FORFEIT = re.compile(r"seat (\d) after (\d{1,6}) plies:? *(.*)")


class About(NamedTuple):
    number: int | None  # Its index in its job.
    players: list[str]
    opening_plies: int
    winner: int | None
    reason: str
    forfeits: list[dict[str, Any]]
    faults: list[dict[str, Any]]
    roster: str | None  # Its text.


def about_document(document: dict[str, Any]) -> About:
    players, roster = document.get("players"), document.get("roster_text")
    return About(
        _number(document.get("index")),
        [str(it) for it in players] if isinstance(players, list) else [],
        _number(document.get("opening_plies")) or 0,
        _number(document.get("winner")),
        str(document.get("reason") or ""),
        _faults(document.get("forfeits")),
        _faults(document.get("faults")),
        roster if isinstance(roster, str) else None,
    )


def about_tags(tags: Sequence[tuple[str, str]]) -> About:
    named = dict(tags)
    points = re.split("[-–]", named.get("result", ""))
    forfeits = (_FORFEIT.match(value) for name, value in tags if name == "forfeit")
    return about_document(
        {
            "index": named.get("index"),
            "players": [named[f"player{seat}"] for seat in (1, 2, 3) if f"player{seat}" in named],
            "opening_plies": named.get("openingplies"),
            "winner": points.index("1") + 1 if "1" in points else None,
            "reason": named.get("reason"),
            "forfeits": [{"seat": it[1], "ply": it[2], "reason": it[3]} for it in forfeits if it],
        }
    )


def _faults(given: object) -> list[dict[str, Any]]:
    return [
        {key: _number(it.get(key)) or 0 for key in ("ply", "seat")}
        | {key: str(it.get(key) or "") for key in ("reason", "detail", "stderr")}
        for it in (given if isinstance(given, list) else ())
        if isinstance(it, dict)
    ]


def _number(given: object) -> int | None:
    found = re.fullmatch(r"([0-9]{1,12})(?:\.0)?", str(given).strip())
    return int(found[1]) if found else None
