"""The NNUE's forward and backward pass over a batch of examples, in floating point."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import njit, types

from plyworks_engine.native.jit import intrinsic
from plyworks_engine.nnue.architecture import BIAS, MOST_INPUTS, ONE, OWN_GROUP, USUAL_SPREAD, WIDTH
from plyworks_engine.training.self_play import DECIDED, Examples
from plyworks_engine.weights.network import Array

_SPREAD_SHARE = 0.02  # Of the loss, so that the hidden units serve mostly the estimate.
_LEAST_DISTANCE = 0.004  # Or a dead draw's spread would shrink without end.
_MOST_SURPRISE = 12  # A distance counts as at most so many spreads.
_ZERO, _ONE, _TWO = map(np.float32, range(3))

_fast = njit(nogil=True, fastmath=True, error_model="numpy")


class Layers(NamedTuple):
    """The network's weights, or their gradients."""

    rows: Array
    mixer: Array  # By the pools' unit and the hidden one.
    heads: Array  # By head, output layer and hidden unit.


def answer(examples: Examples, chosen: Array, layers: Layers) -> tuple[Array, Layers]:
    """Each example's expected result, and the gradients."""
    hidden, pools, is_live = _add_rows(examples, chosen, layers.rows)
    hidden += pools @ layers.mixer
    by_row, by_head = np.zeros_like(layers.rows), np.zeros_like(layers.heads)
    expected, by_hidden = _loss_gradients(examples, chosen, hidden, layers.heads, by_head)
    _row_gradients(examples, chosen, by_hidden, by_hidden @ layers.mixer.T, is_live, by_row)
    return expected, Layers(by_row, pools.T @ by_hidden, by_head)


@intrinsic
def _add_row(typing: Any, target: Any, to: Any, source: Any, row: Any) -> Any:
    """`target[to] += source[row]`, as one vector. The compiler's own loop is slower."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def address(place: int) -> Any:
            data = context.make_array(signature.args[place])(context, builder, args[place]).data
            rows = builder.bitcast(data, ir.VectorType(ir.FloatType(), WIDTH).as_pointer())
            return builder.gep(rows, [args[place + 1]])

        terms = (builder.load(address(it), align=4) for it in (0, 2))
        builder.store(builder.fadd(*terms), address(0), align=4)

    return types.none(target, types.int64, source, types.int64), emit


@_fast  # type: ignore[untyped-decorator]
def _add_rows(examples: Examples, chosen: Array, rows: Array) -> tuple[Array, Array, Array]:
    """The loose inputs' sums, the pools, and for each group in turn, which units are unclipped."""
    loose = np.empty((len(chosen), WIDTH), np.float32)
    pools = np.zeros((len(chosen), 2 * WIDTH), np.float32)
    is_live, groups = np.empty((len(chosen) * MOST_INPUTS, WIDTH), np.bool_), 0
    sums = np.empty(WIDTH, np.float32)
    for place, number in enumerate(chosen):
        for unit in range(WIDTH):
            sums[unit] = BIAS / ONE
        for at in range(examples.starts[number + 1] - 1, examples.starts[number] - 1, -1):
            row = np.uint32(examples.inputs[at])
            if row < OWN_GROUP:
                _add_row(sums, 0, rows, row)
                continue
            first = np.uint32(WIDTH * (row & 1))
            for unit in range(WIDTH):
                level = min(max(sums[unit], _ZERO), _ONE)
                pools[place, first + np.uint32(unit)] += level
                is_live[groups, unit] = level == sums[unit]
                sums[unit] = BIAS / ONE
            groups += 1
        for unit in range(WIDTH):
            loose[place, unit] = sums[unit]
    return loose, pools, is_live[:groups]


@_fast  # type: ignore[untyped-decorator]
def _loss_gradients(
    examples: Examples, chosen: Array, hidden: Array, heads: Array, by_head: Array
) -> tuple[Array, Array]:
    expected, by_hidden = np.empty(len(chosen), np.float32), np.empty_like(hidden)
    for place, number in enumerate(chosen):
        first = examples.inputs[examples.starts[number]]
        layer = first if first < heads.shape[1] else 0
        estimate, spread = examples.own[number], _ZERO
        for unit in range(WIDTH):
            level = hidden[place, unit] = min(max(hidden[place, unit], _ZERO), _ONE)
            estimate += level * level * heads[0, layer, unit]
            spread += level * level * heads[1, layer, unit]
        expected[place] = np.tanh(estimate)
        error = expected[place] - examples.targets[number]
        # The likelihood is Laplace's, so the spread comes to be the mean distance.
        distance = abs(min(max(estimate, -DECIDED), DECIDED) - examples.soon[number])
        surprise = (distance + _LEAST_DISTANCE) / (USUAL_SPREAD * np.exp(spread))
        miss = np.float32(_SPREAD_SHARE * (1 - min(surprise, _MOST_SURPRISE)))
        for unit in range(WIDTH):
            level = hidden[place, unit]
            by_head[0, layer, unit] += error * level * level
            by_head[1, layer, unit] += miss * level * level
            pull = error * heads[0, layer, unit] + miss * heads[1, layer, unit]
            by_hidden[place, unit] = _TWO * level * pull if level < _ONE else _ZERO
    return expected, by_hidden


@_fast  # type: ignore[untyped-decorator]
def _row_gradients(
    examples: Examples,
    chosen: Array,
    by_hidden: Array,
    by_pool: Array,
    is_live: Array,
    by_row: Array,
) -> None:
    """Goes through the inputs in the reverse of `_add_rows`' order."""
    gradient, groups = np.empty(WIDTH, np.float32), len(is_live)
    for place in range(len(chosen) - 1, -1, -1):
        for unit in range(WIDTH):
            gradient[unit] = by_hidden[place, unit]
        for at in range(examples.starts[chosen[place]], examples.starts[chosen[place] + 1]):
            row = np.uint32(examples.inputs[at])
            if row < OWN_GROUP:
                _add_row(by_row, row, gradient, 0)
                continue
            first, groups = np.uint32(WIDTH * (row & 1)), groups - 1
            for unit in range(WIDTH):
                gradient[unit] = by_pool[place, first + np.uint32(unit)] * is_live[groups, unit]
