"""Turns a weights file's blocks into the quantised NNUE that the searches read."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.api.capabilities import Inputs
from plyworks_engine.nnue.architecture import (
    DOUBLING,
    MIXER_SHIFT,
    ONE,
    OUTPUT_SHIFT,
    SQUARE_SHIFT,
    WIDTH,
)
from plyworks_engine.weights.file import HEADS, MIXER, OUTPUTS, PLAIN, UNIT, Weights

Array = NDArray[Any]

_CACHE_LINE = 64


class Sharing:
    """The linear map from the blocks' weights to the rows."""

    def __init__(self, inputs: Inputs, dtype: type) -> None:
        self._count, self._dtype = inputs.size, dtype
        self._parts = []
        for block in inputs.blocks:
            # In whole sixteenths, float64 makes no rounding error, on any processor.
            kinds, facts = (np.round(16 * np.array(it)) / 16 for it in (block.kinds, block.facts))
            firsts = block.first + block.stride * np.arange(len(kinds))
            numbers = (firsts[:, None] + np.arange(len(facts))).ravel()
            self._parts.append((block.name, numbers, kinds.astype(dtype), facts.astype(dtype)))

    def rows(self, blocks: Mapping[str, Array]) -> Array:
        rows: Array = np.zeros((self._count, WIDTH), self._dtype)
        if PLAIN in blocks:
            rows += blocks[PLAIN]
        for name, numbers, kinds, facts in self._parts:
            if name in blocks:
                by_fact = (facts @ blocks[name]).reshape(kinds.shape[1], -1)
                rows[numbers] += (kinds @ by_fact).reshape(-1, WIDTH)
        return rows

    def gradients(self, by_row: Array) -> dict[str, Array]:
        """The blocks' gradients, from the rows'."""
        gradients: dict[str, Array] = {} if self._parts else {PLAIN: by_row}
        for name, numbers, kinds, facts in self._parts:
            by_fact = kinds.T @ by_row[numbers].reshape(len(kinds), -1)
            gradient = facts.T @ by_fact.reshape(-1, len(facts), WIDTH)
            gradients[name] = gradients[name] + gradient if name in gradients else gradient
        return gradients


def output_layers(block: Array) -> Array:
    layers: Array = block[0] + block[1:]
    return layers


class Network:
    """Its `address` holds for as long as it lives."""

    def __init__(self, weights: Weights, inputs: Inputs) -> None:
        blocks = {name: it / UNIT for name, it in weights.blocks.items()}
        units = inputs.scale, DOUBLING / math.log(2)
        zeros = np.zeros_like(blocks[OUTPUTS])
        heads = [
            output_layers(blocks.get(it, zeros)) * unit
            for it, unit in zip(HEADS, units, strict=True)
        ]
        self._rows = _aligned(Sharing(inputs, np.float64).rows(blocks) * ONE)
        self._outputs = _aligned(np.hstack(heads) * 2 ** (OUTPUT_SHIFT + SQUARE_SHIFT) / ONE**2)
        pairs = blocks.get(MIXER, np.zeros(2 * WIDTH * WIDTH)).reshape(WIDTH, 2, WIDTH)
        self._mixer = _aligned(pairs.transpose(0, 2, 1) * 2**MIXER_SHIFT)
        addresses = [it.ctypes.data for it in (self._rows, self._mixer, self._outputs)]
        self._header = np.array([*addresses, inputs.outputs])
        self.address: int = self._header.ctypes.data


def in_shorts(numbers: Array) -> NDArray[np.int16]:
    shorts: NDArray[np.int16] = np.round(numbers).clip(-(2**15), 2**15 - 1).astype(np.int16)
    return shorts


def _aligned(numbers: Array) -> NDArray[np.int16]:
    spare = np.zeros(numbers.size + _CACHE_LINE, np.int16)
    start = -spare.ctypes.data % _CACHE_LINE // 2
    spare[start : start + numbers.size] = in_shorts(numbers).ravel()
    return spare[start : start + numbers.size]
