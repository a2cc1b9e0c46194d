"""The optional games: without their libraries, and with the settings that they bring."""

import pytest

from plyworks import kinds
from plyworks_workers.players.outside.permission import permitted
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP
from tests.support.clusters import Cluster, cluster_in
from tests.support.plugins import install, without_extras


@pytest.mark.parametrize("game", ["chess", "openspiel"])
def test_without_its_extra_a_games_name_says_what_to_install(tmp_path, game):
    bare = Cluster(tmp_path / "home", **without_extras(tmp_path / "bare"))
    for command in (["position", game], ["analyse", game, "--depth", 1]):
        assert f"install the extra plyworks[{game}]" in bare.run(*command, status=2).stderr
    assert game not in bare.run("position", "go", status=2).stderr


@pytest.fixture
def own_chess(tmp_path):
    (tmp_path / "own_chess.py").write_text("import mazes\nclass Own(mazes.Maze):\n name = 'chess'")
    return install(tmp_path, {"chess": "own_chess:Own"})


def test_a_plugin_keeps_a_name_that_an_optional_game_has_too(tmp_path, own_chess):
    shown = Cluster(tmp_path / "home", **own_chess).json("position", "chess")
    assert all(it.startswith("to") for it in shown["legal_moves"])


@pytest.mark.extended
def test_a_plugin_named_chess_keeps_its_own_records(tmp_path, own_chess):
    (tmp_path / "t.toml").write_text(
        'game = "chess"\npairs = 1\n'
        'players = [{name = "a", random = true}, {name = "b", random = true}]'
    )
    with cluster_in(tmp_path / "home", **own_chess) as cluster:
        cluster.run("tournament", tmp_path / "t.toml")
        cluster.run("games", "last", "--out", tmp_path / "games.pgn")
    text = (tmp_path / "games.pgn").read_text()
    assert '[Game "chess"]' in text and "[White " not in text


def players_of(game, **fields):
    entries = [{"name": "a", "command": "a"}, {"name": "b", "command": "b", "protocol": "ugi"}]
    entries.append({"name": "c", "bot": "c", "clock": "120+1"})
    job = kinds.prepare("tournament", {"game": game, "players": entries} | fields)
    return records.unpack(job.inputs[SETUP])["players"]


@pytest.mark.parametrize(("game", "usual", "unit"), [("chess", "uci", 1), ("kamisado", "ugi", 60)])
def test_a_game_decides_the_usual_protocol_and_a_clocks_unit(
    game, usual, unit, tmp_path, monkeypatch
):
    (tmp_path / "bots.toml").write_text('[bots.c]\ncommand = ["c"]')
    monkeypatch.setenv("PLYWORKS_BOTS", str(tmp_path / "bots.toml"))
    players = [permitted(it, is_owners=True) for it in players_of(game, clock="180+2")]
    assert [it["protocol"] for it in players] == [usual, "ugi", usual]
    assert [it["clock"] for it in players] == [[180 * unit, 2], [180 * unit, 2], [120 * unit, 1]]
