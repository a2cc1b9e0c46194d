"""The network's answers to a batch of examples, and the slopes of its loss."""

import numpy as np
from numba import njit

from plyworks_engine.learning.games import DECIDED, Examples
from plyworks_engine.native.network_shape import BIAS, ONE, USUAL_SPREAD, WIDTH
from plyworks_engine.weights.network import Array

_SPREAD_SHARE = 0.02  # Of the loss, so that the hidden units serve mostly the estimate.
_LEAST_DISTANCE = 0.004  # Or a dead draw's spread would shrink without end.
_MOST_SURPRISE = 12  # A distance counts as at most so many spreads.


@njit(nogil=True, fastmath=True, error_model="numpy")  # type: ignore[untyped-decorator]
def add_slopes(
    examples: Examples, chosen: Array, rows: Array, heads: Array, by_row: Array, by_head: Array
) -> Array:
    """Returns each example's expected result. `heads` is by head, layer and hidden unit."""
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)
    hidden, slope = np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32)
    expected = np.empty(len(chosen), np.float32)
    for place, number in enumerate(chosen):
        first, end = examples.starts[number], examples.starts[number + 1]
        for unit in range(WIDTH):
            hidden[unit] = BIAS / ONE
        for at in range(first, end):
            row = np.uint32(examples.inputs[at])
            for unit in range(WIDTH):
                hidden[unit] += rows[row, unit]
        layer = examples.inputs[first] if examples.inputs[first] < heads.shape[1] else 0
        estimate, spread = examples.own[number], zero
        for unit in range(WIDTH):
            level = hidden[unit] = min(max(hidden[unit], zero), one)
            estimate += level * level * heads[0, layer, unit]
            spread += level * level * heads[1, layer, unit]
        expected[place] = np.tanh(estimate)
        error = expected[place] - examples.targets[number]
        # The likelihood is Laplace's, so the spread comes to be the mean distance.
        distance = abs(min(max(estimate, -DECIDED), DECIDED) - examples.soon[number])
        surprise = (distance + _LEAST_DISTANCE) / (USUAL_SPREAD * np.exp(spread))
        miss = np.float32(_SPREAD_SHARE * (1 - min(surprise, _MOST_SURPRISE)))
        for unit in range(WIDTH):
            level = hidden[unit]
            by_head[0, layer, unit] += error * level * level
            by_head[1, layer, unit] += miss * level * level
            pull = error * heads[0, layer, unit] + miss * heads[1, layer, unit]
            slope[unit] = two * level * pull if level < one else zero
        for at in range(first, end):
            row = np.uint32(examples.inputs[at])
            for unit in range(WIDTH):
                by_row[row, unit] += slope[unit]
    return expected
