"""Few pairs, and pairs that repeat, claim no more than they show."""

import math
from itertools import product
from random import Random

import pytest
from scipy.stats import beta

from plyworks.stats.pairs import estimate, expected_score, score_margin
from tests.tournaments.stage import engines, movers, tournament


def test_one_pair_that_was_won_proves_little():
    found = estimate([0, 0, 0, 0, 1])
    assert found.los == pytest.approx(0.725, abs=0.001)
    assert "at least -636" in found.note


def test_six_pairs_in_a_row_are_the_fewest_that_show_superiority():
    assert estimate([0, 0, 0, 0, 5]).los < 0.975 < estimate([0, 0, 0, 0, 6]).los


def test_the_likelihood_of_superiority_agrees_with_the_error_bar():
    random = Random(1)
    for _ in range(3000):
        counts = [random.randrange(random.choice([1, 3, 12, 40])) for _ in range(5)]
        if any(counts):
            elo, margin, los, _ = estimate(counts)
            assert (los > 0.975, los < 0.025) == (elo > margin, elo < -margin), counts
            assert estimate(counts[::-1]).los == pytest.approx(1 - los)


@pytest.mark.parametrize("pairs", [1, 2, 3, 5, 8, 15, 25])
@pytest.mark.parametrize("decisive", [0.05, 0.25, 0.5])
def test_equal_players_are_seldom_told_apart(pairs, decisive):
    risk = 0
    for lost, won in product(range(pairs + 1), repeat=2):
        if (split := pairs - lost - won) >= 0 and estimate([lost, 0, split, 0, won]).los > 0.975:
            ways = math.comb(pairs, won) * math.comb(pairs - won, lost)
            risk += ways * decisive ** (lost + won) * (1 - 2 * decisive) ** split
    assert risk <= 0.025


def test_wins_and_losses_alone_get_clopper_and_pearsons_bound():
    found, exact = estimate([1, 0, 0, 0, 9]), beta.ppf(0.025, 9, 2)
    assert expected_score(found.elo - found.elo_95) == pytest.approx(exact)
    assert score_margin({0: 1, 1: 9}) == pytest.approx(0.9 - exact)


def test_repeated_games_narrow_no_error_bar(stage):
    options = {"players": engines(5, 1), "openings": ["d1d2", "b1b2"]}
    once, often = (stage.play(tournament(pairs=it, **options)).result for it in (2, 20))
    for figure in ("elo", "elo_95", "los"):
        assert often["head_to_head"][figure] == pytest.approx(once["head_to_head"][figure])
    assert often["standings"][0]["elo_95"] > often["standings"][0]["elo"] > 0


def test_one_pair_played_over_and_over_decides_no_sprt(stage):
    played = stage.play(tournament(format="sprt", pairs=5000, players=engines(3, 1), moves="d1d2"))
    test = played.result["sprt"]
    assert (test["verdict"], test["pairs"], test["repeats"]) == ("inconclusive", 1, 100)
    assert "Only 1 of the 101 pairs differed" in test["explanation"]


def test_the_standings_show_no_lead_that_the_pairs_do_not(stage):
    players = [*engines(6), *movers(1)]
    result = stage.play(tournament(pairs=5, players=players)).result
    assert result["head_to_head"]["pairs"] == [0, 0, 0, 0, 5]
    assert all(it["elo_95"] > abs(it["elo"]) for it in result["standings"])
