"""What is exported opens again, and a file's ending tells the truth."""

import json
from pathlib import Path

import pytest

from plyworks.kinds.tournament.exported_games import read_exported
from plyworks.kinds.tournament.page import document
from plyworks_engine.errors import InputError
from tests.tournaments.stage import Played, movers, tournament

ROSTER = (Path(__file__).parents[2] / "examples/designer/roster.toml").read_text()
SHOWN = ("index", "players", "moves", "positions", "opening_plies", "winner", "reason")


@pytest.mark.parametrize(
    "fields",
    [
        {"random_plies": 2},
        {"match": "standard"},
        {"game": "specdescent", "seats": 3, "roster": ROSTER, "players": movers(3)},
    ],
)
def test_both_formats_replay_as_the_job_does(stage, tmp_path, fields):
    played = stage.play(tournament(pairs=1, **fields))
    (expected,) = played.games(index=1, positions=True)
    for name in ("games.jsonl", "games.pgn"):
        (tmp_path / name).write_bytes(played.download(name, start=1))
        found = read_exported(tmp_path / name, 1, fields.get("roster"))
        assert [found[key] for key in SHOWN] == [expected[key] for key in SHOWN]
        with pytest.raises(InputError, match="it has no game 0: its games are 1"):
            read_exported(tmp_path / name, 0, None)
        if "roster" in fields:
            with pytest.raises(InputError, match=r"line 1.*another roster"):
                read_exported(tmp_path / name, 1, None)


def test_a_file_is_replayed_without_a_cluster(own_cluster, tmp_path):
    path = tmp_path / "typed.pgn"
    path.write_text('[Game "kamisado"]\n[Player1 "Zoé"]\n[Forfeit "seat 2 after 1 plies: time"]\n')
    path.write_text(f'{path.read_text()}[Result "1-0"]\n[Reason "time"]\n\n1. d1d5 1-0\n')
    shown = own_cluster.run("replay", path).stdout
    assert "1. Zoé (seat 1): d1d5" in shown and "Zoé (seat 1) wins: time." in shown
    assert not own_cluster.home.read_state()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<!doctype html>", "it holds no games"),
        ('{"moves": []}', "does not name its game"),
        ('{"game": "kamisado", "moves": []}\n' * 2, "give a game's index: its games are 0, 1"),
        ('\n{"game": "kamisado", "moves": ["a1a8"]}', r"line 2.*a1a8"),
        ('{"game": "kamisado", "moves": [], "faults": [{"seat": 7}]}', "names a seat"),
    ],
)
def test_a_file_that_cannot_be_replayed_says_why(tmp_path, text, message):
    (tmp_path / "games").write_text(text)
    with pytest.raises(InputError, match=message):
        read_exported(tmp_path / "games", None, None)


@pytest.mark.parametrize(
    "command",
    ["standings last s.html", "games last g.HTML", "report last r.pdf", "book export b p.csv"],
)
def test_an_ending_that_cannot_be_written_is_refused(own_cluster, tmp_path, command):
    *words, name = command.split()
    done = own_cluster.run(*words, "--out", tmp_path / name, status=2)
    assert "cannot be written as" in done.stderr and not (tmp_path / name).exists()


def test_json_lines_go_to_a_json_file_and_to_a_temporary_one(cluster, tmp_path):
    job = cluster.client.submit(tournament(players=movers(2), pairs=1))
    job.result()
    for name in ("games.json", "tmp.Xa3kP0qLz9"):
        cluster.run("games", job.id, "--out", tmp_path / name)
        lines = (tmp_path / name).read_text().splitlines()
        assert [json.loads(it)["index"] for it in lines] == [0, 1]
    cluster.run("standings", job.id, "--out", table := tmp_path / "tmp.bQ7wE2rT5y")
    assert "random 1" in table.read_text()


def test_a_report_says_how_many_games_it_has_room_for(stage, monkeypatch):
    monkeypatch.setattr(document, "MOST_POSITIONS", 60)
    page = stage.play(tournament(pairs=20)).download("report.html").decode()
    held = json.loads(page.split('type="application/json">')[1].split("</script>")[0])["games"]
    assert held[-1]["index"] == 39 and f"holds {len(held)} of the 40 games" in page


def test_a_report_can_be_made_before_any_game(stage):
    for form in ("round-robin", "swiss", "knockout", "sprt"):
        page = Played(stage.store, stage.enter(tournament(format=form))).download("report.html")
        assert b"No game has been played yet" in page
