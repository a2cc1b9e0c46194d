"""A piece's pattern in words, as its owner sees the board."""

from collections import defaultdict
from functools import lru_cache

from plyworks_engine.games.specdescent.betza import Pattern

Leap = tuple[int, int]  # Right, forward.

_BOARD_SPAN = 7

# The wider come first, so that a set of directions gets its shortest name.
_DIRECTIONS: dict[str, set[Leap]] = {
    "in any direction": {(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y},
    "forward": {(0, 1)},
    "back": {(0, -1)},
    "sideways": {(-1, 0), (1, 0)},
    "left": {(-1, 0)},
    "right": {(1, 0)},
    "diagonally": {(-1, 1), (1, 1), (-1, -1), (1, -1)},
    "diagonally forward": {(-1, 1), (1, 1)},
    "diagonally back": {(-1, -1), (1, -1)},
    "forward-left": {(-1, 1)},
    "forward-right": {(1, 1)},
    "back-left": {(-1, -1)},
    "back-right": {(1, -1)},
}


@lru_cache(maxsize=1024)
def movement_words(pattern: Pattern) -> str:
    """Such as "slides any distance diagonally; leaps like a knight in any direction"."""
    alike: dict[tuple[int, int, int], set[Leap]] = defaultdict(set)
    for right, forward, reach in pattern:
        short, long = sorted((abs(right), abs(forward)))
        alike[long, short % long, reach].add((right, forward))  # A diagonal is a line too.
    return "; ".join(_clause(*shape, leaps) for shape, leaps in sorted(alike.items()))


def _clause(long: int, across: int, reach: int, leaps: set[Leap]) -> str:
    is_endless = reach == _BOARD_SPAN // long
    if long == 1 and reach == 1:
        return f"steps one square {_lines(leaps, long)}"
    if long == 1:
        distance = "any distance" if is_endless else f"up to {reach} squares"
        return f"slides {distance} {_lines(leaps, long)}"
    leap = _oblique(leaps, long, across) if across else f"{long} squares {_lines(leaps, long)}"
    if reach == 1:
        return f"leaps {leap}"
    limit = "" if is_endless else f", up to {reach} leaps in all"
    return f"leaps {leap}, and may repeat the same leap from each empty square{limit}"


def _lines(leaps: set[Leap], length: int) -> str:
    unnamed, names = {(right // length, forward // length) for right, forward in leaps}, []
    for name, directions in _DIRECTIONS.items():
        if directions <= unnamed:
            unnamed -= directions
            names.append(name)
    return _any_of(names)


def _oblique(leaps: set[Leap], long: int, across: int) -> str:
    if len(leaps) == 8:
        shape = "like a knight" if long == 2 else f"{long} squares and {across} across"
        return f"{shape} in any direction"
    ways = []
    for forward in sorted({forward for _, forward in leaps}, reverse=True):
        right, *mirrored = (it for it, ahead in leaps if ahead == forward)
        side = "to either side" if mirrored else "right" if right > 0 else "left"
        ways.append(
            f"{abs(forward)} {'forward' if forward > 0 else 'back'} and {abs(right)} {side}"
        )
    return ", or ".join(ways)


def _any_of(names: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
