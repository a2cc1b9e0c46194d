"""The network in floating point, and how it learns: Adam, on the cross-entropy."""

import numpy as np

from plyworks_engine.learnable import Inputs
from plyworks_engine.learning.games import Examples
from plyworks_engine.learning.slopes import add_slopes
from plyworks_engine.native.network_shape import WIDTH
from plyworks_engine.weights.file import HEADS, OUTPUTS, UNIT, About, Weights, shapes_of
from plyworks_engine.weights.network import Array, Sharing, in_shorts, output_layers

_RATE = 0.003
_WARM_UP = 20  # Steps.
_DECAY = 0.2  # Toward the weights that the training began with.
_DAMPING = 0.05  # Slows the weights that few examples have.


class Learner:
    def __init__(self, inputs: Inputs, start: Weights | None, anchor: Weights | None) -> None:
        self._sharing = Sharing(inputs, np.float32)
        self._blocks = _untrained(inputs)
        if start and start.blocks:
            self._blocks = {name: 0 * it for name, it in self._blocks.items()} | _in_floats(start)
        self._anchor = _in_floats(anchor)
        self._moments = {name: np.zeros((2, *it.shape), "f") for name, it in self._blocks.items()}
        self._steps = 0

    def expect(self, examples: Examples) -> Array:
        """Each example's result, from -1 to 1."""
        return self._slopes(examples, np.arange(len(examples.own)))[0]

    def learn(self, examples: Examples, chosen: Array, pace: float) -> None:
        """One step, from the examples with these numbers. `pace` is from 0 to 1."""
        slopes = self._slopes(examples, chosen)[1]
        self._steps += 1
        rate = _RATE * pace * min(self._steps / _WARM_UP, 1)
        step = rate * (1 - 0.999**self._steps) ** 0.5
        for name, slope in slopes.items():
            weights, (mean, power) = self._blocks[name], self._moments[name]
            mean += 0.1 * (slope - mean)
            power += 0.001 * (slope * slope - power)
            weights -= step * mean / (np.sqrt(power) + _DAMPING)
            if name not in HEADS:
                weights -= rate * _DECAY * (weights - self._anchor.get(name, 0))

    def weights(self, about: About) -> Weights:
        return Weights(about, {name: in_shorts(it * UNIT) for name, it in self._blocks.items()})

    def _slopes(self, examples: Examples, chosen: Array) -> tuple[Array, dict[str, Array]]:
        rows = self._sharing.rows(self._blocks)
        heads = np.stack([output_layers(self._blocks[name]) for name in HEADS])
        by_row, by_head = np.zeros_like(rows), np.zeros_like(heads)
        expected = add_slopes(examples, np.sort(chosen), rows, heads, by_row, by_head)
        slopes = self._sharing.slopes(by_row)
        for name, by_layer in zip(HEADS, by_head, strict=True):
            slopes[name] = np.vstack([by_layer.sum(axis=0), by_layer])
        return expected, slopes


def _untrained(inputs: Inputs) -> dict[str, Array]:
    """Units come in pairs that cancel out, so that it begins as the game's own estimate."""
    random, blocks = np.random.default_rng(1), {}
    for name, shape in shapes_of(inputs).items():
        halves = random.normal(0, 0.01, (*shape[:-1], WIDTH // 2)).astype("f")
        blocks[name] = np.repeat(halves, 2, axis=-1)
    for name in HEADS:
        blocks[name][:] = 0
    blocks[OUTPUTS][0] = np.resize([0.3, -0.3], WIDTH)
    return blocks


def _in_floats(weights: Weights | None) -> dict[str, Array]:
    blocks = weights.blocks if weights else {}
    return {name: it.astype(np.float32) / UNIT for name, it in blocks.items()}
