"""Plays SpecDescent games between two seats, and writes their positions for the fitting.

One round of fitting is:

    python -m tools.specdescent.selfplay games-1.npy --games 5000 --nodes 1200 --seed 1
    python -m tools.specdescent.fit_network games-*.npy
    python -m tools.specdescent.fit_ranks games-1.npy

Both fits overwrite the kernel's stored weights, which take effect without compiling. Judge new ones
with `python -m benchmarks specdescent_progress --rival-engine OLD_PLYWORKS`.

The stored network comes from about 15,000 games between random legal armies of the default roster,
in three rounds at 1,200 to 2,000 nodes a move. The ranks come from 40,000 positions of the second.
"""

import argparse
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.armies import affordable_armies
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.kernel.encoding import encode
from plyworks_engine.games.specdescent.kernel.state import DROP_SOURCE, SOURCE_SHIFT, SUPER_SOURCE
from plyworks_engine.games.specdescent.kernel.tables import kind_of
from plyworks_engine.games.specdescent.moves import Drop, Move, read_move
from plyworks_engine.questions import Limits
from plyworks_engine.scores import final_score

# A line holds the state without its address, and then these.
SCORE, CAPTURES, IS_RANDOM, IS_LAST, BEST_MOVE = range(9, 14)

# The chance of a random move, which shows the network positions that the engine would avoid.
_EARLY_CHANCE, _EARLY_PLIES, _LATER_CHANCE = 0.3, 4, 0.015

_GAME = open_game(None, None)
_ARMIES = {
    letters: sum(_GAME.roster.types[letter].price for letter in letters)
    for letters in affordable_armies(_GAME.roster, 2)
}


def draw_armies(count: int, seed: int) -> list[str]:
    rng = random.Random(f"armies {seed}")
    return [f"{_random_army(rng)}/{_random_army(rng)}" for _ in range(count)]


def _random_army(rng: random.Random) -> str:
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


def _play(engine: Engine, armies: str, rng: random.Random, nodes: int) -> Iterator[tuple[int, ...]]:
    position = _GAME.start(armies)
    engine.clear()
    for ply in itertools.count():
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


def play_games(count: int, nodes: int, seed: int) -> NDArray[np.int64]:
    engine, rng = Engine(table_mb=1), random.Random(seed)
    games = [np.array(list(_play(engine, it, rng, nodes))) for it in draw_armies(count, seed)]
    return np.concatenate(games)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--games", type=int, default=5_000)
    parser.add_argument("--nodes", type=int, default=1_200, help="for each move")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    np.save(arguments.out, play_games(arguments.games, arguments.nodes, arguments.seed))


if __name__ == "__main__":
    main()
