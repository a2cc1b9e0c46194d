"""Games, training rows and standings as files, and records read back."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from plyworks import InputError
from plyworks.inputs.text_files import read_text
from plyworks.records import pgn, streams, training
from plyworks.records.reading import holds_records, recorded_lines, recorded_rules
from plyworks.stats.ratings import fit
from plyworks.stats.results_file import read_results
from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from tests.support.reference import DATA
from tests.tournaments.stage import engines, movers, tournament

KAMISADO = open_game(Variant("kamisado", "official"))
SPECDESCENT = open_game(Variant("specdescent"))
SAMPLES = DATA / "samples"


def moves_in(text, game=KAMISADO):
    return [line.moves for _, line in recorded_lines(game, text.split("\n"))]


def test_games_can_be_filtered_and_paged(stage):
    played = stage.play(tournament(pairs=8, players=engines(1, 2, 3)))
    games = played.games()
    lost = [g for g in games if g["players"][2 - g["winner"]] == "depth 2"]
    assert played.games(player="depth 2", result="loss") == lost != []
    assert played.games(player="depth 2", result="Loss", skip=1, limit=2) == lost[1:3]
    assert played.games(player="depth 2", seat=2, opponent="depth 3") == [
        game for game in games if game["players"] == ["depth 3", "depth 2"]
    ]
    assert played.games(reason="goal") == [game for game in games if game["reason"] == "goal"]
    assert played.games(reason="forfeit") == []
    assert played.games(start=45) == games[45:]
    assert played.games(index=31) == [games[31]]


def test_a_bad_option_is_refused_before_the_first_piece(stage):
    played = stage.play(tournament(pairs=1))
    for options, message in [
        ({"index": 2}, "has no game 2"),
        ({"player": "Depth 1"}, "the players are depth 1, depth 2"),
        ({"result": "loss"}, "name the player"),
        ({"player": "depth 1", "result": "los"}, "did you mean 'loss'"),
        ({"limit": -1}, "limit must be a whole number"),
        ({"limt": 1}, "did you mean 'limit'"),
    ]:
        for name in ("games.jsonl", "games.pgn", "positions.parquet"):
            with pytest.raises(InputError, match=message):
                next(played.pieces(name, **options))


def test_training_rows_hold_the_engines_own_scores_from_the_movers_side(stage, monkeypatch):
    played = stage.play({"kind": "selfplay", "game": "kamisado", "games": 20, "depth": 3})
    result, games = played.checked()
    rows = [json.loads(line) for line in played.download("positions.jsonl").splitlines()]
    assert len(rows) == result["positions"] == sum(len(game["moves"]) - 4 for game in games)
    assert len({tuple(game["moves"]) for game in games}) == 20
    engine, ladder = Engine(), open_game(Variant("kamisado"))
    for row in rows:
        position = ladder.parse_position(row["position"])
        found = engine.analyse(position, "score", Limits(depth=3), keep_tables=False)
        assert (row["score"], row["move"], row["seat"]) == (found.score, found.pv[0], position.seat)
        assert row["result"] == (games[row["game"]]["winner"] == row["seat"])

    monkeypatch.setattr(training, "_ROWS_IN_A_GROUP", 50)
    pieces = list(played.pieces("positions.parquet"))
    assert len(pieces) > 3
    assert parquet.read_table(io.BytesIO(b"".join(pieces))).to_pylist() == rows


def test_names_stay_text_in_csv_and_the_results_give_the_same_ratings(stage, tmp_path):
    names = ["=1+1", "-x", '@a, "b"', "Zoë"]
    players = [{"name": name, "depth": depth} for depth, name in enumerate(names, start=1)]
    played = stage.play(tournament(players=players))
    table = list(csv.DictReader(io.StringIO(played.download("standings.csv").decode())))
    assert {line["name"] for line in table} == {"'=1+1", "'-x", '\'@a, "b"', "Zoë"}
    assert float(table[-1]["elo"]) < 0

    (tmp_path / "results.csv").write_bytes(played.download("results.csv"))
    read_names, rows = read_results(tmp_path / "results.csv")
    expected = {line["name"]: line["elo"] for line in played.result["standings"]}
    assert dict(zip(read_names, fit(read_names, rows).elo, strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["games.pgn", "games.jsonl"])
def test_records_read_back_as_they_were_played(stage, name):
    players = [{"name": 'a "quoted]" \\', "depth": 1}, {"name": "{1-0}", "depth": 2}]
    matches = stage.play(tournament(match="standard", players=players))
    rounds = [played["moves"] for game in matches.games() for played in game["rounds"]]
    assert moves_in(matches.download(name).decode()) == rounds

    scored = stage.play({"kind": "selfplay", "game": "kamisado", "rules": "official", "games": 3})
    assert moves_in(scored.download(name).decode()) == [game["moves"] for game in scored.games()]

    three = stage.play(tournament(game="specdescent", seats=3, pairs=1, players=movers(3)))
    text = three.download(name).decode()
    assert moves_in(text, SPECDESCENT) == [game["moves"] for game in three.games()]
    with pytest.raises(InputError, match="line 1: this is a game of 'specdescent'"):
        moves_in(text)


def test_a_game_of_three_is_read_on_past_a_forfeit():
    forfeit = {"ply": 3, "seat": 1, "reason": "crash", "detail": "} 1-0\n[X", "stderr": ""}
    game = {
        **{"game": "specdescent", "index": 0, "players": ["a", "b", "c"], "start": "RN/MS/BB"},
        **{"moves": ["R@a1", "M@c4", "B@h1", "S@e5"], "opening_plies": 0, "forfeits": [forfeit]},
        **{"points": [0, 0.5, 0.5], "reason": "stalemate"},
    }
    for pieces in (pgn.write([game], "event"), streams.json_lines([game])):
        assert moves_in(b"".join(pieces).decode(), SPECDESCENT) == [game["moves"][:3], ["S@e5"]]


@pytest.mark.parametrize("name", ["games-1.pgn", "games-1.jsonl"])
def test_the_stored_samples_of_format_1_open_and_a_newer_format_is_refused(name):
    text = read_text(SAMPLES / name)
    assert holds_records(text.split("\n"))
    assert recorded_rules(text.split("\n")) == "official"
    assert moves_in(text)[0] == ["g1a7", "b8b5", "h1d5", "d8b6", "f1d3", "a8b7", "a7a8"]
    newer = text.replace('[Format "1"]', '[Format "2"]').replace('"format": 1', '"format": 2')
    with pytest.raises(InputError, match="upgrade Plyworks"):
        moves_in(newer)


@pytest.mark.parametrize("indent", [None, 2])
def test_games_that_a_tool_has_put_in_an_array_read_alike(indent):
    text = read_text(SAMPLES / "games-1.jsonl")
    games = [json.loads(line) | {"format": 1.0} for line in text.splitlines()]
    array = json.dumps(games, indent=indent)
    assert holds_records(array.split("\n"))
    assert moves_in(array) == moves_in(text)


def test_a_typed_record_may_have_comments_and_few_tags():
    text = 'My game\n[White "me"] [Result "*"]\n1. d1d5! {a\nfine move} 2. A8-A7 ; hm\n*\n'
    assert moves_in(text) == [["d1d5", "a8a7"]]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("games-1.pgn", lambda text: text[:-25], "may be cut short"),
        ("games-1.pgn", lambda text: text.replace("b8b5", "b8b1"), "line 1: move 2: "),
        ("games-1.pgn", lambda text: text.replace('"official"]', '"ladder"]'), "give --rules"),
        ("games-1.pgn", lambda text: text.replace('"0"]', '"0"'), "line 5: cannot read the tag"),
        ("games-1.jsonl", lambda text: text[:-25], "line 2: this is not one whole JSON object"),
        (
            "games-1.jsonl",
            lambda text: text.replace('"moves"', '"m"'),
            "line 1: this is not a game",
        ),
    ],
)
def test_a_damaged_record_is_refused_by_its_line(name, change, message):
    with pytest.raises(InputError, match=message):
        moves_in(change(read_text(SAMPLES / name)))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["games-1.pgn", "games-1.jsonl"]), st.data())
def test_any_damage_to_a_record_is_read_or_refused_cleanly(name, data):
    text = read_text(SAMPLES / name)
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 30))
    filler = data.draw(st.text('[]{}"\\:,\n 01-/a8', max_size=6))
    try:
        assert all(isinstance(it, list) for it in moves_in(text[:at] + filler + text[at + cut :]))
    except InputError as error:
        assert str(error).startswith("line ")
