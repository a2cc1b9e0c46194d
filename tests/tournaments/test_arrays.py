"""Games as arrays for a neural network."""

import io
import tracemalloc

import numpy as np
import pytest

import plyworks
from plyworks import InputError
from plyworks.client.shards import save_shards, shard_arrays
from plyworks.kinds.tournament import exported_arrays
from plyworks.records import arrays, npz, spool
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.tournaments.stored import StoredGame
from tests.support.plugins import ROOT
from tests.support.reference import DATA
from tests.tournaments.stage import movers, tournament

ROSTER = (ROOT / "examples" / "rosters" / "unusual.toml").read_text()
ROWS = ("observation", "legal", "action", "values", "result", "score", "game", "ply", "seat")


def self_play(**fields):
    return {"kind": "selfplay", "game": "kamisado", "games": 8, "depth": 2, **fields}


def loaded(played, **options):
    return dict(np.load(io.BytesIO(played.download("positions.npz", **options))))


def check_against_games(made, games, roster=None):
    """Each row holds what a Python player would be shown, and what the game's record says."""
    row = 0
    for game in games:
        given = {"rules": game.get("rules"), "roster": roster, "match": game.get("match")}
        position = plyworks.position(game["game"], position=game["start"], **given)
        for ply, move in enumerate(game["moves"]):
            seat, score = position.seat, game["scores"][ply]
            assert [made[it][row] for it in ("game", "ply", "seat")] == [game["index"], ply, seat]
            assert made["opening"][row] == (ply < game["opening_plies"])
            assert made["result"][row] == np.float32(game["points"][seat - 1])
            assert np.array_equal(made["observation"][row], position.observation())
            assert np.array_equal(made["legal"][row], position.legal_mask())
            assert position.move_of(made["action"][row]) == move
            assert np.isnan(made["score"][row]) if score is None else made["score"][row] == score
            lines = ("lines" in game and game["lines"][ply]) or [[move, score]] * (
                score is not None
            )
            valued = np.flatnonzero(~np.isnan(made["values"][row]))
            assert {position.move_of(it): made["values"][row, it] for it in valued} == dict(lines)
            position, row = position.after(move), row + 1
    assert {len(made[name]) for name in ROWS} == {row}


JOBS = {
    "one line": self_play(),
    "lines and variety": self_play(lines=3, variety=200),
    "a match": self_play(rules="official", match="standard", games=2, variety=100),
    "three seats": self_play(game="specdescent", seats=3, roster=ROSTER, games=1, depth=1, lines=2),
    "chess": tournament(game="chess", players=movers(2), pairs=1),
    "a random mover": tournament(players=[{"name": "ours", "depth": 2}, *movers(1)]),
}


@pytest.mark.parametrize("kind", JOBS)
def test_there_is_a_row_for_each_move(stage, kind, monkeypatch):

    monkeypatch.setattr(arrays, "_BYTES_IN_A_BATCH", 2**17)
    monkeypatch.setattr(exported_arrays, "_PLIES_IN_A_GROUP", 30)
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 100)
    played = stage.play(JOBS[kind])
    made, games = loaded(played), played.games()
    check_against_games(made, games, JOBS[kind].get("roster"))
    assert (made["format"], made["encoding"], made["next"]) == (1, 1, -1)
    assert (made["job"], made["games"]) == (played.job.id, len(games))
    assert made["fingerprint"] == played.result["fingerprint"]


def test_a_game_of_openspiel_has_the_values_of_its_playouts(cluster):
    job = cluster.client.selfplay("openspiel", games=2, depth=1, lines=2, variety=100)
    job.result()
    (made,) = job.arrays()
    check_against_games(made, job.games())
    assert (~np.isnan(made["values"])).sum(axis=1).max() == 2


def plies_of(stored, described):
    game = open_game(Variant("specdescent"))
    settings = {"described": [described], "match": None}
    return list(exported_arrays._plies(game, settings, iter([(0, stored)])))


def test_two_seats_play_on_after_a_forfeit():
    extras = {"forfeits": [[3, 1, "crash", "", ""]]}
    stored = StoredGame([0] * 3, "RN/MS/BB", "R@a1 M@c4 B@h1 S@e5", 0, 0b110, "stalemate", extras)
    seen = [(it.position.seat, it.result) for it in plies_of(stored, {})]
    assert seen == [(1, 0), (2, 0.5), (3, 0.5), (2, 0.5)]


def test_a_score_is_no_moves_value_if_variety_was_stored_without_lines():
    stored = StoredGame([0] * 3, "RN/MS/BB", "R@a1", 0, 1, "last seat left", {"scores": [7]})
    assert [(it.score, it.lines) for it in plies_of(stored, {"variety": 9})] == [(7, ())]
    assert [it.lines for it in plies_of(stored, {})] == [(("R@a1", 7),)]


def test_a_tournament_describes_the_variety_that_the_export_asks_for(stage):
    players = [
        {"name": "a", "depth": 1, "variety": 5},
        {"name": "b", "depth": 1, "random_plies": 1},
    ]
    described = stage.play(tournament(players=players, pairs=1)).job.settings["described"]
    assert all(map(exported_arrays.keeps_lines, described))


@pytest.mark.parametrize("options", [{}, {"skip": 1, "limit": 9}, {"start": 3}, {"index": 2}])
@pytest.mark.parametrize("rows", [1, 45])
def test_the_shards_make_up_the_whole_file(stage, rows, options):
    played = stage.play(self_play(games=12))

    def download(name, **given):
        return played.pieces(name, **{key: it for key, it in given.items() if it is not None})

    whole, shards = loaded(played, **options), list(shard_arrays(download, rows, options))
    for name in ROWS:
        joined = np.concatenate([shard[name] for shard in shards])
        assert np.array_equal(joined, whole[name], equal_nan=True)
    for shard in shards:
        assert shard["ply"][0] == 0
        assert len(shard["ply"]) <= rows or shard["games"] == 1


def test_no_games_give_empty_arrays_and_bad_options_are_refused(stage):
    played = stage.play(self_play(games=1))
    assert loaded(played, limit=0)["observation"].shape == (0, 8, 8, 21)
    for rows in ("0", "-1", "²", "many", "9" * 5000):
        with pytest.raises(InputError, match="rows must be a whole number from 1 up"):
            next(played.pieces("positions.npz", rows=rows))
    with pytest.raises(InputError, match="did you mean 'limit'"):
        next(played.pieces("positions.npz", limt=1))


def test_a_file_is_never_held_whole():
    random = np.random.default_rng(1)
    parts = (random.integers(256, size=2**14, dtype=np.uint8) for _ in range(256))
    tracemalloc.start()
    try:
        size = sum(map(len, npz.write([npz.Column("noise", "uint8", (2**22,), parts)])))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert size > 2**22 > 4 * peak


def test_shards_take_their_names_from_a_file_and_not_from_a_folder(tmp_path):
    written = save_shards(iter([b"rows"]), str(tmp_path / "ROWS.NPZ"), False)
    assert written == [str(tmp_path / "ROWS-00000.npz")]
    with pytest.raises(InputError, match="is a folder"):
        save_shards(iter([b"rows"]), f"{tmp_path}/", False)


def test_new_shards_replace_all_of_the_old_ones_but_only_on_request(tmp_path):
    out = str(tmp_path / "a [b].npz")
    (tmp_path / "a [b]-best.npz").write_text("mine")
    assert len(save_shards(iter([b"old"] * 3), out, False)) == 3
    (tmp_path / "a [b]-00000.npz").unlink()
    with pytest.raises(InputError, match=r"00001\.npz exists"):
        save_shards(iter([b"new"]), out, False)
    save_shards(iter([b"new"] * 2), out, True)
    found = {it.name[6:-4]: it.read_text() for it in tmp_path.iterdir()}
    assert found == {"00000": "new", "00001": "new", "best": "mine"}


def test_the_sample_of_format_1_still_means_the_same():
    made = np.load(DATA / "samples" / "positions-1.npz")
    position = plyworks.position("kamisado")
    for seen, legal, action in zip(*(made[it] for it in ROWS[:3]), strict=True):
        assert np.array_equal(seen, position.observation())
        assert np.array_equal(legal, position.legal_mask())
        position = position.after(position.move_of(action))
    assert made["result"].tolist() == (made["seat"] == position.outcome["winner"]).tolist()
