"""Training jobs, and other jobs with their weights."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import InputError, kinds
from plyworks.kinds.training.planner import Match
from plyworks_engine.engine import Engine
from plyworks_engine.values.findings import Limits
from plyworks_engine.weights.file import Weights
from plyworks_engine.weights.tuning import Tuning
from plyworks_workers.queue import keys
from tests.players.company import EXAMPLES
from tests.support.clusters import cluster_in
from tests.support.plugins import FOUR_IN_A_ROW, install
from tests.training.test_weights_file import GAME, SAMPLE

ARMIES = "R2RN1/M3NS3"


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.sampled_from([0, 1 / 3, 0.5, 1]), min_size=1, max_size=50), st.integers(2, 3))
def test_a_match_has_a_finite_verdict_and_keeps_only_a_leader(shares, seats):
    match = Match()
    match.add(shares)
    verdict = match.verdict(seats)
    assert math.isfinite(verdict["elo"]) and 0 < verdict["elo_95"] < math.inf
    assert not verdict["kept"] or sum(shares) / len(shares) > 1 / seats


@pytest.mark.parametrize(("seats", "share", "elo"), [(2, 0.75, 191), (3, 1 / 3, 0), (3, 0.5, 120)])
def test_a_matchs_elo(seats, share, elo):
    match = Match()
    match.add([share] * 10_000)
    assert match.verdict(seats)["elo"] == pytest.approx(elo, abs=1)
    assert match.verdict(seats)["kept"] == (elo > 0)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"games": 5}, "at least 12, not 5"),
        ({"game": "kamisado", "seats": 3}, "seats must be 2 in Kamisado"),
        ({"armies": ARMIES, "seats": 3}, "this start has 2 seats"),
        ({"fresh": True, "weights": ""}, "cannot go together"),
    ],
)
def test_bad_input(fields, cause):
    with pytest.raises(InputError, match=cause):
        kinds.prepare("train", {"game": "specdescent"} | fields)


def test_jobs_search_with_their_own_weights_and_the_next_job_without(cluster):
    engine, client = Engine(1), cluster.client

    def due(tuning, depth):
        engine.tune(tuning)
        return engine.analyse(GAME.start(ARMIES), "score", Limits(depth), keep_tables=False).score

    trained, usual = Tuning(Weights.read(SAMPLE)), Tuning()
    assert due(trained, 2) != due(usual, 2)
    for tuning, given_weights in ((trained, {"weights": SAMPLE}), (usual, {})):
        job = client.analyse("specdescent", armies=ARMIES, depth=2, **given_weights)
        assert job.result()["positions"][0]["score"] == due(tuning, 2)
        assert job.extend(depth=3).result()["positions"][0]["score"] == due(tuning, 3)
        where = {"armies": ARMIES, "depth": 2, "random_plies": 0}
        job = client.selfplay("specdescent", games=1, **where, **given_weights)
        job.result()
        assert next(job.games())["scores"][0] == due(tuning, 2)

    players = [{"name": "trained", "weights": SAMPLE}, {"name": "usual"}]
    job = client.tournament({"game": "specdescent", "pairs": 1, "players": players} | where)
    job.result()
    firsts = {it["players"][0]: it["scores"][0] for it in job.games()}
    assert firsts == {"trained": due(trained, 2), "usual": due(usual, 2)}


@pytest.mark.extended
def test_a_book_is_valued_with_its_weights(cluster):
    where = {"armies": ARMIES, "positions": 2, "depth": 1, "proof_nodes": 1}
    results = [
        cluster.client.build_book("specdescent", **where, **more).result()
        for more in ({}, {"weights": SAMPLE})
    ]
    assert results[0]["roots"] != results[1]["roots"]


@pytest.mark.extended
def test_the_command_trains_a_roster_for_three_and_goes_on_from_its_file(any_cluster, tmp_path):
    where = ["specdescent", "--roster", EXAMPLES.parent / "designer/roster.toml", "--seats", 3]
    first, second = tmp_path / "first.weights", tmp_path / "second.weights"
    job = any_cluster.json("train", *where, "--games", 96, "--rounds", 2, "--out", first)
    rounds = job["result"]["rounds"]
    assert [it["match_games"] for it in rounds] == [12, 12]
    closing = job["result"]["closing_match"]
    assert sum(it["games"] for it in [*rounds, closing]) == job["result"]["games"] == 96
    assert job["result"]["elo"] == closing["elo"]
    assert Weights.read(first).digest.startswith(job["result"]["weights"])
    left = any_cluster.redis().hkeys(keys.job(job["id"], "output"))
    assert not [it for it in left if it.startswith(b"games")]

    shown = any_cluster.run("train", *where, "--time", 1, "--weights", first, "--out", second)
    assert "Elo over the best" in shown.stdout
    assert "exists" in any_cluster.run("weights", "last", "--out", second, status=2).stderr
    refusal = any_cluster.run("engine", "specdescent", "--weights", second, status=2).stderr
    assert "with elephants" in refusal


@pytest.mark.extended
def test_a_plug_in_gets_stronger(tmp_path):
    with cluster_in(tmp_path / "home", **install(tmp_path, FOUR_IN_A_ROW)) as cluster:
        options = [
            "--games",
            8000,
            "--rounds",
            1,
            "--nodes",
            30,
            "--out",
            tmp_path / "four.weights",
        ]
        result = cluster.json("train", "four-in-a-row", *options, timeout=500)["result"]
        assert result["improved"] and result["rounds"][-1]["total_elo"] > 0
        assert result["elo"] == result["closing_match"]["elo"] > 0
        refusal = cluster.run("train", "four-in-a-row", "--rules", "9x9", status=2).stderr
        assert "its kernel does not play" in refusal
