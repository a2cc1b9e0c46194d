"""A league's jobs, with real games."""

from pathlib import Path

import pytest

from plyworks import kinds
from plyworks.kinds.league.downloads import download
from plyworks.kinds.league.pool import Pool
from plyworks.records.streams import parse_pieces
from plyworks.scheduler import guest_checks
from plyworks.store.guest_results import replace_results
from plyworks.store.leagues import Leagues
from plyworks_engine.errors import InputError
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.leagues.ground import by_name, entering, founded, shown
from tests.support.guest_checks import StandIns, another_game
from tests.tournaments.stage import engines, movers
from tests.training.test_weights_file import SAMPLE

ROSTER = Path(__file__).parents[2] / "examples/rosters/unusual.toml"
SHORT = {"game": "specdescent", "adjudication": {"max_plies": 6}, "max_games": 12}


def games_of(store, name="ours", **options):
    pool = Pool(store, Leagues(store).find(name))
    return list(parse_pieces(download(store, pool, "games.jsonl", options)))


def moves_of(store, name):
    return [(it["players"], it["start"], it["moves"]) for it in games_of(store, name)]


def change_settings(store, job_id, change):
    settings = store.read(job_id).settings
    change(settings)
    store.redis.hset(keys.job(job_id), "settings", records.pack(settings))


def test_a_newcomer_plays_its_neighbours_until_it_is_precise(ground):
    ground.create([*movers(1), *engines(1, 3)], precision=100)
    before = ground.show()
    result = ground.add(engines(4), precision=60).result
    after = ground.show()

    assert result["is_precise"] and result["standings"] == after["standings"]
    assert list(by_name(after)) == ["depth 4", "depth 3", "depth 1", "random 0"]
    assert 50 < by_name(after)["depth 4"]["elo_95"] <= 60 < by_name(after)["depth 4"]["anchor_95"]
    assert by_name(after, "elo")["random 0"] == by_name(after, "elo_95")["random 0"] == 0
    for name, line in by_name(before).items():
        assert abs(by_name(after, "elo")[name] - line["elo"]) <= line["anchor_95"]
    met = {it["opponent"]: it["games"] for it in result["crosstable"] if it["name"] == "depth 4"}
    assert met["depth 3"] > 0.75 * result["games"]

    games = games_of(ground.store)
    assert len(games) == after["games"] == before["games"] + result["games"]
    for name, line in by_name(after).items():
        own = [it["points"][it["players"].index(name)] for it in games if name in it["players"]]
        assert (len(own), sum(own)) == (line["games"], line["points"])
        assert len(games_of(ground.store, player=name, result="win")) == line["wins"]


@pytest.mark.extended
def test_the_games_do_not_depend_on_the_workers_or_on_crashes(ground):
    for name, chaos in (("calm", None), ("wild", 1)):
        ground.create(engines(1, 2, 3), name, chaos)
        assert ground.add(engines(4), name, chaos).result["is_precise"]
    assert moves_of(ground.store, "calm") == moves_of(ground.store, "wild")
    assert by_name(ground.show("calm"), "elo") == by_name(ground.show("wild"), "elo")


def test_an_entrant_is_rated_further_on_new_openings(ground):
    ground.create(engines(1, 2))
    assert ground.add(engines(1, 2)).result["games"] == 0
    assert ground.add(entrants=["depth 2"], precision=70).result["is_precise"]
    assert by_name(ground.show(), "elo_95")["depth 2"] <= 70
    played = moves_of(ground.store, "ours")
    assert len(set(map(repr, played))) == len(played)


@pytest.mark.parametrize(
    ("players", "fields", "cause"),
    [
        (engines(1, 2), {"precision": 5, "max_games": 51}, "it has had the 51 games of max_games"),
        (engines(1, 2), {"openings": ["d1d5", "c1c4", "a1a2"]}, "repeat earlier ones"),
        ([*engines(2), {"name": "twin", "depth": 2}], {}, "nearly every pair was split"),
        ([*movers(1), *engines(3)], {"match": "standard"}, "won every game or lost every game"),
    ],
    ids=["cap", "repeats", "split", "perfect"],
)
def test_a_precision_that_is_out_of_reach_is_explained(ground, players, fields, cause):
    result = ground.create(players, **fields).result
    assert not result["is_precise"] and result["games"] <= fields.get("max_games", 400)
    assert cause in result["warnings"][0] and result["warnings"][0] in ground.show()["warnings"]


def test_games_that_repeat_an_earlier_jobs_narrow_no_interval(ground):
    ground.create(engines(1, 2), openings=["d1d5", "c1c4", "a1a2"])
    before = by_name(ground.show())["depth 2"]
    ground.add(entrants=["depth 2"])
    ground.create(engines(1, 2), "once", openings=["d1d5", "c1c4", "a1a2"], max_games=6)
    assert ground.add(name="once", entrants=["depth 2"]).result["games"] > 0
    for name in ("ours", "once"):
        after = by_name(ground.show(name))["depth 2"]
        assert after["elo_95"] == pytest.approx(before["elo_95"], rel=0.2) and after["elo_95"] > 300


def test_three_seats_play_with_a_roster_of_their_own(ground):
    ground.create(movers(1), **SHORT, seats=3, roster=str(ROSTER))
    with pytest.raises(InputError, match="add 2 at once"):
        ground.add(engines(1))
    ground.add(engines(1, 2), max_games=6)
    games = ground.add([{"name": "last", "nodes": 20}], max_games=12).games(positions="true")
    assert len(games) == 12 and all("last" in it["players"] for it in games)
    assert {len(set(it["players"])) for it in games} == {3}
    assert games[0]["roster_text"] == ROSTER.read_text()
    assert None not in by_name(ground.show(), "elo_95").values()


def test_entrants_keep_their_armies(ground):
    ground.create([], **SHORT, armies=["RRN", "MNS"], depth=1)
    with pytest.raises(InputError, match="each bring an army"):
        ground.add([{"name": "bare"}])
    assert ground.add([{"name": "rooks", "army": "RRS"}], max_games=4).result["games"] == 4
    assert by_name(ground.show(), "army")["rooks"] == "RRS"


def test_weights_stay_with_the_league_and_are_stored_once(ground, tmp_path):
    (path := tmp_path / "own.weights").write_bytes(SAMPLE.read_bytes())
    ground.create([{"name": "trained", "nodes": 30, "weights": str(path)}], **SHORT)
    path.unlink()
    played = ground.add(engines(1), max_games=4)
    assert played.result["games"] == 4
    assert not ground.store.parts_like(played.job.id, "input", "weights:*")


def test_a_retired_entrant_keeps_its_rating_and_gets_no_games(ground):
    ground.create(engines(1, 2))
    ground.retire("depth 2")
    before = by_name(ground.show())["depth 2"]
    ground.add(engines(3))
    after = by_name(ground.show())["depth 2"]
    assert after["state"] == "retired" and after["games"] == before["games"]
    assert after["elo"] == pytest.approx(before["elo"])
    ground.retire("depth 1"), ground.retire("depth 3")
    with pytest.raises(InputError, match="nothing would tie a newcomer to its scale"):
        ground.add(engines(4))


def test_jobs_that_were_prepared_at_the_same_moment_all_join(ground):
    ground.create(engines(1, 2))
    twin = [{"name": "depth 3", "depth": 5}]
    submissions = [entering("ours", it) for it in (engines(3), engines(4), twin, engines(4))]
    for submission in submissions:
        kinds.admit(ground.store, submission)
    job_ids = [ground.queue(it) for it in submissions]
    ends = [ground.finish(it).job for it in job_ids]
    assert [it.state for it in ends] == ["done", "done", "failed", "failed"]
    assert f"job {job_ids[1]} is rating 'depth 4' already" in ends[3].error
    league = ground.show()
    assert league["jobs"][1:] == job_ids[:2] and max(by_name(league, "elo_95").values()) <= 150
    assert by_name(league, "player")["depth 3"]["depth"] == 3


def test_a_cancelled_jobs_games_count_and_rating_goes_on_from_there(ground):
    job_id = ground.queue(founded("ours", engines(1, 2)))
    while not ground.store.read(job_id).done:
        ground.perform(ground.mailbox.messages.pop(0))
        ground.step()
    ground.store.control(job_id, "cancel")
    earlier = moves_of(ground.store, "ours")
    assert ground.show()["games"] == len(earlier) > 0
    result = ground.add(entrants=["depth 2"]).result
    assert result["is_precise"] and ground.show()["games"] == len(earlier) + result["games"]
    assert moves_of(ground.store, "ours")[: len(earlier)] == earlier


def test_a_round_reads_again_only_the_jobs_that_have_run_since(ground):
    ground.create(engines(1, 2), max_games=2)
    job_id = ground.queue(entering("ours", engines(3), max_games=2))
    league = Leagues(ground.store).find("ours")
    before = Pool(ground.store, league)
    ground.finish(job_id)
    after = Pool(ground.store, league, known=before.parts)
    assert [after.parts[it] is before.parts[it] for it in league.jobs] == [True, False]
    assert after.scale.pairs[2] == 1


def test_an_entrant_that_never_played_gives_up_its_name(ground):
    ground.create(engines(1))
    ground.store.control(job_id := ground.queue(entering("ours", engines(2))), "cancel")
    line = by_name(ground.show())["depth 2"]
    assert (line["state"], line["elo"]) == ("unrated", None)
    assert f"its job {job_id} was cancelled" in line["note"]
    assert ground.add([{"name": "depth 2", "depth": 3}]).result["is_precise"]
    assert ground.show()["entrants"] == 2


def test_retention_spares_a_league_and_dropping_leaves_nothing(ground):
    store = ground.store
    job_ids = [ground.create(engines(1)).job.id, ground.add(engines(2)).job.id]
    assert not store.has_runnable_jobs() and store.counts().ended_jobs == 0
    Leagues(store).drop(Leagues(store).find("ours"))
    assert Leagues(store).all() == []
    assert not [key for it in job_ids for key in store.redis.keys(f"{keys.job(it)}*")]


def test_other_rules_are_never_pooled(ground):
    job = ground.create(engines(1, 2)).job
    change_settings(ground.store, job.id, lambda it: it.update(fingerprint=f"{'0' * 12}-0"))
    with pytest.raises(InputError, match="played with other rules or other code of the game"):
        ground.add(engines(3))
    assert ground.show()["games"] == job.done


def test_our_engine_with_other_weights_does_not_play_for_the_earlier_one(ground):
    job = ground.create([*movers(1), *engines(1)]).job

    def as_another_release(settings):
        settings["league"]["engines"][1] = f"{settings['fingerprint'][:12]}-{'0' * 12}"

    change_settings(ground.store, job.id, as_another_release)
    result = ground.add(engines(2), max_games=20).result
    assert {it["name"] for it in result["crosstable"]} == {"random 0", "depth 2"}
    assert "'depth 1' keeps its rating, and cannot play" in result["input_notes"][0]
    with pytest.raises(InputError, match="other weights or pruning"):
        ground.add(entrants=["depth 1"])


def test_the_ratings_follow_when_a_guests_results_are_replaced(spare_redis, monkeypatch):
    monkeypatch.setattr(guest_checks, "REPEATED_SHARE", 0)
    stand_ins = StandIns(spare_redis)
    store = stand_ins.store

    def play(name, guests):
        job_id = store.submit(founded(name, engines(1, 3)), 0, None)
        return stand_ins.finish(job_id, guests)

    play("honest", {})
    job = play("ours", {"eve": another_game})
    assert moves_of(store, "ours") != moves_of(store, "honest")
    assert replace_results(spare_redis, "eve") == [job.id]
    assert stand_ins.finish(job.id).state == "done"
    replayed, honest = moves_of(store, "ours"), moves_of(store, "honest")
    assert replayed[: len(honest)] == honest[: len(replayed)]
    line = by_name(shown(store))["depth 3"]
    wins = sum(it["points"][it["players"].index("depth 3")] for it in games_of(store))
    assert line["points"] == wins and line["elo_95"] <= 150 and line["note"] is None
    assert not store.read_part(job.id, "output", "repeats")


@pytest.mark.parametrize(
    ("fields", "cause", "key"),
    [
        ({"players": []}, "nobody to rate", ("players",)),
        ({"players": engines(1)}, "is the anchor", ("players", 0, "name")),
        ({"players": engines(3, 3)}, "comes twice", ("players", 1, "name")),
        ({"players": [{"name": "x"}]}, "needs a limit", ("players", 0, "name")),
        (
            {"players": [{"name": "x", "precision": 9}]},
            "move it above",
            ("players", 0, "precision"),
        ),
        ({"players": [{"name": "x", "address": "8888"}]}, "an address", ("players", 0, "address")),
        ({"players": [{"name": "x", "book": "main"}]}, "book fetch", ("players", 0, "book")),
        ({"players": [{"name": "x", "command": "./none"}]}, "`source`", ("players", 0, "command")),
        ({"entrants": ["depht 1"]}, "did you mean 'depth 1'", ("entrants",)),
        ({"players": engines(3), "precision": 0}, "precision must", ("precision",)),
        ({"players": engines(3), "presision": 9}, "did you mean 'precision'", ("presision",)),
        ({"players": engines(3), "game": "specdescent"}, "has kamisado", ("game",)),
        ({"players": engines(3), "rules": "ladder"}, "has official", ("rules",)),
    ],
)
def test_a_wrong_entry_is_refused_and_changes_nothing(ground, fields, cause, key):
    ground.create(engines(1))
    before = ground.show()
    with pytest.raises(InputError, match=cause) as refusal:
        ground.add(**fields)
    assert refusal.value.key == key
    assert ground.show() == before and ground.store.counts().jobs == 1


def test_a_league_needs_an_anchor_and_a_name_of_its_own(ground):
    with pytest.raises(InputError, match="needs at least its anchor"):
        ground.create([])
    result = ground.create(engines(1), format="swiss", pairs=3).result
    assert result["input_notes"][0].endswith("does not use format, pairs.")
    with pytest.raises(InputError, match="a league named 'ours' already"):
        ground.create(engines(2))
