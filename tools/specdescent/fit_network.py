"""Fits the SpecDescent network to self-play games, and writes its weights.

    python -m tools.specdescent.fit_network GAMES.npy [GAMES.npy …]

The target for a position is its TD(λ) return: a blend of the scores that the search gave it and
the later positions of its game, and in the end the result. The loss is the cross-entropy.
"""

import argparse
from importlib.resources import files
from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.kernel import features, network, rows, tables
from plyworks_engine.games.specdescent.kernel.state import DescentState
from plyworks_engine.native.pointers import words_at
from plyworks_engine.scores import PROVED
from tools.specdescent.factors import factor_matrix
from tools.specdescent.selfplay import CAPTURES, IS_LAST, IS_RANDOM, SCORE

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

SCALE = 500  # A score of s stands for an expected result, from -1 to 1, of tanh(s / SCALE).
DISCOUNT = 0.997  # For each ply, so that a nearer win is worth more.
BATCH = 4096
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.1
HELD_OUT = 0.03  # The last so many of the positions, which come from games of their own.


def returns(games: Integers, blend: float) -> Floats:
    """Each position's target, for its mover. What follows a random move says nothing of it."""
    scores = games[:, SCORE]
    is_proved = np.abs(scores) >= PROVED
    targets = np.where(is_proved, np.sign(scores), np.tanh(scores / SCALE)).tolist()
    stands_alone = (games[:, IS_RANDOM] | games[:, IS_LAST]).tolist()
    for at in reversed(range(len(targets))):
        if not stands_alone[at]:
            targets[at] += blend * (-DISCOUNT * targets[at + 1] - targets[at])
    return np.array(targets, np.float32)


@numba.njit  # type: ignore[untyped-decorator]
def _list_all(games: Integers, address: int, found: Integers, starts: Integers) -> None:
    for at, it in enumerate(games):
        state = DescentState(it[0], it[1], it[2], it[3], it[4], it[5], it[6], it[7], it[8], address)
        room = words_at(found.ctypes.data + 8 * starts[at])
        starts[at + 1] = starts[at] + features.list_features(state, 3 - state.seat, room)


def feature_matrix(games: Integers) -> sparse.csr_array:
    """A line for each position, whose first entry is its ARMIES row."""
    game = open_game(None, None)
    found = np.zeros((len(games) + 1) * features.MOST_FEATURES, np.int64)
    starts = np.zeros(len(games) + 1, np.int64)
    _list_all(games, tables.tables_address(game.roster), found, starts)
    numbers = found[: starts[-1]].astype(np.int32)
    entries = (np.ones(len(numbers), np.float32), numbers, starts.astype(np.int32))
    return sparse.csr_array(entries, shape=(len(games), rows.COUNT))


class Model:
    """The network in floating point. Each row is a sum of factors that it shares with others."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.sharing = factor_matrix()
        self.factors = rng.normal(0, 0.008, (self.sharing.shape[1], network.WIDTH)).astype("f")
        self.factors[0] = 0.3  # Every position has it once, so all units start out active.
        signs = np.resize(np.array([0.4, -0.4], np.float32), network.WIDTH)
        self.outputs = np.tile(signs, (rows.PIECES, 1))
        self._moments = [np.zeros((2, *it.shape), "f") for it in (self.factors, self.outputs)]
        self._steps = 0

    def forward(self, batch: sparse.csr_array) -> tuple[Floats, Floats, Floats]:
        """The hidden units, their output weights, and the expected results."""
        hidden = np.clip(batch @ (self.sharing @ self.factors), 0, 1)
        outputs = self.outputs[batch.indices[batch.indptr[:-1]]]
        return hidden, outputs, np.tanh(np.einsum("ij,ij,ij->i", hidden, hidden, outputs))

    def learn(self, batch: sparse.csr_array, targets: Floats, rate: float) -> None:
        """One step of AdamW."""
        hidden, outputs, expected = self.forward(batch)
        errors = (expected - targets)[:, None] * hidden
        by_factor = self.sharing.T @ (batch.T @ (2 * errors * outputs * (hidden < 1)))
        armies = batch.indices[batch.indptr[:-1]] == np.arange(rows.PIECES)[:, None]
        by_output = armies.astype(np.float32) @ (errors * hidden)
        self._steps += 1
        step = rate * (1 - 0.999**self._steps) ** 0.5
        for weights, slope, (mean, power) in zip(
            (self.factors, self.outputs), (by_factor, by_output), self._moments, strict=True
        ):
            mean += 0.1 * (slope - mean)
            power += 0.001 * (slope * slope - power)
            # The large constant slows the factors that few positions have.
            weights -= step * mean / (np.sqrt(power) + 0.3)
        self.factors *= 1 - rate * WEIGHT_DECAY

    def in_integers(self) -> NDArray[np.int16]:
        to_score = SCALE * 2 ** (network.OUTPUT_SHIFT + network.SQUARE_SHIFT) / network.ONE**2
        weights = np.vstack([self.sharing @ self.factors * network.ONE, self.outputs * to_score])
        rounded: NDArray[np.int16] = np.round(weights).astype(np.int16)
        return rounded


def fit(matrix: sparse.csr_array, targets: Floats, epochs: int) -> Model:
    rng = np.random.default_rng(1)
    model, used = Model(rng), int(len(targets) * (1 - HELD_OUT))
    for epoch in range(epochs):
        order = rng.permutation(used)
        for start in range(0, used, BATCH):
            chosen, progress = order[start : start + BATCH], (epoch + start / used) / epochs
            model.learn(matrix[chosen], targets[chosen], LEARNING_RATE * (1 - progress))
        seen, unseen = (
            np.mean((model.forward(matrix[part])[2] - targets[part]) ** 2)
            for part in (order[:50_000], np.arange(used, len(targets)))
        )
        print(f"epoch {epoch + 1}: squared error {seen:.5f}, held out {unseen:.5f}", flush=True)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", type=Path, help="files from tools.specdescent.selfplay")
    parser.add_argument("--blend", type=float, default=0.85, help="λ: weight of later positions")
    parser.add_argument("--epochs", type=int, default=10)
    stored = files("plyworks_engine.games.specdescent.kernel") / network.WEIGHTS_FILE
    parser.add_argument("--out", type=Path, default=str(stored))
    arguments = parser.parse_args()

    games = np.concatenate([np.load(path) for path in arguments.games])
    targets = returns(games, arguments.blend)
    # The search plays captures out, so the network need judge only the positions in between.
    quiet = (games[:, CAPTURES] | games[:, IS_LAST]) == 0
    model = fit(feature_matrix(games[quiet]), targets[quiet], arguments.epochs)
    np.save(arguments.out, model.in_integers())


if __name__ == "__main__":
    main()
