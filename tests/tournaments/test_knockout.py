"""A knockout always ends with one winner, whatever happens on the way."""

from random import Random

import pytest

from plyworks.kinds.tournament import bracket as brackets
from plyworks_engine.errors import InputError
from plyworks_workers.tournaments.schedule import seated
from plyworks_workers.tournaments.stored import StoredGame
from tests.support.clusters import BACKENDS
from tests.support.faults import kill_each_part
from tests.tournaments.stage import check_against_games, engines, movers, tournament, without_costs


def equals(count, depth=2):
    return [{"name": f"twin {number}", "depth": depth} for number in range(count)]


def knockout(players, **fields):
    return tournament(format="knockout", players=players, **{"pairs": 2} | fields)


def played_out(seeds, game_of, extra_pairs=2):
    """`game_of` gives a game's `scorers` and plies from its contestants."""
    bracket, index = brackets.draw(seeds, 1), 0
    while brackets.champion(bracket) is None:
        assert index < bracket["end"]
        while index < bracket["end"]:
            contestants = seated(sorted(brackets.tie_of(bracket, index)["players"]), index % 2)
            scorers, plies = game_of(contestants)
            game = StoredGame(contestants, "", " ".join("m" * plies), 0, scorers, "", {})
            brackets.count(bracket, index, game)
            index += 1
        brackets.advance(bracket, 1, extra_pairs)
    return bracket


@pytest.mark.parametrize("count", range(2, 35))
def test_any_field_and_any_results_leave_one_winner(count):
    random = Random(count)
    seeds = random.sample(range(count), count)
    bracket = played_out(seeds, lambda _: (random.choice([1, 1, 2, 3]), random.randint(1, 2)))
    ties = [tie for ties in bracket["rounds"] for tie in ties]
    losers = [it for tie in ties for it in tie["players"] if it != tie["winner"]]
    assert sorted([*losers, brackets.champion(bracket)]) == list(range(count))
    byes = {tie["winner"] for tie in ties if tie["decided_by"] == "bye"}
    assert byes == set(seeds[: 2 ** len(bracket["rounds"]) - count])


def test_the_best_seeds_meet_last():
    bracket = played_out(range(8), lambda seats: (1 if seats[0] < seats[1] else 2, 1))
    assert [[tie["players"] for tie in ties] for ties in bracket["rounds"]] == [
        [[0, 7], [3, 4], [1, 6], [2, 5]],
        [[0, 3], [1, 2]],
        [[0, 1]],
    ]


@pytest.mark.parametrize(
    ("games", "winner", "rule"),
    [
        ([(2, 9), (1, 9)], 1, "points"),
        ([(1, 9), (1, 9), (3, 9), (1, 9)], 1, "extra pairs"),
        ([(1, 9), (1, 7), (1, 9), (1, 9)], 1, "quicker wins"),
        ([(1, 9), (1, 9), (3, 2), (3, 5)], 0, "seed"),
    ],
)
def test_a_level_tie_goes_to_extra_pairs_then_quicker_wins_then_the_seed(games, winner, rule):
    results = iter(games)
    ((tie,),) = played_out([0, 1], lambda _: next(results), extra_pairs=1)["rounds"]
    assert (tie["winner"], tie["decided_by"], tie["games"]) == (winner, rule, len(games))


def test_six_equal_engines_end_with_one_winner(stage):
    result, games = stage.play(knockout(equals(6))).checked()
    assert (result["winner"], len(games)) == ("twin 0", 5 * 8)
    assert [it["rank"] for it in result["standings"]] == [1, 2, 3, 3, 5, 5]
    decisions = [tie["decided_by"] for tie in result["bracket"][0]["ties"]]
    assert decisions == ["bye", "seed", "bye", "seed"]


def test_the_games_are_the_same_in_any_order_and_through_crashes(stage):
    specification = knockout([*movers(3), *engines(1, 2), *equals(2)], pairs=3)
    result, games = stage.play(specification).checked()
    for chaos in range(1, 4):
        again, its_games = stage.play(specification, chaos).checked()
        assert (without_costs(again), its_games) == (without_costs(result), games)


def test_seeds_come_from_an_earlier_job_and_newcomers_are_last(stage):
    league = stage.play(tournament(players=[*movers(1), *engines(1, 4)]))
    order = [it["name"] for it in league.result["standings"]]
    assert order[0] == "depth 4"
    players = [*equals(1), *movers(1), *engines(1, 4)]
    result, _ = stage.play(knockout(players, seeding=league.job.id)).checked()
    seeds = {it["seed"]: it["name"] for it in result["standings"]}
    assert [seeds[it] for it in (1, 2, 3, 4)] == [*order, "twin 0"]
    with pytest.raises(InputError, match="seeding: none of these players is in job"):
        stage.enter(knockout(equals(2), seeding=league.job.id))
    with pytest.raises(
        InputError, match=r"seeding: job \w+ is \w+, so its standings are not final"
    ):
        stage.enter(knockout(engines(1, 2), seeding=stage.enter(tournament())))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (knockout(equals(2), seeding="nothing"), "seeding: unknown job 'nothing'"),
        (knockout(equals(3), game="specdescent", seats=3), "needs games of two seats"),
        (knockout(equals(2), tie_breaks=["wins"]), "for a round robin or a Swiss"),
        (tournament(extra_pairs=0), "extra_pairs is for a knockout"),
        (tournament(tie_breaks="bucholz"), "did you mean 'buchholz'"),
    ],
)
def test_what_cannot_work_is_refused(stage, fields, message):
    with pytest.raises(InputError, match=message):
        stage.enter(fields)


@pytest.mark.extended
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_knockout_is_the_same_on_a_cluster_whose_parts_are_killed(own_cluster, stage, backend):
    # Variety makes their games differ, so that the winner is not simply the first seed.
    specification = knockout([it | {"variety": 30} for it in equals(6, depth=3)], pairs=150)
    expected, expected_games = stage.play(specification).checked()
    own_cluster.up(backend)
    job = own_cluster.client.submit(specification)
    kill_each_part(own_cluster, job, backend)
    result, games = job.result(timeout=400), list(job.games())
    check_against_games(result, games)
    assert (without_costs(result), games) == (without_costs(expected), expected_games)
    assert [it["name"] for it in result["standings"] if it["rank"] == 1] == [result["winner"]]
