"""Games, rosters and positions that the SpecDescent tests share."""

import random
from collections.abc import Iterator

from hypothesis import settings

from plyworks_engine.api.replay import replay_moves
from plyworks_engine.games.specdescent.game import SpecDescent, open_game
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from tests.support.reference import cases

# Lopsided pieces, riders whose lines overlap, and types with few Supers or none.
FAIRY_ROSTER = """
name = "fairy"

[[pieces]]
letter = "H"
name = "Nightrider"
price = 5
moves = "NN"
supers = ["K", "fQ2"]

[[pieces]]
letter = "D"
name = "Dragoon"
price = 4
moves = "W3DDAA"
supers = ["HH", "GG", "ZZCC"]

[[pieces]]
letter = "C"
name = "Crab"
price = 2
moves = "ffNlWbrB"
supers = ["rR"]

[[pieces]]
letter = "K"
name = "Commoner"
price = 3
moves = "K"
"""

GAME = open_game(None, None)
FAIRY = open_game(None, FAIRY_ROSTER)

STARTS = [
    (GAME, "R2RN1/M3NS3"),
    (GAME, "B1M1S/Q2SS"),
    (GAME, "B3N3N/R3S2B2"),
    (GAME, "B1M1/Q2S3/R3N2"),
    (GAME, "S1S/S2N/RR"),
    (FAIRY, "H2D3C1/D1DK"),
    (FAIRY, "H1C1/D2C/C1D3"),
]

fuzz = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def reference(name: str) -> list[dict]:
    return cases(f"specdescent_{name}")


def play(start: str, moves: str = "", game: SpecDescent = GAME) -> SpecDescentPosition:
    """The position after the moves, from armies or a position text."""
    position = game.parse_position(start)
    for _, later in replay_moves(position, moves):
        position = later
    return position


def random_positions(games: int) -> Iterator[SpecDescentPosition]:
    """Every position of some seeded random games from each of `STARTS`, the last included."""
    for game, armies in STARTS:
        for seed in range(games):
            rng = random.Random(f"{armies} {seed}")
            position = game.start(armies)
            yield position
            while moves := position.legal_moves():
                position = position.after(rng.choice(moves))
                yield position
