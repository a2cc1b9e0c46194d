"""Fits the weights that order SpecDescent's quiet moves to the moves that self-play chose.

    python -m tools.specdescent.fit_ranks GAMES.npy [GAMES.npy …]

The model is a softmax over each position's quiet moves, fitted by maximum likelihood.
"""

import argparse
from importlib.resources import files
from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.kernel import ordering, rows, state, tables
from plyworks_engine.native.pointers import advance, words_at
from plyworks_engine.scores import PROVED
from plyworks_engine.search.hooks import MAX_MOVES, MOVE_BITS, MOVE_MASK
from tools.specdescent.selfplay import BEST_MOVE, CAPTURES, IS_LAST, SCORE

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

POSITIONS = 40_000
SHAPE = (rows.MODELS, 3, tables.TRAITS)
RIDGE = 0.5
RANKS_TO_A_NAT = 256


@numba.njit  # type: ignore[untyped-decorator]
def _list_traits(games: Integers, address: int, moves: Integers, lines: NDArray[np.int16]) -> int:
    """Writes a line for each quiet move: its traits, its weights' number, and 1 for the best.

    A rank is linear in the weights, so with one weight at 1 and the rest at 0 it is that trait.
    A position's lines are followed by one with the number -1. Returns how many lines there are.
    """
    end = 0
    for it in games:
        here = state.DescentState(
            it[0], it[1], it[2], it[3], it[4], it[5], it[6], it[7], it[8], address
        )
        first = end
        for trait in range(tables.TRAITS):
            for slot in range(state.SLOTS):
                weights = advance(state.block_of(here, slot, here.seat), tables.RANKS)
                for number in range(3 * tables.TRAITS):
                    weights[number] = number % tables.TRAITS == trait
            end = first
            for entry in moves[: ordering.list_tries(here, words_at(moves.ctypes.data), 1)]:
                move = entry & MOVE_MASK
                if not state.slots_holding(here.places, move & state.SQUARE_MASK):
                    block = state.block_of(here, state.moving_slot(here, move), here.seat)
                    way = min(move // (state.SUPER_SOURCE << state.SOURCE_SHIFT), tables.DROP)
                    lines[end, trait] = entry >> MOVE_BITS
                    lines[end, -2] = 3 * block[tables.MODEL] + way
                    lines[end, -1] = move == it[BEST_MOVE]
                    end += 1
        if lines[first:end, -1].sum() == 1:
            lines[end, -2] = -1
            end += 1
        else:
            end = first
    return end


def instructive(games: Integers) -> Integers:
    """Those with a quiet best move. In a certain draw or loss, any move will do."""
    matters = (games[:, SCORE] != 0) & (games[:, SCORE] > -PROVED)
    chosen: Integers = games[matters & ((games[:, CAPTURES] | games[:, IS_LAST]) == 0)]
    return chosen


def fit(games: Integers) -> Floats:
    game = open_game(None, None)  # Its own tables, since their weights are overwritten.
    lines = np.zeros((len(games) * 200, tables.TRAITS + 2), np.int16)
    address = tables.tables_address(game.roster)
    lines = lines[: _list_traits(games, address, np.zeros(MAX_MOVES, np.int64), lines)]
    ends = np.flatnonzero(lines[:, -2] < 0)
    counts = np.diff(ends, prepend=-1) - 1
    starts, lines = np.cumsum(counts) - counts, np.delete(lines, ends, axis=0)

    spread = lines[:, :-2].std(axis=0).clip(0.5)  # Traits of like size converge sooner.
    columns = lines[:, -2:-1].astype(np.int32) * tables.TRAITS + np.arange(tables.TRAITS)
    traits = sparse.csr_array(
        ((lines[:, :-2] / spread).ravel(), columns.ravel(), np.arange(len(lines) + 1) * SHAPE[2]),
        shape=(len(lines), int(np.prod(SHAPE))),
    )
    traits.eliminate_zeros()
    is_best = lines[:, -1].astype(float)

    def loss(parts: Floats) -> tuple[float, Floats]:
        """The last of the parts is common to all pieces and ways, so that rare ones lean on it."""
        own, common = parts[: -SHAPE[2]], parts[-SHAPE[2] :]
        ranks = traits @ (own + np.resize(common, own.shape))
        odds = np.exp(ranks)
        totals = np.add.reduceat(odds, starts)
        slope = traits.T @ (odds / np.repeat(totals, counts) - is_best)
        slopes = np.append(slope + 2 * RIDGE * own, slope.reshape(-1, SHAPE[2]).sum(axis=0))
        return np.log(totals).sum() - ranks @ is_best + RIDGE * own @ own, slopes

    start = np.zeros(traits.shape[1] + SHAPE[2])
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    print(f"nats a move: {found.fun / len(starts):.3f}, by chance {np.log(counts).mean():.3f}")
    weights: Floats = (found.x[: -SHAPE[2]].reshape(SHAPE) + found.x[-SHAPE[2] :]) / spread
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", type=Path, help="files from tools.specdescent.selfplay")
    stored = files("plyworks_engine.games.specdescent.kernel") / tables.RANKS_FILE
    parser.add_argument("--out", type=Path, default=str(stored))
    arguments = parser.parse_args()

    games = np.concatenate([np.load(path) for path in arguments.games])
    weights = fit(np.random.default_rng(1).permutation(instructive(games))[:POSITIONS])
    np.save(arguments.out, np.round(weights * RANKS_TO_A_NAT).astype(np.int16))


if __name__ == "__main__":
    main()
