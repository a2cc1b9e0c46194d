"""Elo, the log-likelihood ratios and ratings, against references and at their extremes."""

import math
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from plyworks.stats.likelihood import llr
from plyworks.stats.pairs import SCORES, estimate, expected_score, frequencies
from plyworks.stats.ratings import Row, fit
from tests.support.reference import cases


def rate(*results):
    names = sorted({name for result in results for name in result[:2]})
    rows = [Row(names.index(a), names.index(b), w + d + x, w + d / 2) for a, b, w, d, x in results]
    found = fit(names, rows)
    assert all(map(math.isfinite, [*found.elo, *found.elo_95, found.first_move_advantage]))
    return dict(zip(names, found.elo, strict=True)), found


@pytest.mark.parametrize("case", cases("stats_pairs"), ids=lambda case: str(case["pairs"]))
def test_pairs_give_the_reference_figures(case):
    found = estimate(case["pairs"])
    assert (found.elo, found.elo_95) == pytest.approx((case["elo"], case["elo_95"]), abs=6e-4)
    assert found.los == pytest.approx(case["los"], abs=6e-6)
    assert found.note is None
    for model in ("logistic", "normalized"):
        ratio = llr(case["pairs"], case["elo0"], case["elo1"], model)
        assert ratio == pytest.approx(case[f"llr_{model}"], abs=6e-5)


@pytest.mark.parametrize("case", cases("stats_ratings"))
def test_ratings_are_the_reference_fit(case):
    ratings, found = rate(*case["results"])
    assert ratings == pytest.approx(case["ratings"], abs=0.011)
    assert found.first_move_advantage == pytest.approx(case["first_move_advantage"], abs=0.011)
    assert found.notes == []


@pytest.mark.parametrize("elo", [-300, -60, 25, 150, 400])
def test_the_normalized_ratio_agrees_with_a_general_optimiser_at_wide_bounds(elo):
    counts = [5, 20, 40, 45, 15]
    total, shares = frequencies(counts)

    def divergence(t):
        def excess(p):
            mean = p @ SCORES
            return mean - 0.5 - t * math.sqrt(max(p @ [(x - mean) ** 2 for x in SCORES], 0))

        # It loses its way from some starts.
        attempts = [
            minimize(
                lambda p: sum(s * math.log(s / q) for s, q in zip(shares, p, strict=True)),
                start,
                bounds=[(1e-9, 1)] * 5,
                constraints=[{"type": "eq", "fun": f} for f in (excess, lambda p: p.sum() - 1)],
                tol=1e-13,
            )
            for start in (shares, [0.5, 0.3, 0.1, 0.05, 0.05], [0.05, 0.05, 0.1, 0.3, 0.5])
        ]
        return min(attempt.fun for attempt in attempts if attempt.success)

    expected = total * (divergence(0) - divergence(math.sqrt(2) * elo * math.log(10) / 800))
    assert llr(counts, 0, elo, "normalized") == pytest.approx(expected, abs=1e-4)


def test_a_perfect_score_gives_a_bound_and_says_so():
    won, lost = estimate([0, 0, 0, 0, 50]), estimate([50, 0, 0, 0, 0])
    assert won.elo == pytest.approx(400 * math.log10(100.5 / 0.5)) == pytest.approx(-lost.elo)
    # A player at the bound would win 50 pairs in a row one time in 40.
    assert expected_score(won.elo - won.elo_95) ** 50 == pytest.approx(0.025)
    assert "at least +446" in won.note
    assert "at most -446" in lost.note


def test_pairs_that_are_all_split_give_an_error_bar_that_shrinks_and_say_so():
    few, many = estimate([0, 0, 10, 0, 0]), estimate([0, 0, 1000, 0, 0])
    assert (few.elo, few.los) == pytest.approx((0, 0.5))
    assert few.elo_95 > 100 > 2 > many.elo_95 > 1
    assert "Every pair was split" in few.note


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([0, 0, 0, 1, 2, 50, 10**6, 10**10 - 1]), min_size=5, max_size=5),
    st.sampled_from([-1e300, -4000, -900, -5, -1e-9, 0]),
    st.sampled_from([1e-9, 3, 250, 1200, 4000, 1e300]),
)
def test_any_counts_and_bounds_give_finite_figures_that_mirror(counts, elo0, elo1):
    counts = counts if any(counts) else [0, 0, 1, 0, 0]
    found = estimate(counts)
    assert all(map(math.isfinite, found[:3]))
    assert found.elo_95 > 0
    assert estimate(counts[::-1]).elo == pytest.approx(-found.elo, abs=1e-2)
    for model in ("logistic", "normalized"):
        ratio = llr(counts, elo0, elo1, model)
        assert math.isfinite(ratio)
        assert llr(counts[::-1], -elo1, -elo0, model) == pytest.approx(-ratio, rel=1e-6, abs=1e-3)


def test_a_player_who_won_everything_is_rated_as_if_it_had_drawn_once():
    ratings, found = rate(("a", "b", 10, 0, 0), ("b", "a", 0, 0, 10))
    assert ratings["a"] - ratings["b"] == pytest.approx(400 * math.log10(20.5 / 0.5))
    assert "a against b" in found.notes[0]


def test_a_perfect_newcomer_leaves_the_gap_between_the_others_alone():
    others = [("a", "b", 30, 0, 10), ("b", "a", 10, 0, 30)]
    ratings, _ = rate(*others, ("c", "a", 5, 0, 0), ("a", "c", 0, 0, 5))
    assert ratings["a"] - ratings["b"] == pytest.approx(400 * math.log10(3))


def test_unconnected_groups_each_average_zero_and_are_named():
    ratings, found = rate(*[(a, b, 6, 0, 4) for a, b in ("ab", "cd")], ("b", "a", 3, 0, 7))
    assert ratings["a"] == pytest.approx(-ratings["b"])
    assert ratings["c"] == pytest.approx(-ratings["d"])
    assert "(a, b), (c, d)" in found.notes[0]


def test_when_the_first_mover_always_wins_the_players_are_equal():
    ratings, found = rate(("a", "b", 20, 0, 0), ("b", "a", 20, 0, 0))
    assert ratings == {"a": 0, "b": 0}
    assert found.first_move_advantage == pytest.approx(400 * math.log10(40.5 / 0.5))
    assert "Moving first" in found.notes[0]


def test_games_from_one_seat_only_leave_the_advantage_at_zero():
    ratings, found = rate(("a", "b", 30, 0, 10))
    assert ratings["a"] == pytest.approx(200 * math.log10(3))
    assert found.first_move_advantage == 0
    assert "both seats" in found.notes[0]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.permutations("abcde"), *[st.sampled_from([0, 0, 1, 7, 10**9])] * 3).filter(
            lambda it: any(it[1:])
        ),
        min_size=1,
        max_size=8,
    )
)
def test_any_results_give_finite_ratings_that_average_zero(results):
    ratings, found = rate(*[(*names[:2], *counts) for names, *counts in results])
    assert sum(ratings.values()) == pytest.approx(0, abs=0.1)
    assert max(map(abs, ratings.values())) < 20_000
    assert min(found.elo_95) > 0


def test_lopsided_billions_beside_a_few_games_still_have_a_fit():
    many = 10**9
    rate(
        *(("e", "b", 0, 0, many), ("e", "a", many, 0, 5), ("c", "e", many, 1, 0)),
        *(("e", "b", 1, 5, 1), ("e", "d", 5, 1, 1000), ("d", "e", 1, many, 1000)),
        ("a", "b", 1, 0, 10**6),
    )


def test_error_bars_cover_the_truth_when_openings_favour_one_seat():
    random, covered, widths = Random(5), 0, []
    for _ in range(100):
        clusters = []
        for _ in range(150):
            # Either the opening decides both games, or the stronger player wins three in four.
            decided = random.random() < 0.7
            home, away = (1, 1) if decided else (random.random() < 0.75, random.random() < 0.25)
            clusters.append(([Row(0, 1, 1, home), Row(1, 0, 1, away)], 1))
        rows = [row for members, _ in clusters for row in members]
        paired, independent = fit("ab", rows, clusters), fit("ab", rows)
        truth = 100 * math.log10((0.925 / 0.075) / (0.775 / 0.225))
        covered += abs(paired.elo[0] - truth) <= paired.elo_95[0]
        widths.append(paired.elo_95[0] / independent.elo_95[0])
    assert covered >= 90
    assert sum(widths) / len(widths) < 1
