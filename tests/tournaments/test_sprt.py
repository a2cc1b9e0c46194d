"""The sequential test: its verdicts, and how often they are wrong."""

import pytest

from plyworks.stats.likelihood import llr
from plyworks.stats.sprt import Sprt
from tests.support.sprt import NO_DRAWS, SOME_DRAWS, simulate


def fed(half_points, cap=10**6, elo1=10):
    test = Sprt(0, elo1, 0.05, 0.05, "logistic", cap)
    for pair in half_points:
        test.add(pair)
    return test


def test_the_verdict_comes_at_the_first_pair_past_a_bound_and_is_frozen():
    test = fed([4] * 500 + [0] * 5000)
    assert (test.verdict, test.counts[0]) == ("H1", 0)
    assert llr([0, 0, 0, 0, test.pairs - 1], 0, 10, "logistic") < test.upper <= test.llr


def test_pairs_that_are_all_split_end_in_h0():
    assert fed([2] * 500).verdict == "H0"


def test_the_cap_ends_a_test_as_inconclusive():
    test = fed([0, 4] * 50, cap=30)
    assert (test.verdict, test.pairs) == ("inconclusive", 30)
    assert "cap of 30 pairs" in test.document("new", "old")["explanation"]


def test_the_trace_stays_short_and_ends_at_the_latest_pair():
    test = fed([0, 4] * 1000 + [4], elo1=0.1)
    trace = test.document("new", "old")["trace"]
    assert 200 <= len(trace) <= 400
    assert trace[-1] == [2001, round(test.llr, 4)]


def wrong_share(shape, truth, runs, like):
    wrong = "H1" if truth == like.elo0 else "H0"
    return sum(test.verdict == wrong for test in simulate(shape, truth, runs, like)) / runs


@pytest.mark.parametrize(("truth", "rate"), [(0, 0.05), (60, 0.15)])
def test_in_simulation_the_error_rates_agree_with_alpha_and_beta(truth, rate):
    share = wrong_share(NO_DRAWS, truth, 400, Sprt(0, 60, 0.05, 0.15, "logistic", 10**6))
    assert share == pytest.approx(rate, abs=3 * (rate * (1 - rate) / 400) ** 0.5)


@pytest.mark.extended
@pytest.mark.parametrize("truth", [0, 100])
def test_in_simulation_the_normalized_test_has_its_error_rates_too(truth):
    share = wrong_share(SOME_DRAWS, truth, 150, Sprt(0, 100, 0.15, 0.15, "normalized", 10**6))
    assert share == pytest.approx(0.15, abs=3 * (0.15 * 0.85 / 150) ** 0.5)
