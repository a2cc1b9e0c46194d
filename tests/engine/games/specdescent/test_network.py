from itertools import islice
from random import Random

import numpy as np
import pytest

from plyworks_engine.api.squares import SQUARE_NAMES
from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent import rows
from plyworks_engine.games.specdescent.betza import reachable
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.kernel.tables import model_of
from plyworks_engine.training.learner import Learner
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import DRAW_OF_THREE, SCALE
from plyworks_engine.weights.file import SPREADS, About, Weights
from plyworks_engine.weights.tuning import AS_SHIPPED, Tuning, shipped_weights
from tests.engine.games.specdescent.samples import GAME, play, random_positions

ENGINE = Engine(table_mb=1)
ARMIES = ("R2RN1/M3NS3", "QSS/RRB", "MNB/RBN", "RRN/MBB")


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
    positions.append(GAME.start("R3N2/Q2S3/M1B1"))

    def trace(**values):
        return [search(it, Tuning(None, values), depth=6) for it in positions[-5:]]

    usual = trace()
    for name, default, least, most, _ in GAME.search_parameters:
        assert least <= default <= most
        assert trace(**{name: default}) == usual
        assert trace(**{name: least if default - least > most - default else most}) != usual, name


def test_the_parameters_for_three_seats_leave_two_seats_alone():
    keen = Tuning(None, {it.name: it.least for it in GAME.search_parameters if "Three" in it.name})
    assert keen.parameters
    for text in ("R2RN1/M3NS3", "M2@a5+S1/out/M3@f3+S1 d8f7/-/d4e5f2 1 5 1/0/2"):
        assert search(play(text), keen, depth=6) == search(play(text), depth=6)


def test_a_search_that_is_cut_short_outside_its_aspiration_window_gives_a_legal_line():
    narrow, position = Tuning(None, {"Aspiration": 1}), play("R@c3+N/B@f5+S d4/e6 1 4")
    depths = set()
    for nodes in range(500, 20_000, 97):
        found = search(position, narrow, nodes=nodes)
        assert found.pv and abs(found.score) <= 3_000
        play(position.text, " ".join(found.pv))
        depths.add(found.depth)
    assert len(depths) >= 4


def test_a_kept_table_never_answers_for_another_tuning():
    position, keen = GAME.start("R2RN1/M3NS3"), Tuning(None, {"Margin": 0})
    alone = search(position, keen, depth=5)
    search(position, depth=7)
    assert search(position, keen, keep_tables=True, depth=5).nodes > alone.nodes / 2


@pytest.mark.parametrize("seats", [2, 3])
def test_a_fit_learns_and_the_compiled_network_computes_what_was_fitted(seats):
    game, random = with_piece("fNbW", '["DD"]'), Random(seats)
    self_play, starts = (
        ENGINE.self_play(game),
        [game.random_setup(random, seats) for _ in range(12)],
    )
    games = [self_play.play(it, [AS_SHIPPED] * seats, 20, dice=1) for it in starts]
    examples = self_play.examples([it.text for it in starts], games)
    learner = Learner(game.inputs(), None, None)
    before = np.mean((learner.expect(examples) - examples.targets) ** 2)
    for _ in range(30):
        learner.learn(examples, np.arange(len(examples.own)), 1)
    assert np.mean((learner.expect(examples) - examples.targets) ** 2) < before / 2

    trained = Tuning(learner.weights(About.of(game, seats, 0, 0)))
    for start, lines in zip(starts, games, strict=True):
        first_ply = self_play.examples([start.text], [lines[[0, -1]]])
        computed = np.tanh(estimate(start, trained) / SCALE)
        assert np.abs(learner.expect(first_ply) - computed).min() < 0.02


def test_a_fit_learns_how_far_off_its_estimates_are_and_the_search_trusts_the_sure_ones_more():
    start = GAME.start("R2RN1/M3NS3")
    self_play = ENGINE.self_play(GAME)
    games = [self_play.play(start, [AS_SHIPPED] * 2, 20, dice) for dice in range(1, 6)]
    examples, shipped = self_play.examples([start.text] * 5, games), shipped_weights(GAME, 2)
    expected = Learner(GAME.inputs(), shipped, shipped).expect(examples)

    def nodes(distance):
        off = examples._replace(targets=expected, soon=np.arctanh(expected) + np.float32(distance))
        learner = Learner(GAME.inputs(), shipped, shipped)
        for _ in range(60):
            learner.learn(off, np.arange(len(expected)), 1)
        spreads = learner.weights(shipped.about).blocks[SPREADS]
        tuning = Tuning(Weights(shipped.about, {**shipped.blocks, SPREADS: spreads}))
        assert estimate(start, tuning) == estimate(start)
        random = Random(1)  # One search's nodes vary by more than the effect, so it takes many.
        starts = [*map(GAME.start, ARMIES), *(GAME.random_setup(random, 2) for _ in range(150))]
        return sum(search(it, tuning, depth=6).nodes for it in starts)

    assert 1.1 * nodes(0) < nodes(1)


def test_training_plays_dearer_armies_than_a_tournament_draws():
    def mean_price(setup):
        random = Random(1)
        pieces = [it for _ in range(200) for it in setup(random, 2).sides[0].hand]
        return sum(GAME.roster.types[it.letter].price for it in pieces) / 200

    assert mean_price(GAME.random_setup) + 0.5 < mean_price(GAME.training_setup) <= 13


@pytest.mark.parametrize("moves", ["N", "fFbRsW", "ffNbW", "DDAAW"])
def test_a_pieces_distance_to_a_dead_end_is_the_referees(moves):
    game, random = with_piece(moves), Random(moves)
    kind, number = game.roster.types["X"], sorted(game.roster.types).index("X")
    self_play, seen = ENGINE.self_play(game), set()

    def onward(squares, free):
        return {it for at in squares for it in reachable(at, kind.moves, 1, ())} & free

    def distance(square, free, most_exits):
        goals = {it for it in free if len(onward({it}, free)) <= most_exits}
        reached = [onward({square}, free)]
        for _ in range(3):
            reached.append(reached[-1] | onward(reached[-1], free))
        return bool(reached[0]) * (1 + sum(not goals & reached[it] for it in (0, 1, 3)))

    for _ in range(150):
        square, *others = random.sample(range(63), random.randint(4, 40))
        trail = "".join(sorted(SQUARE_NAMES[it] for it in set(range(64)) - set(others)))
        text = f"X@{SQUARE_NAMES[square]}+N/N@h8 {trail}/- 1 0"
        inputs = self_play.examples([text], [np.zeros((2, 4), np.int32)]).inputs
        first = rows.PIECES + 2 * number * rows.PER_PIECE + rows.ENDS
        (found,) = [it - first for it in inputs if 0 <= it - first < rows.DISTANCES**2]
        due = tuple(distance(square, set(others), exits) for exits in (0, 1))
        assert divmod(found, rows.DISTANCES) == due, text
        seen.update(due)
    assert len(seen) >= 4
