"""How a team's members tell each other that a move of the scored search has failed.

Each member reduces moves by its own history. So the table's entry for the position after a move is
often too shallow for the next member, who would search the move again. A refutation says that the
move is done with, at this node, depth and window, as it would be for a worker on its own.
"""

from plyworks_engine.native.bits import int64
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, words_at
from plyworks_engine.search import transposition
from plyworks_engine.search.layout import HUB, HUB_SEND_NODES
from plyworks_engine.search.parallel import entries
from plyworks_engine.values.scores import INFINITY

# A refutation is of use only until its node is finished, so it must not crowd out costly entries.
_MOST_WORTH_NODES = 16


@inline
def recall(memory: Pointer, key: int) -> int:
    """The most that the move is worth, or INFINITY if nobody has refuted it."""
    return INFINITY - transposition.probe(memory, key)


@compiled
def tell(memory: Pointer, key: int, value: int, nodes: int) -> None:
    worth = min(nodes, _MOST_WORTH_NODES)
    transposition.store(memory, key, INFINITY - value, worth)
    if nodes >= words_at(memory[HUB])[HUB_SEND_NODES]:
        entries.post(memory, int64(entries.FINDING), key, INFINITY - value, worth)
