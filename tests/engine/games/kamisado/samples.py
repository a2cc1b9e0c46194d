"""Games and positions that the Kamisado tests share."""

import random
from collections.abc import Iterator

from plyworks_engine.api.replay import replay_moves
from plyworks_engine.games.kamisado.board import Towers
from plyworks_engine.games.kamisado.game import open_game
from plyworks_engine.games.kamisado.position import KamisadoPosition

LADDER = open_game("ladder")
OFFICIAL = open_game("official")
GAMES = {"ladder": LADDER, "official": OFFICIAL}


def play(position, moves):
    for _, later in replay_moves(position, moves):
        position = later
    return position


def random_ranks(rng):
    return tuple(rng.choice((0, 0, 0, 1, 1, 2, 3)) for _ in range(16))


def sumo_setup(rng):
    squares = OFFICIAL.random_setup(rng).towers.squares
    return KamisadoPosition(OFFICIAL, Towers(squares, random_ranks(rng)), 1)


def crowded_positions(game, count, *, sumos=False, seed=0) -> Iterator[KamisadoPosition]:
    """Unfinished positions in which two walls face each other, so passes and deadlocks abound."""
    rng = random.Random(f"{game.rules} {sumos} {seed}")
    while count:
        first = 8 * rng.randint(1, 3)
        files = rng.choice((range(5), range(3, 8), range(6), range(8)))
        area = [first + 8 * row + file for row in range(4) for file in files]
        squares = sorted(rng.sample(area, 16), key=lambda square: square // 8 + 2 * rng.random())
        towers = Towers(
            (*rng.sample(squares[:8], 8), *rng.sample(squares[8:], 8)),
            random_ranks(rng) if sumos else (0,) * 16,
        )
        position = KamisadoPosition(game, towers, rng.randint(1, 2), rng.randrange(8))
        if position.outcome is None and not any(
            position.after(move).outcome and not position.after(move).deadlocked
            for move in position.legal_moves()
        ):
            count -= 1
            yield position
