"""What a piece is worth, judged by what it can do, so that a wrong price misleads no search."""

from plyworks_engine.games.specdescent.betza import Pattern
from plyworks_engine.games.specdescent.roster import PieceType

# Any piece keeps its seat in the game, and can capture any other.
_EXISTENCE = 200
_PER_MOVE = 22  # For each square that it reaches, on average, from a square of an empty board.
_SUPER = 20
_PER_SUPER_MOVE = 5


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
