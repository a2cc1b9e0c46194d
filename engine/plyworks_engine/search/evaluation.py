"""Static evaluation: the game's own estimate, plus the NNUE's correction where there is one."""

import numpy as np

from plyworks_engine.native.bits import index, int64, mix, select
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, words_at
from plyworks_engine.nnue.architecture import DOUBLING, MIXER, OUTPUT_COUNT, OUTPUTS, ROWS, WIDTH
from plyworks_engine.nnue.inference import forward
from plyworks_engine.search import hooks
from plyworks_engine.search.hooks import State
from plyworks_engine.search.layout import (
    CLEARINGS,
    EVAL_CACHE,
    EVAL_CACHE_SLOTS,
    NETWORK,
    SALT,
    SEAT,
)
from plyworks_engine.values.scores import PROVED

_MOST = 3_000  # No trained estimate is greater.
_LAYER_BYTES = 2 * 2 * WIDTH
_ANSWER_BITS = 24
_WIDEST = 4 * DOUBLING
_SHRINKING = np.round(256 / 2 ** (np.arange(-_WIDEST, _WIDEST + 1) / DOUBLING)).astype(np.int16)


@inline
def estimate(state: State, memory: Pointer, room: Pointer) -> int:
    """For the searched seat. `room` is the unused part of the stack."""
    key = hooks.key(state) ^ memory[SALT] if memory[NETWORK] else 0
    return appraise(state, key, memory, room)[0]


@inline
def appraise(state: State, key: int, memory: Pointer, room: Pointer) -> tuple[int, int]:
    """The estimate, and its spread as `nnue/architecture.py` describes it. `key` is salted."""
    value, spread = hooks.evaluate(state, memory[SEAT]), int64(0)
    if abs(value) >= PROVED:
        return value, spread
    if memory[NETWORK]:
        correction, spread = _cached_network_output(state, key, memory, room)
        value = max(-_MOST, min(value + correction, _MOST))
    return hooks.temper(state, value), spread


@inline
def in_usual_spreads(difference: int, spread: int) -> int:
    """The difference that would be as hard to close for an estimate with the usual spread."""
    return difference * int64(_SHRINKING[index(_WIDEST + spread)]) >> 8


@inline
def _cached_network_output(
    state: State, key: int, memory: Pointer, room: Pointer
) -> tuple[int, int]:
    """The cache pays because iterative deepening and transpositions meet most states again."""
    seat = memory[SEAT]
    viewer = select(hooks.seats_left(state) == 2, hooks.mover(state), seat)
    key = mix(key, viewer)
    slot = EVAL_CACHE + (key & EVAL_CACHE_SLOTS - 1)  # Whatever came before, so searches repeat.
    key ^= memory[CLEARINGS] << _ANSWER_BITS
    word = memory[slot]
    if (word ^ key) >> _ANSWER_BITS:
        answer = _network_output(state, words_at(memory[NETWORK]), viewer, room)
        word = memory[slot] = key >> _ANSWER_BITS << _ANSWER_BITS | answer
    score, spread = (word >> 8 & 0xFFFF) - 0x8000, (word & 0xFF) - _WIDEST
    return select(viewer == seat, score, -score), spread


@compiled
def _network_output(state: State, network: Pointer, viewer: int, found: Pointer) -> int:
    """The score in 16 bits, above the spread in 8."""
    count = hooks.list_inputs(state, viewer, found)
    layer = select(count > 0 and found[0] < network[OUTPUT_COUNT], found[0], 0)
    output = network[OUTPUTS] + _LAYER_BYTES * layer
    score, spread = forward(network[ROWS], network[MIXER], found, count, output)
    score, spread = max(-0x7FFF, min(score, 0x7FFF)), max(-_WIDEST, min(spread, _WIDEST))
    return (score + 0x8000) << 8 | spread + _WIDEST
