"""The NNUE in floating point, trained by gradient descent on the cross-entropy."""

import numpy as np

from plyworks_engine.api.capabilities import Inputs
from plyworks_engine.nnue.architecture import WIDTH
from plyworks_engine.training.gradients import Layers, answer
from plyworks_engine.training.optimiser import Soap
from plyworks_engine.training.self_play import Examples
from plyworks_engine.weights.file import HEADS, MIXER, OUTPUTS, UNIT, About, Weights, shapes_of
from plyworks_engine.weights.network import Array, Sharing, in_shorts, output_layers

_RATE = 0.007
_WARM_UP = 20  # Steps.
_DECAY = 0.2  # Toward the weights that the training began with.


class Learner:
    def __init__(self, inputs: Inputs, start: Weights | None, anchor: Weights | None) -> None:
        self._sharing = Sharing(inputs, np.float32)
        self._blocks = _untrained(inputs)
        if start and start.blocks:
            self._blocks = {name: 0 * it for name, it in self._blocks.items()} | _in_floats(start)
        self._anchor = _in_floats(anchor)
        self._optimisers = {name: Soap(it.shape) for name, it in self._blocks.items()}
        self._steps = 0

    def expect(self, examples: Examples) -> Array:
        """Each example's result, from -1 to 1."""
        return self._gradients(examples, np.arange(len(examples.own)))[0]

    def learn(self, examples: Examples, chosen: Array, pace: float) -> None:
        """One step, from the examples with these numbers. `pace` is from 0 to 1."""
        gradients = self._gradients(examples, chosen)[1]
        self._steps += 1
        rate = _RATE * pace * min(self._steps / _WARM_UP, 1)
        for name, gradient in gradients.items():
            weights = self._blocks[name]
            weights -= rate * self._optimisers[name].step(gradient)
            if name not in HEADS:
                weights -= rate * _DECAY * (weights - self._anchor.get(name, 0))

    def weights(self, about: About) -> Weights:
        return Weights(about, {name: in_shorts(it * UNIT) for name, it in self._blocks.items()})

    def _gradients(self, examples: Examples, chosen: Array) -> tuple[Array, dict[str, Array]]:
        rows = self._sharing.rows(self._blocks)
        heads = np.stack([output_layers(self._blocks[name]) for name in HEADS])
        layers = Layers(rows, self._blocks[MIXER], heads)
        expected, (by_row, by_mixer, by_head) = answer(examples, np.sort(chosen), layers)
        gradients = self._sharing.gradients(by_row) | {MIXER: by_mixer}
        for name, by_layer in zip(HEADS, by_head, strict=True):
            gradients[name] = np.vstack([by_layer.sum(axis=0), by_layer])
        return expected, gradients


def _untrained(inputs: Inputs) -> dict[str, Array]:
    """Units come in pairs that cancel out, so that it begins as the game's own estimate."""
    random, blocks = np.random.default_rng(1), {}
    for name, shape in shapes_of(inputs).items():
        scatter = 0.05 if name == MIXER else 0.02
        halves = random.normal(0, scatter, (*shape[:-1], WIDTH // 2)).astype("f")
        blocks[name] = np.repeat(halves, 2, axis=-1)
    for name in HEADS:
        blocks[name][:] = 0
    blocks[OUTPUTS][0] = np.resize([0.3, -0.3], WIDTH)
    return blocks


def _in_floats(weights: Weights | None) -> dict[str, Array]:
    blocks = weights.blocks if weights else {}
    return {name: it.astype(np.float32) / UNIT for name, it in blocks.items()}
