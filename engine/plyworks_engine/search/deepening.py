"""The rules of iterative deepening, which `modes.score` and the game loop both follow.

Python calls them as plain functions. Values are the mover's.
"""

from plyworks_engine.native.jit import inline
from plyworks_engine.values.scores import PROVED, WIN


@inline
def is_within(value: int, depth: int) -> bool:
    """Whether its game ends within the depth, so that no deeper search can add to it."""
    return WIN - abs(value) <= depth


@inline
def is_exact(value: int, depth: int, is_full_width: bool) -> bool:
    """Whether it is a win or a loss whose distance is known."""
    return is_full_width and is_within(value, depth)


@inline
def score_of(value: int, depth: int, is_full_width: bool) -> int:
    return value if is_exact(value, depth, is_full_width) else max(-PROVED, min(value, PROVED))


@inline
def overturns(move: int, value: int, best_move: int, is_full_width: bool) -> bool:
    """Whether an unfinished depth's best move, which is 0 if it has none, replaces the last one's.

    A full-width search keeps to its last whole depth, so that its score is exactly that depth's.
    While moves are still untried, a loss is no proof.
    """
    return not is_full_width and move != 0 and move != best_move and value > -PROVED
