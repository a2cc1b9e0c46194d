from itertools import islice
from random import Random

import numpy as np
import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.kernel.likeness import model_of
from plyworks_engine.learning.fitting import Learner, batches
from plyworks_engine.questions import Limits
from plyworks_engine.scores import DRAW_OF_THREE, SCALE
from plyworks_engine.weights.file import About
from plyworks_engine.weights.tuning import AS_SHIPPED, Tuning
from tests.engine.games.specdescent.samples import GAME, play, random_positions

ENGINE = Engine(table_mb=1)


def with_piece(moves, supers="[]"):
    piece = f'[[pieces]]\nletter = "X"\nprice = 1\nmoves = "{moves}"\nsupers = {supers}\n'
    return open_game(None, f"{GAME.variant.roster}\n{piece}")


def search(position, tuning=AS_SHIPPED, keep_tables=False, **limits):
    ENGINE.tune(tuning)
    return ENGINE.analyse(position, "score", Limits(**limits), keep_tables=keep_tables)


def estimate(position, tuning=AS_SHIPPED):
    return search(position, tuning, depth=0).score


@pytest.mark.parametrize(
    ("moves", "model"), [("W", "S"), ("NfW", "N"), ("B4", "B"), ("R5", "R"), ("QN", "Q")]
)
def test_a_new_piece_has_the_move_order_of_the_standard_one_most_like_it(moves, model):
    assert list(GAME.roster.types)[model_of(with_piece(moves).roster.types["X"].moves)] == model


def test_a_standard_piece_under_another_letter_is_judged_alike():
    text = "{}@c3+N/B@f5+S d4/e6 1 4"
    renamed = play(text.format("X"), game=with_piece("WW"))
    assert estimate(renamed) == estimate(play(text.format("R")))


def test_a_piece_that_no_training_has_seen_is_worth_more_the_more_it_can_do():
    values = [estimate(with_piece(moves).start("XSS/RBN")) for moves in ("D", "WA", "NZ", "QN")]
    assert values == sorted(set(values))


def test_a_draw_among_three_is_worth_a_third_of_a_point_and_not_a_half():
    at_the_limit = play("R@a1/N@h5/B@c8 -/-/- 1 191 0/0/0")
    assert search(at_the_limit, Tuning(None, {"DrawAversion": 0}), depth=1).score == DRAW_OF_THREE
    assert (1 + np.tanh(DRAW_OF_THREE / SCALE)) / 2 == pytest.approx(1 / 3, abs=0.001)


def test_every_search_parameter_steers_the_search():
    positions = [it for it in islice(random_positions(games=1), 0, None, 9) if not it.outcome]
    positions += [GAME.start("R2RN1/M3NS3"), play("R@a1/N@h5/B@c8 -/-/- 1 190 0/0/0")]

    def trace(**values):
        return [search(it, Tuning(None, values), depth=6) for it in positions[-4:]]

    usual = trace()
    for name, default, least, most, _ in GAME.search_parameters:
        assert least <= default <= most
        assert trace(**{name: default}) == usual
        assert trace(**{name: least if default - least > most - default else most}) != usual, name


def test_a_kept_table_never_answers_for_another_tuning():
    position, keen = GAME.start("R2RN1/M3NS3"), Tuning(None, {"Margin": 0})
    alone = search(position, keen, depth=5)
    search(position, depth=7)
    assert search(position, keen, keep_tables=True, depth=5).nodes > alone.nodes / 2


@pytest.mark.parametrize("seats", [2, 3])
def test_a_fit_learns_and_the_compiled_network_computes_what_was_fitted(seats):
    game, random = with_piece("fNbW", '["DD"]'), Random(seats)
    practice, starts = ENGINE.practice(game), [game.random_setup(random, seats) for _ in range(12)]
    games = [practice.play(it, [AS_SHIPPED] * seats, 20, dice=1) for it in starts]
    examples = practice.examples([it.text for it in starts], games)
    (batch,) = batches(examples, 10**6, np.random.default_rng(1))
    learner = Learner(game.inputs(), None, None)
    before = np.mean((learner.expect(batch) - batch[2]) ** 2)
    for _ in range(30):
        learner.learn(batch, 1)
    assert np.mean((learner.expect(batch) - batch[2]) ** 2) < before / 2

    trained = Tuning(learner.weights(About.of(game, seats, 0, 0)))
    for start, lines in zip(starts, games, strict=True):
        first_ply = practice.examples([start.text], [lines[[0, -1]]])
        (batch,) = batches(first_ply, 10, np.random.default_rng(1))
        computed = np.tanh(estimate(start, trained) / SCALE)
        assert np.abs(learner.expect(batch) - computed).min() < 0.02
