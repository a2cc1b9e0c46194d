"""`plyworks league`, on real clusters, with bots whose builds must last."""

import json
import shutil
from pathlib import Path

import pytest

from plyworks import InputError, JobFailedError
from plyworks_workers.protocol import records
from plyworks_workers.protocol.benches import Bench, bench_entry
from plyworks_workers.queue import keys
from tests.leagues.ground import KAMISADO, by_name
from tests.players.company import EXAMPLES, PYTHON
from tests.support.repositories import commit
from tests.tournaments.stage import engines

FILES = Path(__file__).parents[2] / "examples"
BOT = {"command": [*PYTHON, "ugi_bot.py"], "depth": 1}


@pytest.fixture(autouse=True)
def _without_leagues(request):
    name = "any_cluster" if "any_cluster" in request.fixturenames else "cluster"
    client = request.getfixturevalue(name).client
    yield
    for league in client.leagues():
        client.league(league["name"]).drop()


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "bot").mkdir()
    shutil.copy(EXAMPLES / "ugi_bot.py", made)
    return made


def break_bot(folder):
    (folder / "ugi_bot.py").write_text("raise SystemExit(1)\n")


def test_the_examples_make_a_league_that_outlasts_its_jobs(any_cluster, tmp_path):
    run = any_cluster.json
    run("league", "create", "engines", FILES / "league.toml", "--precision", "150")
    job = run("league", "add", "engines", FILES / "league-entrant.toml", "--precision", "120")
    league = run("league", "show", "engines")
    assert job["result"]["standings"] == league["standings"]
    assert list(by_name(league)) == ["depth 4", "depth 2", "depth 1"]
    assert by_name(league, "elo")["depth 1"] == 0 and by_name(league, "elo_95")["depth 4"] <= 120

    with pytest.raises(InputError, match="plyworks league drop engines"):
        any_cluster.client.job(job["id"]).delete()
    run("league", "games", "engines", "depth 4", "--out", tmp_path / "own.pgn")
    assert (tmp_path / "own.pgn").read_text().count("[Event ") == job["result"]["games"]
    assert any_cluster.client.replay(job["id"], 5).result()["identical"]


@pytest.mark.extended
def test_the_other_commands_print_what_they_did(cluster):
    cluster.client.create_league("ours", FILES / "league.toml", precision=150).wait()

    def printed(*words):
        return cluster.run("league", *words).stdout

    assert "kamisado (official)" in printed("list")
    assert "± anchor" in printed("rate", "ours", "--precision", "100")
    assert printed("games", "ours", "depth 2", "--result", "loss").count("depth 1  ") >= 5
    assert "retired" in printed("retire", "ours", "depth 2")
    assert "retired" not in printed("retire", "ours", "depth 2", "--undo")
    assert "Dropped" in printed("drop", "ours")
    assert "unknown league 'ours'" in cluster.run("league", "show", "ours", status=2).stderr


@pytest.mark.extended
def test_each_commit_joins_with_one_command_and_keeps_its_build(cluster, folder):
    command = json.dumps(BOT["command"])
    terms = 'game = "kamisado"\nelo1 = 50\n'
    player = f'[[players]]\nname = "mine"\ncommand = {command}\ndepth = 1\nsandbox = false\n'
    (folder / "plyworks.toml").write_text(terms + player)
    first = commit(folder)
    cluster.run("league", "create", "bots", "plyworks.toml", "--rev", "HEAD", cwd=folder)
    (folder / "notes.txt").write_text("a second version")
    second = commit(folder)
    added = cluster.run("league", "add", "bots", "--rev", "HEAD", "--max-games", "4", cwd=folder)
    assert "does not use elo1" in added.stderr

    shutil.rmtree(folder)
    league = cluster.client.league("bots")
    result = league.add({"players": engines(1)}, max_games=8).result()
    names = {f"mine {it[:7]}": it for it in (first, second)}
    assert {name: list(it) for name, it in result["versions"].items()} == {
        name: [version] for name, version in names.items()
    }
    assert not any(by_name(league.show(), "forfeits").values())


def test_a_bare_command_that_has_changed_plays_no_more(cluster, folder):
    players = [*engines(1), {"name": "bare", **BOT, "cwd": folder}]
    first = cluster.client.create_league("bots", KAMISADO | {"players": players}, max_games=4)
    assert "keeps only the version of 'bare'" in first.result()["input_notes"][0]
    break_bot(folder)
    result = cluster.client.league("bots").add({"players": engines(2)}, max_games=4).result()
    assert "'bare' keeps its rating, and cannot play" in result["input_notes"][0]
    assert by_name(result, "games")["bare"] == 4


@pytest.mark.extended
def test_a_listed_bot_that_has_changed_is_refused_until_it_retires(cluster, folder):
    path = cluster.home.path / "bots.toml"
    entry = f"[bots.listed]\ncommand = {json.dumps(BOT['command'])}\ncwd = '{folder}'\n"
    path.write_text(entry)
    try:
        players = [*engines(1), {"name": "old", "bot": "listed", "depth": 1}]
        cluster.client.create_league("bots", KAMISADO | {"players": players}, max_games=2).wait()
        league, newcomer = cluster.client.league("bots"), {"players": engines(2), "max_games": 2}
        path.write_text(entry + "options = { Seed = 7 }\n")
        with pytest.raises(InputError, match="has changed since it joined the league"):
            league.add(newcomer)
        league.retire("old")
        assert by_name(league.add(newcomer).result(), "games")["old"] == 2
    finally:
        path.unlink()


@pytest.mark.extended
def test_a_build_that_fails_can_be_added_again_once_it_is_mended(cluster, folder):
    cluster.client.create_league("bots", KAMISADO | {"players": engines(1)}).wait()
    league = cluster.client.league("bots")
    entry = {"players": [{"name": "v2", **BOT, "source": folder, "sandbox": False}]}
    break_bot(folder)
    with pytest.raises(JobFailedError, match="v2"):
        league.add(entry, max_games=4).result()
    shutil.copy(EXAMPLES / "ugi_bot.py", folder)
    assert by_name(league.add(entry, max_games=4).result(), "games") == {"depth 1": 4, "v2": 4}


@pytest.mark.extended
def test_a_commit_that_does_not_build_holds_up_no_other(cluster, folder):
    broken = {"name": "broken", **BOT, "source": folder, "sandbox": False, "build": ["false"]}
    cluster.client.create_league("bots", KAMISADO | {"players": engines(1, 2)}, max_games=4).wait()
    league = cluster.client.league("bots")
    with pytest.raises(JobFailedError, match="\nIf an opponent is at fault"):
        league.add({"players": [broken]}).result()
    assert "failed before it had played" in by_name(league.show(), "note")["broken"]
    assert league.rate(max_games=4).result()["rated"] == ["depth 2"]

    cluster.client.create_league("void", KAMISADO | {"players": [broken]}).wait()
    with pytest.raises(JobFailedError, match="anchor 'broken' is at fault, `plyworks league drop"):
        cluster.client.league("void").add({"players": engines(1)}).result()


@pytest.mark.extended
def test_a_kept_builds_bench_must_give_what_it_gave_in_an_earlier_job(cluster, folder):
    bench = ["sh", "-c", "echo 123 nodes 1000 nps"]
    bot = {"name": "kept", **BOT, "source": folder, "sandbox": False, "bench": bench}
    cluster.client.create_league("bots", KAMISADO | {"players": [bot]}).wait()
    league = cluster.client.league("bots")
    first = league.add({"players": engines(1)}, max_games=2)
    assert first.result()["benches"]["kept"]["nodes"] == 123

    elsewhere = records.pack(Bench(nodes=124, host="the-old-host"))
    redis = cluster.home.redis_address().connect()
    redis.hset(keys.job(first.id, "input"), bench_entry("kept"), elsewhere)
    with pytest.raises(JobFailedError, match=r"123 nodes on .*, but gave 124 on the-old-host"):
        league.add({"players": engines(2)}, max_games=20).result()


def test_two_entrants_join_at_once_and_a_key_gives_the_same_job(cluster):
    cluster.client.create_league("ours", KAMISADO | {"players": engines(1)}).wait()
    league = cluster.client.league("ours")
    jobs = [
        league.add({"players": engines(it)}, precision=150, key=f"league {it}") for it in (2, 3)
    ]
    assert all(it.result()["is_precise"] for it in jobs)
    assert league.add({"players": engines(2)}, precision=150, key="league 2").id == jobs[0].id
    assert set(by_name(league.show(), "state").values()) == {"rated"}
