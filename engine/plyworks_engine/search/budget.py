"""When a compiled search must give up."""

from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, load_shared, monotonic_ns
from plyworks_engine.search.layout import DEADLINE, HALTED, NEXT_CHECK, NODE_LIMIT, NODES, STOP

_NODES_BETWEEN_CHECKS = 2_048


@inline
def must_halt(memory: Pointer) -> bool:
    """Whether the budget is spent. A caller that is told so must leave its node unfinished.

    Searches ask only once a node has made some headway, so that even a tiny budget finds a move.
    """
    return memory[NODES] >= memory[NEXT_CHECK] and _check_limits(memory)


@compiled
def _check_limits(memory: Pointer) -> bool:
    if (
        memory[NODES] >= memory[NODE_LIMIT]
        or load_shared(memory, STOP) != 0
        or monotonic_ns() >= memory[DEADLINE]
    ):
        memory[HALTED] = 1
        return True
    memory[NEXT_CHECK] = min(memory[NODES] + _NODES_BETWEEN_CHECKS, memory[NODE_LIMIT])
    return False
