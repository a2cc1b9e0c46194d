"""Pairing and rating, on games that are drawn by lot. benchmarks/league.py has more runs."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from plyworks.stats.anchored import Scale
from plyworks.stats.pairing import Goal, choose_tables, verdict
from plyworks.stats.pairs import estimate
from plyworks.stats.ratings import Row
from tests.support.leagues import SimulatedLeague, ladder

TRUTH = ladder(20, 1200)


@pytest.fixture(scope="module")
def pairs_of_twenty():
    league = SimulatedLeague(TRUTH, seed=0)
    for entrant in range(1, 20):
        league.rate(entrant, 20)
    return league.pairs


def with_results(truth, pairs, seed, **nature):
    (league := SimulatedLeague(truth, seed, **nature)).play(pairs)
    return league


def duel(counts):
    """From how many pairs gave the second entrant 0, ½, 1, 1½ and 2 points."""
    points = [(0, 0), (0, 0.5), (0, 1), (0.5, 1), (1, 1)]
    clusters = [
        ([Row(1, 0, 1, home), Row(0, 1, 1, 1 - away)], times)
        for (home, away), times in zip(points, counts, strict=True)
        if times
    ]
    return Scale(["anchor", "other"], clusters)


def test_a_new_strongest_entrant_needs_at_most_half_of_a_gauntlets_games(pairs_of_twenty):
    chosen, gauntlet = (
        with_results(TRUTH, pairs_of_twenty, 1).rate(20, 20, as_gauntlet)
        for as_gauntlet in (False, True)
    )
    assert max(it.margin(20, range(20)) for it in (chosen, gauntlet)) <= 20
    assert chosen.pairs[20] <= gauntlet.pairs[20] / 2
    assert chosen.margin(20) > 40  # Against the anchor, the errors of the entrants between add up.


@pytest.mark.parametrize("lopsided", [0.6, -0.6])
def test_the_intervals_hold_although_a_pairs_games_depend_on_each_other(lopsided):
    """An error bar for independent games would be a quarter too narrow, or a half too wide."""
    truth, errors = [0, 200, 400, 450], []
    for seed in range(300):
        earlier = {(0, 1): 200, (1, 2): 200, (2, 3): 150, (1, 3): 50}
        league = with_results(truth, earlier, seed, lopsided=lopsided)
        scale = league.scale()
        error = scale.elo - league.truth
        errors.append(
            [scale.lead_over(3, it) @ error / scale.margin(3, it) for it in ([0], [0, 1, 2])]
        )
    assert 1.96 * np.std(errors, axis=0) == pytest.approx([1, 1], abs=0.15)


def test_a_newcomer_does_not_move_the_scale():
    league = SimulatedLeague([0, 240, 710], seed=1)
    before, after = league.rate(1, 20), league.rate(2, 20)
    assert after.elo[0] == 0
    assert after.elo[1] == pytest.approx(before.elo[1], abs=5)


@pytest.mark.parametrize("counts", [(30, 80, 200, 120, 70), (5, 0, 150, 0, 245), (40, 9, 9, 9, 40)])
def test_two_entrants_get_the_elo_of_their_pairs(counts):
    scale, expected = duel(counts), estimate(counts)
    assert scale.elo[1] == pytest.approx(expected.elo, abs=0.01)
    assert scale.margin(1) == pytest.approx(expected.elo_95, rel=0.03)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 0, 99, 0, 0), None),
        ((0, 0, 100, 0, 0), "split"),
        ((2, 0, 100, 0, 2), None),
        ((0, 0, 0, 0, 99), None),
        ((0, 0, 0, 0, 100), "perfect"),
        ((100, 0, 0, 0, 0), "perfect"),
        ((7, 0, 10, 0, 7), None),
        ((10, 0, 10, 0, 10), "precise"),
    ],
)
def test_few_or_alike_pairs_are_never_called_precise(counts, expected):
    assert verdict(duel(counts), Goal(1, [0], 1000)) == expected


def test_a_pair_of_three_seats_counts_once_for_each_entrant_and_meeting():
    """1 beats 2 from both seats, and splits with 3. Nothing ties 0 to them, or 4 to anybody."""
    rows = [Row(1, 2, 1, 1), Row(2, 1, 1, 0), Row(1, 3, 1, 1), Row(3, 1, 1, 1), Row(2, 3, 2, 1)]
    scale = Scale("abcde", [(rows, 5)])
    assert scale.pairs.tolist() == [0, 5, 5, 5, 0]
    assert scale.games[1].tolist() == [0, 0, 10, 10, 0]
    assert scale.points[1].tolist() == [0, 0, 10, 5, 0]
    assert [scale.telling_pairs(it) for it in range(5)] == [0, 5, 5, 0, 0]
    assert scale.is_rated.tolist() == [True, False, False, False, False]


def test_entrants_that_are_not_tied_to_the_anchor_change_no_rating():
    tied = [([Row(0, 3, 1, 1), Row(3, 0, 1, 0)], 7), ([Row(0, 3, 1, 0), Row(3, 0, 1, 1)], 3)]
    alone, among = Scale("abcd", tied), Scale("abcd", [([Row(1, 2, 1, 1)], 9), *tied])
    assert among.elo[3] == alone.elo[3] == pytest.approx(-147.2, abs=0.1)
    assert among.margin(3) == alone.margin(3)


def test_split_pairs_get_about_the_exact_bound():
    counts = (0, 0, 200, 0, 0)
    assert duel(counts).margin(1) == pytest.approx(estimate(counts).elo_95, rel=0.1)


@pytest.mark.parametrize("seed", range(20))
def test_a_round_has_its_pairs_at_tables_of_the_field(seed):
    random = Random(seed)
    size, seats = random.randint(3, 9), random.choice([2, 3])
    league = SimulatedLeague([random.uniform(-900, 900) for _ in range(size)], seed)
    league.play({(it - 1, it): random.choice([0, 1, 40]) for it in range(1, size)})
    field = [*sorted(random.sample(range(size - 1), random.randint(2, size - 1))), size - 1]
    pairs = random.randint(1, 50)
    tables = choose_tables(league.scale(), Goal(size - 1, field[:-1], 20), field, seats, pairs)
    assert Counter(tables).total() == pairs and min(tables.values()) > 0
    assert all(len(set(it) & set(field)) == seats and it[-1] == size - 1 for it in tables)
