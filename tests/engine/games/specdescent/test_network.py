import numpy as np
import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.kernel import network, rows
from plyworks_engine.games.specdescent.kernel.features import MOST_FEATURES
from plyworks_engine.games.specdescent.kernel.likeness import likeness, models
from plyworks_engine.questions import Limits
from tests.engine.games.specdescent.samples import GAME, play
from tools.specdescent import fit_network, fit_ranks, selfplay

ENGINE = Engine(table_mb=1)


def with_piece(moves):
    piece = f'[[pieces]]\nletter = "X"\nprice = 1\nmoves = "{moves}"\n'
    return open_game(None, f"{GAME.variant.roster}\n{piece}")


def estimate(position):
    return ENGINE.analyse(position, "score", Limits(depth=0)).score


def test_every_standard_piece_is_its_own_model():
    for number, kind in enumerate(models()):
        for level in range(4):
            assert likeness(kind, level) == (number, level, 0)


@pytest.mark.parametrize(
    ("moves", "model"), [("W", "S"), ("NfW", "N"), ("B4", "B"), ("R5", "R"), ("QN", "Q")]
)
def test_a_new_piece_is_judged_as_the_standard_one_most_like_it(moves, model):
    kind = with_piece(moves).roster.types["X"]
    assert models()[likeness(kind, 0).model].letter == model


def test_a_standard_piece_under_another_letter_is_judged_alike():
    text = "{}@c3+N/B@f5+S d4/e6 1 4"
    renamed = play(text.format("X"), game=with_piece("WW"))
    assert estimate(renamed) == estimate(play(text.format("R")))


def test_a_piece_that_outdoes_its_model_is_worth_more():
    values = [estimate(with_piece(moves).start("XSS/RBN")) for moves in ("R4", "R", "Q", "QN")]
    assert values == sorted(set(values))


def test_no_position_can_overflow_the_networks_integers():
    weights = np.abs(network.stored(network.WEIGHTS_FILE).astype(int))
    assert MOST_FEATURES * weights[: rows.COUNT].max() < 2**15
    largest_square = network.ONE**2 >> network.SQUARE_SHIFT
    assert largest_square * weights[network.OUTPUTS :].sum(axis=1).max() < 2**31


@pytest.fixture(scope="module")
def games():
    return selfplay.play_games(count=60, nodes=300, seed=0)


@pytest.mark.extended
def test_the_compiled_network_computes_what_was_fitted(games):
    ongoing = games[games[:, selfplay.IS_LAST] == 0]
    matrix = fit_network.feature_matrix(ongoing)
    targets = fit_network.returns(games, blend=0.85)[games[:, selfplay.IS_LAST] == 0]
    model = fit_network.fit(matrix, targets, epochs=60)
    expected = model.forward(matrix)[2]
    assert np.corrcoef(expected, targets)[0, 1] > 0.8

    # Every game's first line is its start, which the engine values by the network alone.
    starts = np.flatnonzero((ongoing[:, 2] | ongoing[:, 3]) == 0)
    shipped = network.WEIGHTS.copy()
    network.WEIGHTS[:] = model.in_integers().ravel()
    try:
        scores = [estimate(GAME.start(armies)) for armies in selfplay.draw_armies(60, seed=0)]
    finally:
        network.WEIGHTS[:] = shipped
    assert np.tanh(np.array(scores) / fit_network.SCALE) == pytest.approx(
        expected[starts], abs=0.04
    )


@pytest.mark.extended
def test_fitting_the_order_learns_to_keep_pieces_out_of_danger(games):
    into_danger = fit_ranks.fit(fit_ranks.instructive(games))[:, :, 10]
    assert into_danger.max() < 0
