from itertools import islice

import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import PROVED
from tests.engine.games.specdescent.samples import GAME, play, random_positions

ENGINE = Engine(table_mb=1)


def value(position, seat=1):
    return ENGINE.analyse(position, "score", Limits(depth=0), seat=seat).score


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        pytest.param("R@a1+S/B@h7 -/- 1 0", "R@a1/B@h7 -/- 1 0", id="another piece"),
        pytest.param("R+N/B+S -/- 1 0", "S+N/B+S -/- 1 0", id="a stronger piece"),
        pytest.param("R1+N/B+S -/- 1 0", "R+N/B+S -/- 1 0", id="a Super"),
        pytest.param("R3+N/B+S -/- 1 0", "R1+N/B+S -/- 1 0", id="a higher Super"),
        pytest.param(
            "R@a1/N@e5 g234567h234567/- 1 0",
            "R@a1/N@e5 a2345678b1c1d1e1f1g1/- 1 0",
            id="room to move",
        ),
        pytest.param("R+R/R -/- 1 0", "R+R+S/R+S -/- 1 0", id="trading when ahead"),
        pytest.param("R@a1+R@b2/N@h8 -/- 1 0", "R@a1+R@b2/N@h8 -/- 1 120", id="time to win"),
        pytest.param("R@c2+R@h3/N@d4+R -/- 1 0", "R@c2+R@f3/N@d4+R -/- 1 0", id="no fork"),
        pytest.param("R+N/R/R -/-/- 1 0 2/2/2", "R+N/R+N/R+N -/-/- 1 0 2/2/2", id="weak rivals"),
        pytest.param("R+N/R+N/R+N -/-/- 1 0 2/2/2", "R/R/R+N -/-/- 1 0 2/2/2", id="no trade of 3"),
    ],
)
def test_the_evaluation_prefers(better, worse):
    assert value(play(better)) > value(play(worse))


def test_a_piece_that_the_mover_can_take_counts_as_lost():
    assert value(play("S@a1+R/Q@b2+S -/- 1 0")) > 0 > value(play("S@a1+R/Q@c4+S -/- 1 0"))


def test_a_piece_is_valued_by_its_moves_and_not_by_its_price():
    bargain = open_game(None, GAME.variant.roster.replace("price = 9", "price = 1"))
    assert value(bargain.start("QSS/SSS")) == value(GAME.start("QSS/SSS")) > 0


def test_mirror_images_score_alike_and_two_seats_score_opposite():
    for position in islice(random_positions(games=1), 0, None, 3):
        score = value(position)
        if position.seats == 2:
            assert value(position, seat=2) == -score
        if abs(score) < PROVED:
            assert value(position.canonical().position) == score
