"""Who meets whom, from where, and what the result says of it."""

import re
from collections import Counter
from itertools import combinations, permutations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import kinds
from plyworks.kinds.tournament.swiss import count_byes, draw_round
from plyworks.stats.pairs import estimate
from plyworks.stats.sprt import Sprt
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP
from tests.players.company import ugi_bot
from tests.tournaments.stage import Played, engines, movers, tournament, without_costs

SELFPLAY = {"kind": "selfplay", "game": "kamisado", "games": 60, "depth": 2}
SPRT = tournament(format="sprt", pairs=900, elo1=40, players=engines(4, 1))


def meetings(games):
    return Counter(tuple(game["players"]) for game in games)


def opening(game):
    return game["start"], *game["moves"][: game["opening_plies"]]


def test_a_round_robin_plays_every_opening_from_both_seats_at_every_table(stage):
    result, games = stage.play(tournament(pairs=5, players=engines(1, 2, 4))).checked()
    names = ["depth 1", "depth 2", "depth 4"]
    assert len({opening(game) for game in games}) == 5
    for start in {opening(game) for game in games}:
        here = meetings(game for game in games if opening(game) == start)
        assert here == dict.fromkeys(permutations(names, 2), 1)
    assert result["standings"][0]["name"] == "depth 4"
    assert sum(line["elo"] for line in result["standings"]) == pytest.approx(0, abs=1e-4)
    for cell in result["crosstable"]:
        met = [game for game in games if {*game["players"]} == {cell["name"], cell["opponent"]}]
        wins = sum(game["players"][game["winner"] - 1] == cell["name"] for game in met)
        assert (cell["games"], cell["wins"], sum(cell["pairs"])) == (10, wins, 5)


def test_in_a_gauntlet_only_the_first_player_meets_the_others(stage):
    result, games = stage.play(tournament(format="gauntlet", players=engines(2, 1, 6))).checked()
    assert len(games) == 12
    assert all("depth 2" in game["players"] for game in games)
    assert result["standings"][0]["name"] == "depth 6"


def test_a_swiss_has_no_rematch_and_spreads_its_byes(stage):
    specification = tournament(format="swiss", rounds=4, pairs=2, players=movers(7))
    result, games = stage.play(specification).checked()
    assert len(games) == 4 * 3 * 4
    assert set(meetings(games).values()) == {2}
    assert sorted(line["byes"] for line in result["standings"]) == [0, 0, 0, 1, 1, 1, 1]
    assert len({opening(game) for game in games}) == 8
    last_tables = {frozenset(table) for table in result["rounds"][-1]["tables"]}
    assert {frozenset(game["players"]) for game in games[-12:]} == last_tables


def test_a_swiss_round_seats_neighbours_in_the_ranking_together():
    assert draw_round([0, 9, 1, 8, 5, 4], [], 2, seed=1)["tables"] == [[1, 3], [4, 5], [0, 2]]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(3, 24), st.sampled_from([2, 3]), st.integers(1, 9), st.randoms())
def test_every_swiss_round_seats_everybody_once(count, seats, length, random):
    rounds = []
    for _ in range(length):
        rounds.append(draw_round([random.randrange(5) for _ in range(count)], rounds, seats, 1))
        present = [it for table in rounds[-1]["tables"] for it in table] + rounds[-1]["byes"]
        assert sorted(present) == list(range(count))
    byes = [count_byes(rounds)[it] for it in range(count)]
    assert max(byes) - min(byes) <= 1
    met = Counter(two for r in rounds for table in r["tables"] for two in combinations(table, 2))
    assert seats == 3 or length > count // 2 or max(met.values()) == 1


def test_an_sprt_is_the_test_of_its_stored_pairs_in_order_and_stops_at_its_verdict(stage):
    result, games = stage.play(SPRT, chaos=3).checked()
    test = Sprt(0, 40, 0.05, 0.05, "logistic", 900)
    for home, away in zip(games[::2], games[1::2], strict=True):
        assert test.verdict is None
        test.add(2 * (home["points"][0] + away["points"][1]))
    assert test.verdict == result["sprt"]["verdict"] == "H1"
    assert (result["sprt"]["llr"], result["sprt"]["pairs"]) == (test.llr, test.pairs)
    assert result["head_to_head"]["elo"] == estimate(test.counts).elo


def test_an_sprt_counts_nothing_past_a_game_that_is_still_out_and_does_not_run_far_ahead(stage):
    stage.mailbox.slots = 2
    job_id = stage.enter(tournament(format="sprt", model="normalized", pairs=10**6))
    lease, slow = stage.claim(stage.mailbox.messages.pop(1))
    while stage.mailbox.messages:
        assert lease.renew()
        stage.perform(stage.mailbox.messages.pop(0))
        stage.step()
    assert slow["games"] == [1]
    assert Played(stage.store, job_id).result["sprt"]["pairs"] == 0


def test_an_sprt_that_reaches_its_cap_is_inconclusive(stage):
    result, _ = stage.play(tournament(format="sprt", pairs=7)).checked()
    assert (result["sprt"]["verdict"], result["games"]) == ("inconclusive", 14)


@pytest.mark.parametrize(
    "specification",
    [
        tournament(pairs=12, players=[*engines(1, 2), *movers(1)], random_plies=2),
        tournament(format="swiss", rounds=3, players=[*engines(1, 2), *movers(3)]),
        SPRT,
        SELFPLAY | {"variety": 30},
    ],
    ids=["round robin", "swiss", "sprt", "self-play"],
)
def test_games_and_results_do_not_depend_on_order_batches_crashes_or_restarts(stage, specification):
    result, games = stage.play(specification).checked()
    for chaos in (1, 2):
        other_result, other_games = stage.play(specification, chaos).checked()
        assert other_games == games
        assert without_costs(other_result) == without_costs(result)
    assert stage.play(specification | {"seed": 2}).games(limit=4) != games[:4]


def test_standings_are_live_and_leave_gaps_for_games_that_are_out(stage):
    job_id = stage.enter(tournament(players=engines(1, 2, 3)))
    before = Played(stage.store, job_id).result
    assert (before["games"], before["standings"][0]["elo"]) == (0, None)
    stage.perform(stage.mailbox.messages.pop(3))
    stage.step()
    played = Played(stage.store, job_id)
    assert [game["index"] for game in played.games()] == [3]
    assert [line["games"] for line in played.result["standings"]] == [1, 1, 0]
    assert played.result["pairs"] == 0


def test_a_job_of_a_billion_games_begins_with_a_few_small_tasks(stage):
    job_id = stage.enter(tournament(pairs=500_000_000))
    keys = stage.redis.keys(f"plyworks:job:{job_id}*")
    assert sum(stage.redis.memory_usage(key) for key in keys) < 10_000


def test_redis_holds_less_than_300_bytes_a_game(stage):
    played = stage.play(tournament(pairs=400))
    keys = stage.redis.keys(f"plyworks:job:{played.job.id}*")
    assert sum(stage.redis.memory_usage(key, samples=0) for key in keys) / 800 < 300


def test_a_match_is_one_game_of_several_rounds(stage):
    result, games = stage.play(tournament(match="standard")).checked()
    assert result["match"] == "standard"
    for game in games:
        points = [sum(it["points"] for it in game["rounds"] if it["winner"] == s) for s in (1, 2)]
        assert points == game["match_points"]
        assert points[game["winner"] - 1] >= 3 > min(points)


def test_listed_openings_are_played_in_order_and_count_among_the_moves(stage):
    position = "prboyngk/8/8/8/8/8/8/NBYRGKOP 1 -"
    lines = ["My openings", "", "d1d5  # solid", position, f"{position} g1g7"]
    result, games = stage.play(tournament(openings="\n".join(lines))).checked()
    assert [opening(game)[1:] for game in games[::2]] == [("d1d5",), (), ("g1g7",)]
    assert games[2]["start"] == games[5]["start"] == position
    assert not any("reused" in warning for warning in result["warnings"])


def test_reused_openings_and_repeated_games_are_warned_of(stage):
    result, _ = stage.play(tournament(pairs=5, openings=["d1d5", "a1a2"])).checked()
    assert "6 of the 10 games repeated" in result["warnings"][0]
    assert "5 are needed, and there are only 2 different" in result["warnings"][1]


@pytest.mark.extended
def test_the_share_of_repeats_is_estimated_in_a_large_job(stage):
    game = open_game(Variant("kamisado"))
    setups = [game.random_setup(Random(seed)).text for seed in range(1500)]
    options = {"games": 2200, "depth": 1, "openings": setups, "random_plies": 0}
    played = stage.play(SELFPLAY | options)
    repeats = 1 - len({(it["start"], *it["moves"]) for it in played.games()}) / 2200
    said = float(played.result["warnings"][0].removeprefix("About ").partition("%")[0])
    assert said == pytest.approx(100 * repeats, abs=3)


def test_openings_that_decide_every_pair_are_warned_of_and_the_figures_stay_finite(stage):
    twins = [{"name": name, "depth": 2} for name in "ab"]
    result, _ = stage.play(tournament(pairs=10, players=twins)).checked()
    assert "decided every pair" in result["warnings"][0]
    assert [(it["rank"], it["elo"]) for it in result["standings"]] == [(1, 0), (1, 0)]
    assert 0 < result["standings"][0]["elo_95"] < 100


def test_one_opening_that_decides_all_its_pairs_is_named(stage):
    won_at_once = "a1a4 e8e5"
    lines, players = ["d1d5", won_at_once, "b1b2", "c1c2", "e1e3"], engines(1, 2, 5)
    result, _ = stage.play(tournament(pairs=5, openings=lines, players=players)).checked()
    assert "each game: 1 (counted" in result["warnings"][0]


def test_three_players_take_every_seat_and_the_armies_move_round(stage):
    specification = tournament(game="specdescent", armies="RN/MS/BB", players=movers(3))
    result, games = stage.play(specification).checked()
    assert (result["seats"], len(games)) == (3, 18)
    held = Counter(
        (name, seat, army)
        for game in games
        for seat, (name, army) in enumerate(zip(game["players"], _armies(game), strict=True))
    )
    assert len(held) == 27
    assert set(held.values()) == {2}
    assert sum(line["points"] for line in result["standings"]) == pytest.approx(18)


@pytest.mark.parametrize("armies", [["R2RN1", "m3ns3", "BBR"], ["RN", "MS", "QS", "BB"]])
def test_armies_can_be_the_contestants(stage, armies):
    specification = tournament(game="specdescent", armies=armies, pairs=1, players=movers(1))
    result, games = stage.play(specification).checked()
    assert len(result["standings"]) == len(armies)
    for game in games:
        assert [sorted(it) for it in _armies(game)] == [
            sorted(it.upper()) for it in game["players"]
        ]


def test_random_specdescent_setups_use_the_roster_and_begin_with_a_drop_each(stage):
    roster = '[[pieces]]\nletter = "K"\nprice = 4\nmoves = "WF"\n'
    specification = tournament(game="specdescent", roster=roster, pairs=1, players=movers(2))
    _, games = stage.play(specification).checked()
    assert _armies(games[0]) == ["KKK", "KKK"]
    assert opening(games[0]) == opening(games[1])
    assert [move[:2] for move in opening(games[0])[1:]] == ["K@", "K@"]


def test_limits_above_the_players_are_for_those_without_their_own(stage):
    players = [{"name": "default"}, {"name": "own", "depth": 1}]
    result, _ = stage.play(tournament(depth=3, pairs=1, players=players)).checked()
    assert [player["depth"] for player in result["players"]] == [3, 1]


def test_a_depth_and_a_time_above_the_players_both_apply():
    bots = [{"name": "ugi", "command": ["bot"]}, {"name": "pi2c", "address": 8888}]
    fields = tournament(depth=3, time=0.5, players=[{"name": "ours"}, *bots])
    setup = records.unpack(kinds.prepare(fields.pop("kind"), fields).inputs[SETUP])
    limits = [(player.get("depth"), player.get("time")) for player in setup["players"]]
    assert limits == [(3, 0.5), (3, 0.5), (None, 0.5)]


def test_later_tasks_know_which_bots_have_played(stage, monkeypatch):
    monkeypatch.setenv(OWNER_HOME_VARIABLE, "unused")
    bot = {"name": "bot", "command": ugi_bot("good")["command"], "depth": 1}
    stage.enter(tournament(pairs=20, players=[*movers(1), bot]))
    stage.perform(stage.mailbox.messages.pop(0))
    stage.step()
    _, task = stage.claim(stage.mailbox.messages[-1])
    assert task["have_played"] == [1]


def test_a_game_can_be_played_again_by_its_index(stage):
    played = stage.play(tournament(format="swiss", rounds=2, players=[*engines(2), *movers(3)]))
    again = stage.play({"kind": "replay", "job": played.job.id, "index": 17}).result
    assert again["identical"]
    assert [again["replayed"]] == played.games(index=17)
    missing = stage.play({"kind": "replay", "job": played.job.id, "index": 24}).job
    assert "has no game 24" in missing.error


def _armies(game):
    return [re.sub(r"[^A-Z0-9]", "", army) for army in game["start"].split()[0].split("/")]
