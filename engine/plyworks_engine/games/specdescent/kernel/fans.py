"""Where a piece's plain moves lead from many squares at once, by a table for each rank."""

from plyworks_engine.games.specdescent.kernel import tables
from plyworks_engine.games.specdescent.kernel.state import byte_at
from plyworks_engine.kernel import Pointer, inline


@inline
def onward(fan: Pointer, squares: int) -> int:
    reached = 0
    for rank in range(8):
        reached |= fan[tables.ONWARD + 256 * rank + byte_at(squares, rank)]
    return reached


@inline
def ends_and_straits(fan: Pointer, free: int) -> tuple[int, int]:
    """The free squares from which the piece could move to no other, and to at most one."""
    once = twice = 0
    for rank in range(8):
        entry = tables.BACKWARD + 2 * (256 * rank + byte_at(free, rank))
        twice |= fan[entry + 1] | once & fan[entry]
        once |= fan[entry]
    return free & ~once, free & ~twice
