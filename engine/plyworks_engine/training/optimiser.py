"""The optimiser: SOAP (Vyas et al., 2024).

SOAP is Adam in the eigenbasis of the gradients' covariance along each axis of a block of weights.
The inputs are strongly correlated, so plain Adam fits them less well.
"""

import numpy as np

from plyworks_engine.weights.network import Array

_DAMPING = 0.05  # Slows the directions that few examples have.
_MEAN_RATE, _POWER_RATE, _COVARIANCE_RATE = 0.1, 0.01, 0.1
_STEPS_A_SAMPLE, _STEPS_A_TURN, _EARLY_TURNS = 4, 40, (0, 4, 16)
_LONGEST_AXIS = 128  # A longer one costs more to turn than it gains.


class Soap:
    def __init__(self, shape: tuple[int, ...]) -> None:
        sizes = {axis: it for axis, it in enumerate(shape) if 1 < it <= _LONGEST_AXIS}
        self._covariances = {axis: np.zeros((it, it)) for axis, it in sizes.items()}
        self._bases = {axis: np.eye(it, dtype="f") for axis, it in sizes.items()}
        self._mean, self._power = np.zeros((2, *shape), "f")  # Along the bases.
        self._steps = 0

    def step(self, gradient: Array) -> Array:
        """The update to subtract, before the learning rate. It is about 1 where gradients agree."""
        if self._steps % _STEPS_A_SAMPLE == 0:
            self._sample(gradient)
        if self._steps % _STEPS_A_TURN == 0 or self._steps in _EARLY_TURNS:
            self._turn()
        self._steps += 1
        for axis, basis in self._bases.items():
            gradient = _along(gradient, axis, basis)
        self._mean += _MEAN_RATE * (gradient - self._mean)
        self._power += _POWER_RATE * (gradient * gradient - self._power)
        filled = (1 - (1 - _POWER_RATE) ** self._steps) ** 0.5
        direction: Array = filled * self._mean / (np.sqrt(self._power) + _DAMPING)
        for axis, basis in self._bases.items():
            direction = _along(direction, axis, basis.T)
        return direction

    def _sample(self, gradient: Array) -> None:
        for axis, covariance in self._covariances.items():
            flat = np.moveaxis(gradient, axis, 0).reshape(len(covariance), -1)
            covariance += _COVARIANCE_RATE * (flat @ flat.T - covariance)

    def _turn(self) -> None:
        for axis, covariance in self._covariances.items():
            basis = np.linalg.eigh(covariance).eigenvectors.astype("f")
            change = self._bases[axis].T @ basis
            self._mean = _along(self._mean, axis, change)
            self._power = _along(self._power, axis, change * change)
            self._bases[axis] = basis


def _along(block: Array, axis: int, basis: Array) -> Array:
    if axis == block.ndim - 1:
        turned: Array = block.reshape(-1, len(basis)) @ basis
    else:
        turned = basis.T @ block.reshape(*block.shape[: axis + 1], -1)
    return turned.reshape(block.shape)
