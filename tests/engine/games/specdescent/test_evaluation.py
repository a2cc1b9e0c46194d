"""The static evaluation, judged by its pass rate on positions with proved values.

Any trained network misjudges some positions. So when new weights fail here, mend the weights, and
leave the positions and the pass mark alone.
"""

from itertools import islice, product
from statistics import mean

import numpy as np
import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import PROVED
from plyworks_engine.weights.file import MIXER, OUTPUTS, Weights
from plyworks_engine.weights.tuning import AS_SHIPPED, Tuning, shipped_weights
from tests.engine.games.specdescent.samples import GAME, play, random_positions
from tests.support.reference import cases

ENGINE = Engine(table_mb=1)
PROVED_CASES = cases("specdescent_proved")

# By the mover's lead in pieces: the proved value that should score higher, and the other.
GROUPS = {"level": ("win", "loss"), "ahead": ("win", "draw"), "behind": ("draw", "loss")}
PASS_MARK = 0.95

DAMAGE = {
    "material alone": lambda blocks: {},
    "no mixer": lambda blocks: blocks | {MIXER: 0 * blocks[MIXER]},
    "wrong sign": lambda blocks: blocks | {OUTPUTS: -blocks[OUTPUTS]},
    "units out of place": lambda blocks: blocks | {OUTPUTS: np.roll(blocks[OUTPUTS], 1, axis=-1)},
}


def value(position, seat=1):
    return ENGINE.analyse(position, "score", Limits(depth=0), seat=seat).score


def pass_rates(seats, tuning):
    """For each group, the share of its pairs of a better and a worse position scored in order."""
    engine, scores = Engine(table_mb=1), {}
    engine.tune(tuning)
    for case in PROVED_CASES:
        if case["seats"] == seats:
            found = engine.analyse(play(case["position"]), "score", Limits(depth=0))
            scores.setdefault((case["group"], case["proved"]), []).append(found.score)
    return {
        group: mean(a > b for a, b in product(scores[group, better], scores[group, worse]))
        for group, (better, worse) in GROUPS.items()
    }


@pytest.mark.parametrize("seats", [2, 3])
def test_the_shipped_weights_put_proved_positions_in_order(seats):
    rates = pass_rates(seats, AS_SHIPPED)
    assert min(rates.values()) >= PASS_MARK, rates


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_broken_evaluation_misses_the_pass_mark(seats, damage):
    shipped = shipped_weights(GAME, seats)
    rates = pass_rates(seats, Tuning(Weights(shipped.about, DAMAGE[damage](shipped.blocks))))
    assert min(rates.values()) < PASS_MARK, rates


def test_a_sample_of_the_stored_values_is_proved_again():
    for case in PROVED_CASES[::20]:
        found = ENGINE.analyse(play(case["position"]), "prove", Limits(nodes=1_000_000))
        assert found.proved == case["proved"], case


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        pytest.param("R@a1+S/B@h7 -/- 1 0", "R@a1/B@h7 -/- 1 0", id="another piece"),
        pytest.param("R+N/B+S -/- 1 0", "S+N/B+S -/- 1 0", id="a stronger piece"),
        pytest.param("R1+N/B+S -/- 1 0", "R+N/B+S -/- 1 0", id="a Super"),
        pytest.param("R3+N/B+S -/- 1 0", "R1+N/B+S -/- 1 0", id="a higher Super"),
        pytest.param("R+R/R -/- 1 0", "R+R+S/R+S -/- 1 0", id="trading when ahead"),
        pytest.param("R@a1+R@b2/N@h8 -/- 1 0", "R@a1+R@b2/N@h8 -/- 1 120", id="time to win"),
        pytest.param("R+N/R+N/R+N -/-/- 1 0 2/2/2", "R/R/R+N -/-/- 1 0 2/2/2", id="no trade of 3"),
    ],
)
def test_the_evaluation_prefers(better, worse):
    assert value(play(better)) > value(play(worse))


def test_a_piece_that_the_mover_can_take_counts_as_lost():
    hanging = play("S@a1+S/Q@b2+S -/- 1 0")
    assert value(hanging) == value(hanging.after("a1b2")) > value(play("S@a1+S/Q@c4+S -/- 1 0"))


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
