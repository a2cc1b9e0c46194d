"""A book's values: the engine's scores, with a proved draw told apart from an even estimate.

0 is a proved draw, and every estimate from 0 upward is kept one higher. So the largest value is
still the best one, and one small integer says all that is known.
"""

from typing import Any

from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Finding
from plyworks_engine.values.scores import PROVED, WIN, final_score, one_ply_earlier

DRAW = 0
EVEN = 1


def viewing_seats(position: Position) -> range:
    """The seats whose values are kept. With two, the second's is the opposite of the first's."""
    return range(1, 2 if position.seats == 2 else position.seats + 1)


def from_finding(finding: Finding) -> int:
    if finding.proved is None:
        score = max(1 - PROVED, min(finding.score, PROVED - 2))
        return score + (score >= 0)
    if finding.proved == "draw":
        return DRAW
    size = PROVED if finding.plies is None else WIN - finding.plies
    return size if finding.proved == "win" else -size


def as_viewed(proved: Finding, seat: int, views: int) -> tuple[int, int]:
    """The row that keeps what was proved for this seat, and its value there."""
    value = from_finding(proved)
    return (seat - 1, value) if seat <= views else (0, for_first_seat(value, seat))


def for_first_seat(value: int, seat: int) -> int:
    """One of two seats' values as the first seat has it."""
    if seat == 1:
        return value
    if is_proved(value):
        return -value
    score = min((value > 0) - value, PROVED - 2)
    return score + (score >= 0)


def by_the_rules(after: Position, seat: int) -> int | None:
    """The value of the move that led to this position, if the seat has no more to play for."""
    if is_broken_off(after):
        return EVEN
    score = final_score(after, seat)
    return None if score is None else one_ply_earlier(score)


def is_proved(value: int) -> bool:
    return value == DRAW or not -PROVED < value < PROVED


def certainty(value: int) -> int:
    """0 for an estimate, 1 for a win or loss of unknown length, and 2 for an exact value."""
    size = abs(value)
    return 2 if size > PROVED or value == DRAW else int(size == PROVED)


def firmer(old: int | None, new: int) -> int:
    """The new value, unless the old one is more certain."""
    return old if old is not None and certainty(old) > certainty(new) else new


def backed_up(searched: int, offered: int, is_weaker: bool) -> int:
    """A move's value. From a weaker search than its own, it takes only what is proved."""
    return searched if is_weaker and not is_proved(offered) else firmer(searched, offered)


def contradict(first: int, second: int) -> bool:
    if not (is_proved(first) and is_proved(second)):
        return False
    if certainty(first) == certainty(second) or DRAW in (first, second):
        return first != second
    return (first > 0) != (second > 0)


def winner(values: list[int]) -> int | None:
    """The seat that is proved to win, given the values of the viewing seats."""
    if len(values) == 1 and values[0] <= -PROVED:
        return 2
    return next((seat for seat, value in enumerate(values, start=1) if value >= PROVED), None)


def describe(values: list[int], seat: int) -> dict[str, Any]:
    """`score`, `proved` and `plies` for one seat, given the values of the viewing seats."""
    value = values[min(seat, len(values)) - 1]
    sign = -1 if seat > len(values) else 1
    if not is_proved(value):
        return {"score": sign * (value - (value > 0)), "proved": None, "plies": None}
    score = sign * value
    return {
        "score": score,
        "proved": "draw" if value == DRAW else "win" if score > 0 else "loss",
        "plies": WIN - abs(score) if abs(score) > PROVED else None,
    }
