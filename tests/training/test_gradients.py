"""The fit's arithmetic, against the same in plain NumPy."""

import numpy as np
import pytest

from plyworks_engine.nnue.architecture import BIAS, ONE, OWN_GROUP, RIVAL_GROUP, WIDTH
from plyworks_engine.training.gradients import Layers, answer
from plyworks_engine.training.optimiser import Soap
from plyworks_engine.training.self_play import Examples

LISTS = [
    [0, 5, 6],
    [1, 4, OWN_GROUP, 5, 6, RIVAL_GROUP, 7, OWN_GROUP, 8, 5],
    [RIVAL_GROUP, 2, RIVAL_GROUP, OWN_GROUP, 9],
]
TARGETS = np.float32([0.5, -0.8, 0.1])


def estimate(inputs, layers):
    parts = np.split(np.array(inputs), np.flatnonzero(np.array(inputs) >= OWN_GROUP))
    pools = np.zeros((2, WIDTH))
    for marker, *numbers in parts[1:]:
        pools[marker - OWN_GROUP] += (BIAS / ONE + layers.rows[numbers].sum(axis=0)).clip(0, 1)
    hidden = BIAS / ONE + layers.rows[parts[0]].sum(axis=0) + pools.ravel() @ layers.mixer
    return hidden.clip(0, 1) ** 2 @ layers.heads[0, inputs[0] if inputs[0] < 2 else 0]


def loss(layers):
    found = np.array([estimate(it, layers) for it in LISTS])
    return np.sum(np.log(np.cosh(found)) - TARGETS * found)


def test_the_gradients_are_those_of_the_cross_entropy():
    random = np.random.default_rng(1)
    shapes = [(10, WIDTH), (2 * WIDTH, WIDTH), (2, 2, WIDTH)]
    layers = Layers(*(random.normal(0, 0.25, it) for it in shapes))
    layers.heads[1] = 0  # So that the spreads pull on nothing else.
    starts, zeros = np.cumsum([0, *map(len, LISTS)]), np.zeros(3, "f")
    examples = Examples(np.concatenate(LISTS, dtype=np.int32), starts, zeros, TARGETS, zeros)
    expected, gradients = answer(examples, np.arange(3), Layers(*(it.astype("f") for it in layers)))
    assert expected == pytest.approx(np.tanh([estimate(it, layers) for it in LISTS]), abs=1e-5)

    for name, gradient in gradients._asdict().items():
        step = random.normal(0, 1e-7, gradient.shape)
        if name == "heads":
            step[1] = 0
        moved = layers._replace(**{name: getattr(layers, name) + step})
        assert np.sum(gradient * step) == pytest.approx(loss(moved) - loss(layers), rel=0.001), name


def test_descent_finds_the_floor_of_a_narrow_valley_that_lies_along_no_axis():
    random = np.random.default_rng(1)
    turn = np.linalg.qr(random.normal(size=(12, 12))).Q
    curvature = turn * np.geomspace(10, 100_000, 12) @ turn.T
    weights, optimiser = random.normal(size=(12, 20)).astype("f"), Soap((12, 20))
    for pace in np.linspace(0.1, 0, 400):
        weights -= pace * optimiser.step((curvature @ weights).astype("f"))
    assert np.abs(weights).max() < 0.02
