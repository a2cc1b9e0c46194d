"""What is kept of games, games that end early, and bots that last from task to task."""

import itertools
import json
from types import SimpleNamespace

import pytest

from plyworks import kinds
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.players.adjudication import Adjudicator
from plyworks_workers.players.record import Value
from tests.players.company import SPECDESCENT, logged, ugi_bot
from tests.support.clusters import eventually, is_alive
from tests.tournaments.stage import engines, tournament


@pytest.fixture(autouse=True)
def _owners_worker(monkeypatch):
    monkeypatch.setenv(OWNER_HOME_VARIABLE, "unused")


def entry(*arguments, **keys):
    return {"name": "mine", "command": ugi_bot(*arguments)["command"], "time": 60, **keys}


def test_a_record_has_each_moves_figures_and_the_log_its_protocol(stage):
    players = [entry("illegal", 2), {"name": "ours", "depth": 2, "clock": "40/60"}]
    played = stage.play(tournament(players=players, pairs=1, openings="start", log=True))
    result, (game, _) = played.checked()
    assert game["time_control"] == ["60s a move", "40/60s, depth 2"]
    assert game["versions"] == [*result["versions"]["mine"], None]
    assert game["host"] == result["hosts"][0]["name"]
    assert {len(game[it]) for it in ("moves", "scores", "depths", "nodes", "times")} == {2}
    assert game["scores"][0] is None is not game["scores"][1]
    assert game["depths"][1] == 2 and game["nodes"][1] > 0 and game["times"][0] > 0
    assert "log" not in game
    assert b'[TimeControl2 "40/60s, depth 2"]' in played.download("games.pgn")

    lines = json.loads(played.download("logs.jsonl", index=0))["lines"]
    said = [(it["stream"], it["text"].split()[0]) for it in lines]
    assert said[0] == ("in", "ugi") and said[-1] == ("note", "illegal")
    assert {("in", "go"), ("out", "bestmove"), ("err", "last")} <= set(said)


def test_without_logs_the_key_is_named(stage):
    with pytest.raises(InputError, match="log = true"):
        stage.play(tournament(pairs=1)).download("logs.jsonl", index=0)


@pytest.mark.parametrize("form", [{"pairs": 8}, {"format": "sprt", "sprt": {"elo1": 400}}])
def test_a_worker_loads_a_bot_once_and_lets_it_quit(stage, tmp_path, form):
    stage.mailbox.slots, log = 1, tmp_path / "log"
    played = stage.play(
        tournament(players=[entry("good", 0, log), *engines(3)], **{"pairs": 99} | form)
    )
    assert played.job.state == "done" and played.job.tasks > 1
    (pid,) = logged(log, "pid")
    eventually(lambda: not is_alive(int(pid)))
    assert logged(log, "quit")


def test_clocks_are_scaled_by_the_hosts_speed(stage, tmp_path, monkeypatch):
    monkeypatch.setattr("plyworks_workers.tasks.games.host_speed", lambda: 0.5)
    players = [entry("good", 0, tmp_path / "log"), *engines(1)]
    result, games = stage.play(tournament(players=players, pairs=1, scale_clocks=True)).checked()
    assert {it.split()[1] for it in logged(tmp_path / "log", "go")} == {"120000"}
    assert (games[0]["time_scale"], result["hosts"][0]["speed"]) == (2, 0.5)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ({"max_plies": 3}, "length"),
        ({"proof_nodes": 20_000}, "proof"),
        ({"win_score": 500, "win_moves": 1}, "score"),
    ],
)
def test_adjudication_cuts_games_short(stage, table, reason):
    fields = {"players": engines(7, 8), "pairs": 3}
    _, whole = stage.play(tournament(**fields)).checked()
    played = stage.play(tournament(**fields, adjudication=table))
    cut = played.games(reason=f"adjudicated by {reason}")
    assert cut and played.checked()
    for game in cut:
        full = whole[game["index"]]
        assert game["moves"] == full["moves"][: len(game["moves"])] != full["moves"]
        if reason == "length":
            assert (game["winner"], len(game["moves"])) == (None, 3)
        elif reason == "score":
            assert game["winner"] == full["winner"]


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([-300, 300, -300] * 2, (2, ())),
        ([-300, 300, -299] * 2, None),
        ([-300, 300, None] * 2, None),
        ([-300, 299, -300, -300, 300, -300], None),
        ([5, -5, 0] * 3, (None, (1, 2, 3))),
        ([5, -5, 0] * 2, None),
        ([5, -6, 0] * 3, None),
    ],
)
def test_scores_count_only_when_every_seat_agrees(scores, verdict):
    rules = {"win_score": 300, "win_moves": 2, "draw_score": 5, "draw_moves": 2, "draw_after": 9}
    judge = Adjudicator(rules | {"max_plies": None, "proof_nodes": None}, None)
    for ply, score in enumerate(scores):
        judge.hear(ply % 3 + 1, None if score is None else Value(score, 1, 1))
    outcome = judge.verdict(SPECDESCENT.start("RN/MS/QS"), (1, 2, 3))
    assert (outcome and (outcome.winner, outcome.drawn_seats)) == verdict


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"adjudication": {}}, "give a win_score"),
        ({"adjudication": {"win_moves": 5}}, "win_moves needs a win_score"),
        ({"adjudication": {"max_plies": 9, "pairs": 3}}, r"move it above \[adjudication\]"),
        ({"adjudication": {"max_plies": 9}, "match": "long"}, "for single games"),
    ],
)
def test_bad_adjudication_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        kinds.prepare("tournament", {"game": "kamisado", "players": engines(1, 2), **fields})


@pytest.mark.parametrize(
    ("fields", "flagged"), [({}, ["slow"]), ({"scale_clocks": True}, []), ({"time": None}, [])]
)
def test_a_slow_host_is_flagged_where_its_speed_matters(stage, monkeypatch, fields, flagged):
    speeds = {"slow": 0.2, "usual": 1.0}
    hosts, host = itertools.cycle(speeds), [""]

    def next_host():
        host[0] = next(hosts)
        return host[0]

    module = "plyworks_workers.tasks.games"
    monkeypatch.setattr(f"{module}.socket", SimpleNamespace(gethostname=next_host))
    monkeypatch.setattr(f"{module}.host_speed", lambda: speeds[host[0]])
    players = [{"name": "timed", "depth": 1, "time": fields.get("time", 60)}, *engines(2)]
    result = stage.play(tournament(players=players, **fields)).result
    assert [it["name"] for it in result["hosts"] if it["flag"]] == flagged
