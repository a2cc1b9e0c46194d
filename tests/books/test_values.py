"""What may be concluded of a position from the values of its moves."""

from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from plyworks.books.summary import Root, summarise_roots
from plyworks_engine.values.findings import Finding
from plyworks_engine.values.scores import PROVED, WIN
from plyworks_workers.books.entry import Budget, Entry
from plyworks_workers.books.values import DRAW, EVEN, describe, from_finding, is_proved


def entry_with(values, seat=1, horizon=0):
    rows, moves = [array("h", values)], " ".join(f"m{it}" for it in range(len(values)))
    children, budget = array("q", [1] * len(values)), Budget(1, None, None)
    return Entry("", seat, moves, children, rows, rows, [], [None], 1, horizon, False, budget, 0)


@pytest.mark.parametrize(
    ("values", "horizon", "expected"),
    [
        ([WIN - 9, 50], 0, PROVED),  # The other move may win sooner.
        ([WIN - 9, 50], 9, WIN - 9),
        ([WIN - 9, PROVED], 5, PROVED),
        ([WIN - 9, -PROVED, DRAW], 0, WIN - 9),
        ([WIN - 1, 50], 0, WIN - 1),
        ([8 - WIN, 4 - WIN], 0, 8 - WIN),
        ([8 - WIN, -PROVED], 0, -PROVED),
        ([DRAW, -PROVED], 0, DRAW),
        ([DRAW, -30], 0, EVEN),  # The other move may yet win.
    ],
)
def test_a_position_is_no_more_certain_than_its_moves_allow(values, horizon, expected):
    assert entry_with(values, horizon=horizon).value() == [expected]
    opposite = entry_with([-it for it in values], seat=2, horizon=horizon).value()
    assert opposite == [EVEN if expected == EVEN else -expected]


_EXACT = st.just(DRAW) | st.integers(2, 12).flatmap(lambda n: st.sampled_from([WIN - n, n - WIN]))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(_EXACT, st.integers(0, 2), st.integers(-99, 99)), min_size=1, max_size=4))
def test_what_is_proved_holds_whatever_the_estimates_turn_out_to_be(moves):
    def blurred(truth, certainty, guess):
        vague = truth and (PROVED if truth > 0 else -PROVED)
        return [guess or EVEN, vague, truth][certainty]

    [value] = entry_with([blurred(*move) for move in moves]).value()
    truth = max(move[0] for move in moves)
    assert not is_proved(value) or value in (truth, blurred(truth, 1, 0))


@pytest.mark.parametrize("score", [-7, -1, 0, 1, 300])
def test_an_estimate_keeps_its_score_and_is_never_taken_for_a_draw(score):
    value = from_finding(Finding(score, (), 3, None, None, 1, True))
    assert describe([value], 1) == {"score": score, "proved": None, "plies": None}
    assert describe([value], 2)["score"] == -score


@pytest.mark.parametrize("wins", [0, 37, 40])
def test_the_first_movers_share_has_wilsons_interval(wins):
    roots = [Root("", 1, [PROVED if number < wins else -PROVED], 1) for number in range(40)]
    share = summarise_roots([*roots, Root("", 1, [EVEN], 1)])["first_mover"]
    expected = binomtest(wins, 40).proportion_ci(method="wilson")
    assert share["interval"] == pytest.approx(list(expected), abs=1e-6)
