"""The built-in games pass the checks of `check-game`, from every kind of start."""

import random

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.conformance import check_game
from plyworks_engine.games import open_game
from plyworks_engine.search import hooks
from tests.engine.games.kamisado.samples import LADDER, OFFICIAL, crowded_positions, sumo_setup

SPECDESCENT = open_game(Variant("specdescent"))

# How to make a start, how many games to play from it, and the most plies that one can last.
STARTS = {
    "kamisado ladder": (LADDER.random_setup, 20, 2 * 97),
    "kamisado official": (OFFICIAL.random_setup, 20, 16 * 97),
    "kamisado sumos": (sumo_setup, 20, hooks.NEVER),
    "kamisado crowded sumos": (
        lambda rng: next(crowded_positions(OFFICIAL, 1, sumos=True, seed=rng.random())),
        60,
        hooks.NEVER,
    ),
    "specdescent for two": (lambda rng: SPECDESCENT.start("R2RN1/M3NS3"), 2, 6 * 128),
    "specdescent for three": (lambda rng: SPECDESCENT.start("B1M1/Q2S3/R3N2"), 2, 6 * 192),
}


pytestmark = pytest.mark.parametrize("kind", STARTS)


def test_the_game_passes_every_check(kind):
    start, count, _ = STARTS[kind]
    rng = random.Random(kind)
    verdicts = list(check_game([start(rng) for _ in range(count)], plies=1))
    assert [it for it in verdicts if it.status != "passed"] == []
    assert len(verdicts) == 15


def test_games_are_no_longer_than_their_rules_allow(kind):
    start, count, longest = STARTS[kind]
    rng = random.Random(kind)
    for position in (start(rng) for _ in range(count)):
        for _ in range(longest):
            position = position.after(rng.choice(position.legal_moves()))
            if position.outcome:
                break
        assert position.outcome
        assert [len(row) for row in position.diagram().rows] == [8] * 8
