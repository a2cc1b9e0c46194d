"""The one scale of values that every search uses, always from one named seat's side.

With three seats, that seat plays against the other two together. It has lost once it is out.
"""

from typing import Any, Literal, Protocol

Verdict = Literal["win", "loss", "draw"]

WIN = 30_000  # A win in n plies is WIN - n, and a loss in n is n - WIN. A draw is 0.
PROVED = WIN - 2_000  # A win of unknown length. Estimates stay below this.
INFINITY = WIN + 1

# An estimate s stands for (1 + tanh(s / SCALE)) / 2 of a point, unless a game has its own scale.
SCALE = 500
DRAW_OF_THREE = -173  # A third of a point.


def one_ply_earlier(score: int) -> int:
    """A position's score as the position before it sees it."""
    return score - 1 if score > PROVED else score + 1 if score < -PROVED else score


def one_ply_later(bound: int) -> int:
    """A window's bound as the next position must be searched with it."""
    return bound + 1 if bound > PROVED else bound - 1 if bound < -PROVED else bound


class _Position(Protocol):
    @property
    def outcome(self) -> Any: ...

    def is_out(self, seat: int) -> bool: ...


def final_score(position: _Position, seat: int) -> int | None:
    """The seat's score if nothing is left for it to play for, else None."""
    if position.is_out(seat):
        return -WIN
    if position.outcome is None:
        return None
    return WIN if position.outcome.winner == seat else 0
