"""The values of moves, and what they prove of their position. Jobs and the play page share it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from plyworks_engine.values.findings import Finding, Mode
from plyworks_engine.values.scores import PROVED, one_ply_earlier


class MoveValue(NamedTuple):
    finding: Finding  # For the mover. Its line, depth and plies count the move.
    horizon: int  # Unless its `plies` are known, the move forces no win within so many plies.


def one_move_earlier(move: str, after: Finding) -> Finding:
    """A finding about the position after a move, with that move counted."""
    plies = None if after.plies is None else after.plies + 1
    score, pv = one_ply_earlier(after.score), (move, *after.pv)
    return after._replace(score=score, pv=pv, depth=after.depth + 1, plies=plies)


def move_value(move: str, after: Finding, mode: Mode, full_width: bool) -> MoveValue:
    """`after` is what a search in that mode found of the position after the move."""
    finding = one_move_earlier(move, after)
    # A proof's depth is only its line's length, and a selective search may miss a short win.
    is_exhaustive = mode == "solve" or (mode == "score" and full_width)
    return MoveValue(finding, finding.depth if is_exhaustive else 1)


def position_value(values: Sequence[MoveValue | None]) -> Finding | None:
    """Claims only as much as the moves prove. None stands for a move that has no value yet."""
    known = [it.finding for it in values if it]
    if not known:
        return None
    best = max(known, key=lambda it: (it.score, it.proved is None))
    if best.proved == "win":
        is_exact = best.plies and not any(_may_win_sooner(it, best.plies) for it in values)
        return best if is_exact else best._replace(plies=None, score=PROVED)
    if len(known) < len(values) or not all(it.proved for it in known):
        depth = min((it.depth for it in known if it.proved is None), default=best.depth)
        score = max(best.score, 1 - PROVED)
        return best._replace(proved=None, plies=None, score=score, depth=depth)
    return best._replace(plies=None) if best.proved == "draw" else best


def _may_win_sooner(value: MoveValue | None, plies: int) -> bool:
    if value is None:
        return plies > 1
    is_settled = value.finding.proved in ("loss", "draw") or value.finding.plies is not None
    return not is_settled and value.horizon < plies - 1


def threw_win(move: str, before: Finding | None, played: Finding | None) -> bool | None:
    """Whether a move gave up a forced win, or None if the two findings do not decide that."""
    had, has = before and before.proved, played and played.proved
    if had == "win" and has in ("loss", "draw"):
        return True
    is_the_winning_move = before and had == "win" and before.pv[:1] == (move,)
    return False if had in ("loss", "draw") or has == "win" or is_the_winning_move else None


class ValueDocument(TypedDict):
    proved: Literal["win", "loss", "draw"] | None
    plies: int | None
    score: int | None
    pv: list[str]


def value_document(finding: Finding | None) -> ValueDocument:
    if finding is None:
        return {"proved": None, "plies": None, "score": None, "pv": []}
    pv = list(finding.pv)
    return {"proved": finding.proved, "plies": finding.plies, "score": finding.score, "pv": pv}
