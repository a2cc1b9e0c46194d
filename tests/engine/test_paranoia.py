from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks_engine.engine import Engine
from plyworks_engine.search.alphabeta import believed, most_believed_as
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import INFINITY, PROVED
from plyworks_engine.weights.tuning import Tuning
from tests.engine.games.specdescent.samples import play

ENGINE = Engine(1)
NEAR_A_PROOF = st.integers(PROVED - 3, PROVED + 3)
SCORES = st.integers(-3_100, 3_100) | NEAR_A_PROOF | st.integers(-INFINITY, INFINITY - 1)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(SCORES, st.integers(-3_000, 3_000), st.integers(1, 100))
def test_a_window_is_turned_so_that_each_value_falls_on_the_same_side(bound, estimate, share):
    turned = most_believed_as(bound, estimate, share)
    assert believed(turned, estimate, share) <= bound < believed(turned + 1, estimate, share)
    assert abs(bound) < PROVED or believed(bound, estimate, share) == bound


def score(text, paranoia, depth=5):
    ENGINE.tune(Tuning(None, {"Paranoia": paranoia}))
    return ENGINE.analyse(play(text), "score", Limits(depth=depth), seat=1, keep_tables=False).score


def test_less_paranoia_raises_a_score_among_three_and_leaves_one_between_two():
    three, two = "R@c3+N/M@f6+S/Q@h2+S -/-/- 1 3 2/2/2", "R@c3+N/M@f6+S -/- 1 4"
    assert score(three, 100) < score(three, 60) < score(three, 20)
    assert score(two, 100) == score(two, 20)


def test_a_rivals_turn_at_the_root_is_believed_like_any_other():
    text = "R@c4+N/M@h8+S/Q@h2+S -/-/- 2 3 2/2/2"
    assert score(text, 100, 1) < score(text, 100, 0) - 20
    assert abs(2 * score(text, 50, 1) - score(text, 100, 1) - score(text, 100, 0)) <= 1
