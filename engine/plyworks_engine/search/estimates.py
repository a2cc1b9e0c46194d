"""A state's estimate: the game's own, plus what the trained network adds."""

from plyworks_engine.native.bits import select
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.network import respond
from plyworks_engine.native.network_shape import OUTPUT_COUNT, OUTPUTS, ROWS, WIDTH
from plyworks_engine.native.pointers import Pointer, words_at
from plyworks_engine.scores import PROVED
from plyworks_engine.search import hooks
from plyworks_engine.search.hooks import State
from plyworks_engine.search.layout import NETWORK, SEAT

_MOST = 3_000  # No trained estimate is greater.


@inline
def estimate(state: State, memory: Pointer, room: Pointer) -> int:
    """For the searched seat. `room` is the unused part of the stack."""
    value = hooks.evaluate(state, memory[SEAT])
    if abs(value) >= PROVED:
        return value
    if memory[NETWORK]:
        value += _correction(state, words_at(memory[NETWORK]), memory[SEAT], room)
        value = max(-_MOST, min(value, _MOST))
    return hooks.temper(state, value)


@compiled
def _correction(state: State, network: Pointer, seat: int, found: Pointer) -> int:
    viewer = select(hooks.seats_left(state) == 2, hooks.mover(state), seat)
    count = hooks.list_inputs(state, viewer, found)
    layer = select(count > 0 and found[0] < network[OUTPUT_COUNT], found[0], 0)
    answer = respond(network[ROWS], found, count, network[OUTPUTS] + 2 * WIDTH * layer)
    return select(viewer == seat, answer, -answer)
