"""A round played for points: the winner takes the most that it can force, and gets no more."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from plyworks_engine.api.capabilities import Rounds
from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Finding

# Proves a position for the seat to move. The label tells apart those whose texts are the same.
Prover = Callable[[Position, str], Finding]


class Points(NamedTuple):
    points: int  # Negative if the rival takes them.
    tower: str | None  # The one that scores.


def play_for_points(position: Position, seat: int, prove: Prover) -> Finding:
    """Once it is finished, its line goes to the round's end, with best play by both seats."""
    plain = prove(position, "")
    if not plain.finished or plain.proved == "draw":
        return plain._replace(score=0, pv=())
    winner = position.seat if plain.proved == "win" else 3 - position.seat
    sign = 1 if winner == seat else -1
    known = plain._replace(score=sign * abs(plain.score), proved="win" if sign > 0 else "loss")
    unfinished = known._replace(pv=(), depth=0, finished=False)

    def attempt(at: Position, points: int) -> Finding:
        return prove(Rounds.of(at).playing_for(winner, points), f"{winner} for {points}")

    forced, *higher = Rounds.of(position).winning_points(winner)
    while higher:
        found = attempt(position, higher[0])
        if not found.finished:
            return unfinished
        if (found.proved == "win") != (position.seat == winner):
            break
        forced = higher.pop(0)

    def best_move(at: Position) -> str | None:
        if len(moves := at.legal_moves()) == 1:
            return moves[0]
        found = attempt(at, forced) if at.seat == winner else prove(at, "")
        if found.finished and at.seat != winner and higher:
            # The loser resists if it can do so at no cost, and else lets a cheap tower win.
            after = at.after(found.pv[0])
            if (ending := points_after(after, (), winner)) is not None:
                costs_more = ending.points > forced
            elif not (trial := attempt(after, higher[0])).finished:
                return None
            else:
                costs_more = (trial.proved == "win") == (after.seat == winner)
            found = attempt(at, higher[0]) if costs_more else found
        return found.pv[0] if found.finished else None

    line: list[str] = []
    while position.outcome is None:
        if (move := best_move(position)) is None:
            return unfinished
        line.append(move)
        position = position.after(move)
    return known._replace(pv=tuple(line), depth=len(line))


def points_after(position: Position, line: Sequence[str], seat: int) -> Points | None:
    """What a line is worth to the seat, if it ends the round."""
    for move in line:
        position = position.after(move)
    outcome = position.outcome
    if outcome is None:
        return None
    points = outcome.details.get("points", 1)
    assert isinstance(points, int)
    sign = 0 if outcome.winner is None else 1 if outcome.winner == seat else -1
    return Points(sign * points, Rounds.of(position).scorer())
