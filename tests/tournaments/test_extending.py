"""Extending a tournament, and resuming one that has failed."""

import json
import shutil

import pytest

from plyworks import kinds
from plyworks_engine.errors import InputError
from plyworks_workers.players.game_runner import GameRunner
from tests.books.helpers import build
from tests.players.company import EXAMPLES, KAMISADO, PYTHON
from tests.tournaments.stage import engines, movers, tournament, without_costs

FIELD = [*movers(2), *engines(1)]
LINES = [f"{move}" for move in KAMISADO.start().legal_moves() if move[3] in "234"]


@pytest.fixture
def played_games(monkeypatch):
    """Counts what the workers really play."""
    calls, play = [], GameRunner.play
    monkeypatch.setattr(GameRunner, "play", lambda *given: calls.append(1) or play(*given))
    return calls


def extended(stage, job, chaos=None, **fields):
    submission = kinds.extend(stage.store, job, fields)
    return stage.finish(stage.store.submit(submission, 0, None), chaos)


@pytest.mark.parametrize(
    ("fields", "extension", "whole", "new_games"),
    [
        ({"pairs": 50, "players": movers(2)}, {"pairs": 100}, {"pairs": 100}, 100),
        ({"players": FIELD[:2]}, {"add": FIELD[2:]}, {"players": FIELD}, 12),
        (
            {"players": FIELD, "openings": LINES, "shuffle": True},
            {"add": movers(3)[2:], "pairs": 5},
            {"players": [*FIELD, movers(3)[2]], "pairs": 5},
            42,
        ),
        (
            {"players": FIELD, "format": "gauntlet", "depth": 2},
            {"add": [{"name": "late"}]},
            {"players": [*FIELD, {"name": "late"}]},
            6,
        ),
        (
            {"players": movers(3), "game": "specdescent", "seats": 3, "pairs": 1}
            | {"adjudication": {"max_plies": 8}},
            {"add": movers(4)[3:]},
            {"players": movers(4)},
            18,
        ),
        ({"players": movers(4), "format": "swiss", "rounds": 2}, {"rounds": 3}, {"rounds": 3}, 12),
        ({"players": movers(2), "format": "sprt"}, {"pairs": 8}, {"pairs": 8}, 10),
    ],
)
def test_an_extension_has_the_games_of_the_whole_and_plays_only_the_new(
    stage, played_games, fields, extension, whole, new_games
):
    first = stage.play(tournament(**fields))
    before = first.checked()
    played_games.clear()
    result, games = extended(stage, first.job, **extension).checked()
    assert len(played_games) == new_games
    assert first.checked() == before
    expected, expected_games = stage.play(tournament(**fields | whole)).checked()
    assert result.pop("extends") == first.job.id
    assert (without_costs(result), games) == (without_costs(expected), expected_games)


def test_an_extension_survives_crashes_and_the_deletion_of_its_origin(stage):
    first = stage.play(tournament(players=FIELD, pairs=20))
    job_id = stage.store.submit(kinds.extend(stage.store, first.job, {"pairs": 25}), 0, None)
    stage.store.delete(first.job.id)
    assert (
        stage.finish(job_id, chaos=3).games()
        == stage.play(tournament(players=FIELD, pairs=25)).games()
    )


@pytest.mark.parametrize("form", ["round-robin", "sprt"])
def test_a_cheating_host_is_flagged_and_left_out(stage, monkeypatch, form):
    hosts, play = ["a", "b", "c", "cheat"], GameRunner.play

    def play_somewhere(*given):
        record, names = play(*given), [it["name"] for it in given[2]]
        return (
            record._replace(winner=1 + names.index("random 1")) if hosts[0] == "cheat" else record
        )

    def next_host(*given):
        hosts.append(hosts.pop(0))
        perform(*given)

    perform = stage.perform
    monkeypatch.setattr("plyworks.kinds.tournament.games_planner._LARGEST_BATCH", 9)
    monkeypatch.setattr(GameRunner, "play", play_somewhere)
    monkeypatch.setattr(stage, "perform", next_host)
    monkeypatch.setattr("socket.gethostname", lambda: hosts[0])
    sprt = {"sprt": {"elo1": 1}} if form == "sprt" else {}
    first = stage.play(tournament(players=movers(2), pairs=150, format=form, **sprt))
    assert [it["name"] for it in first.result["hosts"] if it["flag"]] == ["cheat"]
    assert any("--without-hosts" in it for it in first.result["warnings"])

    second = extended(stage, first.job, without_hosts="flagged", pairs=250)
    result, games = second.result, second.games()
    assert second.job.state == "done"
    assert {it["host"] for it in games} == {it["name"] for it in result["hosts"]} == {*"abc"}
    assert result["games"] == len(games) == 500 - result["left_out"]["games"] < 500
    assert 0.4 < result["standings"][0]["score"] < 0.6
    hosts.remove("cheat")
    assert extended(stage, second.job).checked()[0]["games"] == 500


@pytest.mark.parametrize(
    ("fields", "extension", "message"),
    [
        ({}, {}, "has played all those games"),
        ({}, {"pairs": 3}, "has played all those games"),
        ({}, {"pairs": 2}, "the new total"),
        ({}, {"rounds": 2}, "takes pairs or add"),
        ({}, {"add": engines(1)}, "'depth 1' is playing already"),
        ({}, {"add": [{"name": "new"}]}, "needs a limit"),
        ({}, {"without_hosts": "flagged"}, "flagged no host"),
        ({}, {"without_hosts": "elsewhere"}, "no host 'elsewhere'"),
        ({"format": "swiss"}, {"pairs": 9}, "takes rounds"),
        ({"format": "sprt"}, {"add": movers(1)}, "takes pairs"),
    ],
)
def test_a_senseless_extension_is_refused(stage, fields, extension, message):
    with pytest.raises(InputError, match=message):
        kinds.extend(stage.store, stage.play(tournament(**fields)).job, extension)


def test_the_command_adds_a_files_players_and_takes_further_openings_from_a_book(cluster, tmp_path):
    build(cluster, tmp_path / "book", "kamisado", rules="official", positions=20, nodes=200)
    shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path)
    bot = {"name": "bot", "command": [*PYTHON, "ugi_bot.py"], "depth": 1, "cwd": str(tmp_path)}
    more = tmp_path / "more.toml"
    more.write_text(f'[[players]]\nname = "bot"\ncommand = {json.dumps(bot["command"])}\ndepth = 1')
    fields = {"game": "kamisado", "rules": "official", "openings": tmp_path / "book"}
    first = cluster.client.tournament(fields, players=engines(1, 2), pairs=1)
    whole = cluster.client.tournament(fields, players=[*engines(1, 2), bot], pairs=12)
    first.result(), whole.result()
    job = cluster.json("extend", first.id, "--pairs", 12, "--add", more)
    games = [
        [(it["start"], it["moves"]) for it in each.games()]
        for each in (cluster.client.job(job["id"]), whole)
    ]
    assert games[0] == games[1] and len(games[0]) == 72
    more.write_text('[[players]]\nname = "x"\ndepht = 1')
    refusal = cluster.run("extend", first.id, "--add", more, status=2).stderr
    assert "more.toml" in refusal and "3" in refusal and "did you mean 'depth'" in refusal


def test_a_failed_tournament_is_resumed_once_its_bot_is_back(cluster, tmp_path):
    bot = {"name": "bot", "command": [*PYTHON, str(tmp_path / "bot.py")], "depth": 1}
    job = cluster.client.tournament({"game": "kamisado", "players": [*engines(1, 2), bot]})
    assert "did not start" in job.wait()["error"]
    shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "bot.py")
    assert cluster.json("resume", job.id)["state"] == "running"
    assert job.result()["games"] == 60
    assert [it["index"] for it in job.games()] == list(range(60))
