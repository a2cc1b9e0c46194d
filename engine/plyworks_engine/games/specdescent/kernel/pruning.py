"""Which moves the scored search looks at less deeply, or not at all."""

import numpy as np

from plyworks_engine.games.specdescent.kernel.state import SQUARE_MASK, DescentState, slots_holding
from plyworks_engine.kernel import MAX_MOVES, MOVE_BITS, SKIP, hooks, implements, index, int64

_LOG2 = np.round(16 * np.log2(np.maximum(np.arange(MAX_MOVES + 1), 1))).astype(np.int16)

_MARGIN, _MARGIN_PER_PLY = 30, 50  # In points of score.
_MOST_BEHIND = 400  # Being further below alpha than this changes nothing more.

# A move is left out if its rank is this far below that of the likeliest one.
_MOST_DOUBT, _DOUBT_PER_PLY = 600, 200

# What each unit adds to a reduction, in 65,536ths of a ply.
_PER_LATENESS, _PER_POINT_BEHIND, _PER_DOUBT = 60, 128, 100


@implements(hooks.is_selective, DescentState)
def is_selective(state: DescentState) -> bool:
    return True


@implements(hooks.margin, DescentState)
def margin(state: DescentState, depth: int) -> int:
    return _MARGIN + _MARGIN_PER_PLY * depth


@implements(hooks.reduction, DescentState)
def reduction(
    state: DescentState, entry: int, depth: int, tried: int, is_pv: bool, lead: int
) -> int:
    """A quiet move gets less the later and less likely it is, and the more it has to make up."""
    if slots_holding(state.places, entry & SQUARE_MASK):
        return 0
    lateness = int64(_LOG2[index(depth)]) * int64(_LOG2[index(min(tried, MAX_MOVES))])
    behind, doubt = min(max(-lead, 0), _MOST_BEHIND), max(-(entry >> MOVE_BITS), 0)
    plies = (_PER_LATENESS * lateness + _PER_POINT_BEHIND * behind + _PER_DOUBT * doubt) >> 16

    quota = (6 + 3 * depth * depth) * (640 - behind) // 640  # From all of it down to 3/8.
    most_doubt = _MOST_DOUBT + _DOUBT_PER_PLY * (depth + 2 * is_pv) - (behind >> 1)
    is_futile = tried >= quota << is_pv or doubt > most_doubt
    return max(min(plies - is_pv, depth - 2), 0) + SKIP * is_futile
