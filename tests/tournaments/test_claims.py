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
        (["mate -2", "mate -2", "mate -2"], None),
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


@pytest.mark.parametrize(("score", "ply"), [("mate 2", 1), ("mate -2", None)])
def test_claims_are_heard_in_a_match(cluster, score, ply):
    players = [
        {"name": name, "command": ugi_bot(f"claims {said}")["command"], "time": 60}
        for name, said in (("one", "mate 3"), ("two", score))
    ]
    job = cluster.client.tournament(
        {"game": "kamisado", "match": "standard", "players": players, "pairs": 1}
    )
    warnings = [it for it in job.result()["warnings"] if "claimed a forced win" in it]
    assert len(warnings) == bool(ply)
    assert [(it.get("disputed_ply"), len(it["rounds"]) > 1) for it in job.games()] == [
        (ply, True)
    ] * 2
