"""A piece as the evaluation knows it: by what it can do, and never by its letter or its price."""

from functools import lru_cache
from math import log2

from plyworks_engine.games.specdescent.betza import Pattern, reachable
from plyworks_engine.games.specdescent.roster import PieceType

# Any piece keeps its seat in the game, and can capture any other.
_EXISTENCE = 200
_PER_MOVE = 22  # For each square that it reaches, on average, from a square of an empty board.
_SUPER = 20
_PER_SUPER_MOVE = 5

Traits = tuple[float, ...]

_SUPER_TRAITS = 9


def worth(kind: PieceType, level: int) -> int:
    by_super = _SUPER + _PER_SUPER_MOVE * mean_reach(kind.supers[level - 1]) if level else 0
    return round(_EXISTENCE + _PER_MOVE * mean_reach(kind.moves) + by_super)


def offsets(pattern: Pattern) -> set[tuple[int, int]]:
    return {
        (step.right * leaps, step.forward * leaps)
        for step in pattern
        for leaps in range(1, step.reach + 1)
    }


def mean_reach(pattern: Pattern) -> float:
    return sum((8 - abs(right)) * (8 - abs(forward)) for right, forward in offsets(pattern)) / 64


@lru_cache(maxsize=256)
def traits(moves: Pattern) -> Traits:
    """The first is 1 for all. The others lie within about ±1."""
    reach, leaps = mean_reach(moves), offsets(moves)
    first_leaps = tuple(step._replace(reach=1) for step in moves)

    def share(chosen: set[tuple[int, int]]) -> float:
        return sum((8 - abs(right)) * (8 - abs(ahead)) for right, ahead in chosen) / 64 / reach

    straight = share({it for it in leaps if 0 in it})
    diagonal = share({it for it in leaps if abs(it[0]) == abs(it[1])})
    unanswered = share({it for it in leaps if (-it[0], -it[1]) not in leaps})
    return (
        1,
        (log2(reach) - 3) / 2,
        1 - mean_reach(first_leaps) / reach - 0.25,  # Riding.
        min(-log2(_coverage(moves, 14)) / 2, 1),  # Being bound to a part of the board.
        0.5 - straight - diagonal,  # Oblique leaps.
        (straight - diagonal) / 2,
        min(2 * unanswered, 1),  # Moves that it cannot take back.
        share({it for it in leaps if sum(it) % 2}) - 0.5,  # Changing colour.
        sum(max(map(abs, it)) == 1 for it in leaps) / 8 - 0.5,  # Touching its neighbours.
        min(len(moves) / 16, 1.25) - 0.5,  # Directions.
        _coverage(moves, 2) - 0.5,  # Speed.
    )


@lru_cache(maxsize=256)
def super_traits(moves: Pattern, by_super: Pattern) -> Traits:
    """What the Super adds to the piece. All are 0 without one."""
    if not by_super:
        return (0,) * _SUPER_TRAITS
    both, own, others = (*moves, *by_super), traits(moves), traits(by_super)
    gain = log2(mean_reach(both) / mean_reach(moves))
    unbinding = _coverage(both, 14) - _coverage(moves, 14)
    return (1, others[1], min(gain, 2) / 2, unbinding, others[2], others[4], others[8], *own[1:3])


def _coverage(pattern: Pattern, moves: int) -> float:
    """The share of an empty board that so many moves can reach from its middle."""
    reached = edge = {27}
    for _ in range(moves):
        edge = {it for square in edge for it in reachable(square, pattern, 1, ())} - reached
        reached = reached | edge
    return len(reached) / 64
