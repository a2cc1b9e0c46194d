"""Fits the weights in `kamisado/kernel/weights.py`: `python -m benchmarks.tuning.kamisado`.

Positions come from seeded random setups, none of them the benchmark's. The engine labels them.

- SCORE is a logistic regression on who wins, as the proof search finds it.
- The DEFENCE weights rank a defender's moves in the exact search. Each move is searched
  alone, and the weights minimise the expected nodes until a move holds, when moves are drawn in
  proportion to the exponential of their rank.

Costs depend a little on the weights that the engine has, so a second fit differs from the first.
"""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from plyworks_engine.compilation import compile_kernels, load_kernel
from plyworks_engine.engine import DEFAULT_TABLE_MB, Engine
from plyworks_engine.games.kamisado.game import open_game
from plyworks_engine.games.kamisado.kernel.features import measure
from plyworks_engine.games.kamisado.kernel.states import board_of, encode
from plyworks_engine.games.kamisado.kernel.weights import Features, QuickFeatures
from plyworks_engine.games.kamisado.move_text import PASS, move_squares
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.questions import Limits
from plyworks_engine.scores import WIN
from plyworks_engine.search.root import Root
from plyworks_engine.search.workspace import Workspace

Array = NDArray[Any]

SEED = 20_001
GAMES = 1_000
_POINTS_TO_A_LOGIT = 100
_RANKS_TO_A_LOGIT = 15
_DEFENCE_DEPTH = 17  # Deep enough that node counts tell moves apart.
_SHRINKAGE = 3e-4

_engine = Engine()
_measure = numba.njit(lambda state: measure(board_of(state)))


class Defence(NamedTuple):
    features: tuple[int, ...]  # Of the position after the move, and then the rows that it goes.
    holds: bool
    nodes: int


def _features(position: KamisadoPosition) -> Features | None:
    """None where the engine needs no guess: at a pass, or within two plies of the end."""
    if position.outcome is not None or position.legal_moves() == [PASS]:
        return None
    if _engine.analyse(position, "score", Limits(depth=0)).proved:
        return None
    features: Features = _measure(encode(position))[1]
    return features


def _positions(random: Random) -> Iterator[KamisadoPosition]:
    """Games in which each move is random, or the choice of a shallow search."""
    for _ in range(GAMES):
        position = open_game("official").random_setup(random)
        position = position.after(random.choice(position.legal_moves()))
        while position.outcome is None:
            if _features(position) is not None:
                yield position
            if random.random() < 0.5:
                move = _engine.analyse(position, "score", Limits(depth=2), keep_tables=False).pv[0]
            else:
                children = {move: position.after(move) for move in position.legal_moves()}
                quiet = [move for move, child in children.items() if _features(child)]
                move = random.choice(quiet or list(children))
            position = position.after(move)


def _defences(position: KamisadoPosition) -> list[Defence]:
    compile_kernels("kamisado", ["solve"])
    workspace = Workspace(DEFAULT_TABLE_MB)
    root = Root(workspace, load_kernel(position.game.name), position)
    root.aim_for(-WIN)
    defences = []
    for move in position.legal_moves():
        if features := _features(position.after(move)):
            workspace.clear()
            workspace.start_budget(Limits())
            distance, _ = root.decide(root.read([move]), _DEFENCE_DEPTH, mover_attacks=False)
            origin, target = move_squares(move)
            rows = abs(target // 8 - origin // 8)
            holds = distance > _DEFENCE_DEPTH
            defences.append(Defence((*features, -8 * rows), holds, workspace.nodes))
    return defences


def _fit(features: Array, loss: Callable[[Array], tuple[float, Array]]) -> Array:
    """The weights that minimise a loss, given with its slope, of `features @ weights`."""
    scale = np.maximum(features.std(axis=0), 1)
    scaled = features / scale

    def objective(weights: Array) -> tuple[float, Array]:
        value, slope = loss(scaled @ weights)
        penalty = _SHRINKAGE * float(weights @ weights)
        return value + penalty, slope @ scaled + 2 * _SHRINKAGE * weights

    fitted = minimize(objective, np.zeros(len(scale)), jac=True, method="L-BFGS-B")
    return np.asarray(fitted.x / scale)


def fit_score(positions: list[KamisadoPosition]) -> Array:
    signs = np.array([np.sign(_engine.analyse(each, "prove").score) for each in positions])

    def loss(logits: Array) -> tuple[float, Array]:
        margins = signs * logits
        return np.logaddexp(0, -margins).mean(), -signs / (1 + np.exp(margins)) / len(signs)

    return _fit(np.array([_features(each) for each in positions]), loss)


def fit_defence(choices: list[list[Defence]], columns: list[int]) -> Array:
    group = np.repeat(np.arange(len(choices)), [len(moves) for moves in choices])
    features, holds, nodes = map(np.array, zip(*(m for c in choices for m in c), strict=True))

    def total(values: Array) -> Array:
        return np.bincount(group, values)[group]

    def loss(outlooks: Array) -> tuple[float, Array]:
        odds = np.exp(np.clip(total(outlooks) / total(np.ones(len(group))) - outlooks, -30, 30))
        # A move is searched if it is drawn before every other move that holds.
        rivals = total(odds * holds) + odds * ~holds
        chance = odds / rivals
        expected = np.bincount(group, chance * nodes)
        share = chance * nodes / expected[group]
        slope = share * (1 - chance * ~holds) - holds * odds * total(share / rivals)
        return np.log(expected).mean(), -slope / len(choices)

    return _fit(features[:, columns], loss)


def _whole(weights: Array, scale: int) -> list[int]:
    return [round(16 * scale * weight) for weight in weights]


def main() -> None:
    positions = list(_positions(Random(SEED)))
    choices = [
        moves for moves in map(_defences, positions) if moves[1:] and any(m.holds for m in moves)
    ]
    print(f"# From {len(positions):,} positions and {len(choices):,} choices of a defence.")
    print(f"SCORE = Features{tuple(_whole(fit_score(positions), _POINTS_TO_A_LOGIT))}")
    names = [*Features._fields, "rows"]
    *defence, rows = _whole(fit_defence(choices, list(range(len(names)))), _RANKS_TO_A_LOGIT)
    print(f"DEFENCE = Features{tuple(defence)}\nDEFENCE_ROWS = {rows}")
    quick = fit_defence(choices, [names.index(name) for name in QuickFeatures._fields])
    print(f"QUICK_DEFENCE = QuickFeatures{tuple(_whole(quick, _RANKS_TO_A_LOGIT))}")


if __name__ == "__main__":
    main()
