"""When a compiled search must give up."""

from plyworks_engine.native.bits import select
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, load_shared, monotonic_ns
from plyworks_engine.search.layout import (
    DEADLINE,
    HALTED,
    HUB,
    NEXT_CHECK,
    NODE_LIMIT,
    NODES,
    SEEN_NODES,
    SPENT,
    STOP,
    TEAM_NODE_LIMIT,
)
from plyworks_engine.search.parallel import abdada

_NODES_BETWEEN_CHECKS = 2_048
_NODES_BETWEEN_CHECKS_IN_A_TEAM = 256


@inline
def must_halt(memory: Pointer) -> bool:
    """Whether the budget is spent, or the team has done this work. A caller that is told so must
    leave its node unfinished.

    Searches ask only once a node has made some headway, so that even a tiny budget finds a move.
    """
    return memory[NODES] >= memory[NEXT_CHECK] and _check_limits(memory)


@compiled
def _check_limits(memory: Pointer) -> bool:
    if memory[HUB] and not memory[HALTED]:
        abdada.poll_team(memory)
    if (
        memory[NODES] >= memory[NODE_LIMIT]
        or memory[SEEN_NODES] >= memory[TEAM_NODE_LIMIT]
        or load_shared(memory, STOP) != 0
        or monotonic_ns() >= memory[DEADLINE]
    ):
        memory[HALTED] = SPENT
    if memory[HALTED]:
        return True
    nodes = select(memory[HUB] != 0, _NODES_BETWEEN_CHECKS_IN_A_TEAM, _NODES_BETWEEN_CHECKS)
    memory[NEXT_CHECK] = min(memory[NODES] + nodes, memory[NODE_LIMIT])
    return False
