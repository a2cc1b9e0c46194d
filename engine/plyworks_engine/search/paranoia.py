"""How much of a rival's gain counts.

Among three, the search has both rivals play against the searched seat. They have each other to
fight too, so at each of their turns only a share of what they gain over the estimate is believed.
Proved values count in full, and so do captures beyond the horizon. The map never reverses an order,
so alpha-beta remains exact.
"""

from plyworks_engine.native.jit import inline
from plyworks_engine.scores import PROVED
from plyworks_engine.search.hooks import WHOLE


@inline
def believed(value: int, estimate: int, share: int) -> int:
    if share < WHOLE and estimate < value < PROVED:
        return estimate + (value - estimate) * share // WHOLE
    return value


@inline
def most_believed_as(bound: int, estimate: int, share: int) -> int:
    """The greatest value that is believed to be at most the bound."""
    if estimate <= bound < PROVED:
        return min(estimate + ((bound - estimate + 1) * WHOLE - 1) // share, PROVED - 1)
    return bound
