"""Players whose claims of a forced result contradict each other."""

import pytest

from tests.players.company import ugi_bot


@pytest.mark.parametrize(
    ("scores", "ply"),
    [
        (["mate 3", "mate 2"], 1),
        (["mate -3", "mate -2"], 1),
        (["mate 3", "mate -2"], None),
        (["mate 3", "cp 900"], None),
        (["mate 3", "mate -2", "mate -2"], None),
        (["mate 3", "mate 3", "mate 3"], 1),
    ],
)
def test_only_claims_that_cannot_all_be_true_get_a_warning(cluster, scores, ply):
    players = [
        {"name": f"bot {number}", "command": ugi_bot(f"claims {score}")["command"], "time": 60}
        for number, score in enumerate(scores)
    ]
    where = {"game": "specdescent", "seats": len(scores), "adjudication": {"max_plies": 4}}
    job = cluster.client.tournament({"players": players, "pairs": 1, **where})
    result, games = job.result(), list(job.games())
    assert len(games) == {2: 2, 3: 6}[len(scores)]
    assert [it.get("disputed_ply") for it in games] == [
        ply and it["opening_plies"] + ply for it in games
    ]
    warnings = [it for it in result["warnings"] if "claimed a forced win" in it]
    assert len(warnings) == bool(ply)
    assert all(f"In {len(games)} games" in it and "first is game 0," in it for it in warnings)
