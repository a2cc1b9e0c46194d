"""Which moves the scored search looks at less deeply, or not at all."""

import numpy as np

from plyworks_engine.games.specdescent import parameters
from plyworks_engine.games.specdescent.kernel.evaluation import count_seats
from plyworks_engine.games.specdescent.kernel.state import (
    SQUARE_MASK,
    DescentState,
    parameter,
    slots_holding,
)
from plyworks_engine.kernel import (
    MAX_MOVES,
    MOVE_BITS,
    SKIP,
    hooks,
    implements,
    index,
    inline,
    int64,
    words_at,
)

_LOG2 = np.round(16 * np.log2(np.maximum(np.arange(MAX_MOVES + 1), 1))).astype(np.int16)

_MOST_BEHIND = 400  # Being further below alpha than this changes nothing more.


@implements(hooks.is_selective, DescentState)
def is_selective(state: DescentState) -> bool:
    return True


@implements(hooks.aspiration, DescentState)
def aspiration(state: DescentState) -> int:
    return parameter(state, parameters.ASPIRATION)


@inline
def _for_seats(state: DescentState, amount: int, percentage: int) -> int:
    """While three seats are left, the share of the amount that the parameter gives."""
    return amount * parameter(state, percentage) // 100 if count_seats(state) == 3 else amount


@inline
def most_doubt(state: DescentState, depth: int) -> int:
    """How far below the best a quiet move may be ranked, and still be tried."""
    values = words_at(state.parameters)
    usual = values[parameters.MOST_DOUBT] + values[parameters.DOUBT_PER_PLY] * depth
    return _for_seats(state, usual, parameters.DOUBT_AMONG_THREE)


@implements(hooks.margin, DescentState)
def margin(state: DescentState, depth: int) -> int:
    values = words_at(state.parameters)
    usual = values[parameters.MARGIN] + values[parameters.MARGIN_PER_PLY] * depth
    return _for_seats(state, usual, parameters.MARGIN_AMONG_THREE)


@implements(hooks.shortfall, DescentState)
def shortfall(state: DescentState, depth: int) -> int:
    values = words_at(state.parameters)
    usual = values[parameters.SHORTFALL] + values[parameters.SHORTFALL_PER_PLY] * depth
    return _for_seats(state, usual, parameters.SHORTFALL_AMONG_THREE)


@implements(hooks.reduction, DescentState)
def reduction(
    state: DescentState, entry: int, depth: int, tried: int, is_pv: bool, lead: int
) -> int:
    """A quiet move gets less the later and less likely it is, and the more it has to make up."""
    if slots_holding(state.places, entry & SQUARE_MASK):
        return 0
    values = words_at(state.parameters)
    lateness = int64(_LOG2[index(depth)]) * int64(_LOG2[index(min(tried, MAX_MOVES))])
    behind, doubt = min(max(-lead, 0), _MOST_BEHIND), max(-(entry >> MOVE_BITS), 0)
    usual = (
        values[parameters.LATE_REDUCTION] * lateness
        + values[parameters.BEHIND_REDUCTION] * behind
        + values[parameters.DOUBT_REDUCTION] * doubt
    )
    plies = _for_seats(state, usual, parameters.REDUCTION_AMONG_THREE) >> 16

    tenths = values[parameters.QUOTA] + values[parameters.QUOTA_GROWTH] * depth * depth
    tenths = _for_seats(state, tenths, parameters.QUOTA_AMONG_THREE)
    quota = tenths * (640 - behind) // 6400  # From all of it down to 3/8.
    is_doubtful = doubt > most_doubt(state, depth + 2 * is_pv) - (behind >> 1)
    is_futile = tried >= quota << is_pv or is_doubtful
    return max(min(plies - is_pv, depth - 2), 0) + SKIP * is_futile
