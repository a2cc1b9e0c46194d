"""The network in floating point, and how it learns: Adam, on the cross-entropy."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from plyworks_engine.learnable import Inputs
from plyworks_engine.learning.games import Examples
from plyworks_engine.native.network_shape import BIAS, ONE, WIDTH
from plyworks_engine.weights.file import OUTPUTS, UNIT, About, Weights, shapes_of
from plyworks_engine.weights.network import Array, Sharing, in_shorts, output_layers

_RATE = 0.003
_WARM_UP = 20  # Steps.
_DECAY = 0.2  # Toward the weights that the training began with.
_DAMPING = 0.3  # Slows the weights that few examples have.

Batch = tuple[sparse.csr_array, Array, Array]  # Inputs, own estimates and targets.


def batches(examples: Examples, size: int, random: np.random.Generator) -> Iterator[Batch]:
    """All the examples, shuffled."""
    if not len(examples.counts):
        return
    starts = np.concatenate([[0], np.cumsum(examples.counts)]).astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(examples.inputs), bool), examples.inputs, starts))
    order = random.permutation(len(examples.counts))
    for chosen in np.array_split(order, max(len(order) // size, 1)):
        yield matrix[chosen], examples.own[chosen], examples.targets[chosen]


class Learner:
    def __init__(self, inputs: Inputs, start: Weights | None, anchor: Weights | None) -> None:
        self._inputs = inputs
        self._sharing = Sharing(inputs, np.float32)
        self._blocks = _untrained(inputs) | _in_floats(start)
        self._anchor = _in_floats(anchor)
        self._moments = {name: np.zeros((2, *it.shape), "f") for name, it in self._blocks.items()}
        self._steps = 0

    def expect(self, batch: Batch) -> Array:
        """Each example's result, from -1 to 1."""
        return self._forward(batch)[-1]

    def learn(self, batch: Batch, pace: float) -> None:
        """One step. `pace` is from 0 to 1."""
        matrix, layers, hidden, outputs, expected = self._forward(batch)
        errors = (expected - batch[2])[:, None] * hidden
        by_layer = (layers == np.arange(self._inputs.outputs)[:, None]).astype("f") @ (
            errors * hidden
        )
        errors *= outputs
        errors *= hidden < 1
        slopes = self._sharing.slopes(2 * (matrix.T @ errors))
        slopes[OUTPUTS] = np.vstack([by_layer.sum(axis=0), by_layer])

        self._steps += 1
        rate = _RATE * pace * min(self._steps / _WARM_UP, 1)
        step = rate * (1 - 0.999**self._steps) ** 0.5
        for name, slope in slopes.items():
            weights, (mean, power) = self._blocks[name], self._moments[name]
            mean += 0.1 * (slope - mean)
            power += 0.001 * (slope * slope - power)
            weights -= step * mean / (np.sqrt(power) + _DAMPING)
            if name != OUTPUTS:
                weights -= rate * _DECAY * (weights - self._anchor.get(name, 0))

    def weights(self, about: About) -> Weights:
        return Weights(about, {name: in_shorts(it * UNIT) for name, it in self._blocks.items()})

    def _forward(self, batch: Batch) -> tuple[sparse.csr_array, Array, Array, Array, Array]:
        marks, own, _ = batch
        entries = np.ones(marks.nnz, np.float32), marks.indices, marks.indptr
        matrix = sparse.csr_array(entries, shape=(len(own), self._inputs.size))
        hidden: Array = matrix @ self._sharing.rows(self._blocks)
        hidden += BIAS / ONE
        np.clip(hidden, 0, 1, out=hidden)
        layers = matrix.indices[matrix.indptr[:-1]]
        layers = np.where(layers < self._inputs.outputs, layers, 0)
        outputs = output_layers(self._blocks[OUTPUTS])[layers]
        expected = np.tanh(own + np.einsum("ij,ij,ij->i", hidden, hidden, outputs))
        return matrix, layers, hidden, outputs, expected


def _untrained(inputs: Inputs) -> dict[str, Array]:
    """Units come in pairs that cancel out, so that it begins as the game's own estimate."""
    random, blocks = np.random.default_rng(1), {}
    for name, shape in shapes_of(inputs).items():
        halves = random.normal(0, 0.01, (*shape[:-1], WIDTH // 2)).astype("f")
        blocks[name] = np.repeat(halves, 2, axis=-1)
    blocks[OUTPUTS][:] = 0
    blocks[OUTPUTS][0] = np.resize([0.3, -0.3], WIDTH)
    return blocks


def _in_floats(weights: Weights | None) -> dict[str, Array]:
    blocks = weights.blocks if weights else {}
    return {name: it.astype(np.float32) / UNIT for name, it in blocks.items()}
