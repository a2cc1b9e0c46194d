"""Plays SpecDescent games between two seats, and writes their positions for the fitting.

python -m tools.specdescent.selfplay GAMES.npy --games 5000 --seed 1
"""

import argparse
import random
from collections.abc import Iterator
from itertools import combinations_with_replacement, count
from pathlib import Path

import numpy as np

from plyworks_engine.engine import Engine
from plyworks_engine.questions import Limits
from plyworks_engine.scores import final_score
from plyworks_engine.specdescent.armies import ARMY_PRICE, ARMY_SIZE
from plyworks_engine.specdescent.game import open_game
from plyworks_engine.specdescent.kernel.encoding import encode
from plyworks_engine.specdescent.kernel.state import DROP_SOURCE, SOURCE_SHIFT, SUPER_SOURCE
from plyworks_engine.specdescent.kernel.tables import kind_of
from plyworks_engine.specdescent.moves import Drop, Move, read_move

# A line holds the state without its address, and then these.
SCORE, CAPTURES, IS_RANDOM, IS_LAST, BEST_MOVE = range(9, 14)

# The chance of a random move, which shows the network positions that the engine would avoid.
_EARLY_CHANCE, _EARLY_PLIES, _LATER_CHANCE = 0.3, 4, 0.015

_GAME = open_game(None, None)
_PRICES = {letter: kind.price for letter, kind in _GAME.roster.types.items()}
_ARMIES = {
    letters: price
    for letters in combinations_with_replacement(_PRICES, ARMY_SIZE[2])
    if (price := sum(_PRICES[letter] for letter in letters)) <= ARMY_PRICE[2]
}


def random_army(rng: random.Random) -> str:
    """Any legal army, and more often a dear one."""
    (letters,) = rng.choices(list(_ARMIES), [1.5**price for price in _ARMIES.values()])
    return "".join(
        letter + ("" if letter in letters[:place] else rng.choice(["", "1", "2", "3", "3"]))
        for place, letter in enumerate(letters)
    )


def _code(move: Move) -> int:
    if isinstance(move, Drop):
        source = DROP_SOURCE + kind_of(move.piece, _GAME.roster)
    else:
        source = move.origin + SUPER_SOURCE * move.is_super
    return source << SOURCE_SHIFT | move.target


def play(engine: Engine, rng: random.Random, nodes: int) -> Iterator[tuple[int, ...]]:
    position = _GAME.start(f"{random_army(rng)}/{random_army(rng)}")
    engine.clear()
    for ply in count():
        state = encode(position)[:SCORE]
        if (score := final_score(position, position.seat)) is not None:
            yield (*state, score, False, False, True, 0)
            return
        finding = engine.analyse(position, "score", Limits(nodes=nodes))
        best = read_move(finding.pv[0])
        is_random = rng.random() < (_EARLY_CHANCE if ply < _EARLY_PLIES else _LATER_CHANCE)
        yield (*state, finding.score, best.target in position.owners, is_random, False, _code(best))
        move = rng.choice(position.legal_moves()) if is_random else finding.pv[0]
        position = position.after(move)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--games", type=int, default=5_000)
    parser.add_argument("--nodes", type=int, default=1_200, help="for each move")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    engine, rng = Engine(table_mb=1), random.Random(arguments.seed)
    games = [np.array(list(play(engine, rng, arguments.nodes))) for _ in range(arguments.games)]
    np.save(arguments.out, np.concatenate(games))


if __name__ == "__main__":
    main()
