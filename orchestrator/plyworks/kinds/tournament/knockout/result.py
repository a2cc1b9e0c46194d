"""A knockout's part of a tournament's result."""

from collections.abc import Sequence
from typing import Any

from plyworks.kinds.tournament.knockout.bracket import Bracket, Tie, champion, round_count

_NAMES = {1: "final", 2: "semi-finals", 4: "quarter-finals"}


def round_name(ties: int) -> str:
    return _NAMES.get(ties, f"round of {2 * ties}")


def rounds_survived(bracket: Bracket) -> dict[int, int]:
    """By contestant. Whoever is still in counts as having survived them all."""
    survived = dict.fromkeys(bracket["seeds"], round_count(len(bracket["seeds"])))
    for number, ties in enumerate(bracket["rounds"]):
        for tie in (it for it in ties if it["winner"] is not None):
            survived |= {it: number for it in tie["players"] if it != tie["winner"]}
    return survived


def describe(bracket: Bracket, names: Sequence[str]) -> dict[str, Any]:
    def described(tie: Tie) -> dict[str, Any]:
        return {
            "players": [names[it] for it in tie["players"]],
            "seeds": [bracket["seeds"].index(it) + 1 for it in tie["players"]],
            "points": [it / 6 if it % 6 else it // 6 for it in tie["sixths"]],
            "games": tie["games"],
            "winner": None if tie["winner"] is None else names[tie["winner"]],
            "decided_by": tie["decided_by"],
        }

    winner = champion(bracket)
    return {
        "winner": None if winner is None else names[winner],
        "bracket": [
            {"round": number, "name": round_name(len(ties)), "ties": list(map(described, ties))}
            for number, ties in enumerate(bracket["rounds"], start=1)
        ],
    }
