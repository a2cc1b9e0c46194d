"""A job that goes on from another, and an error's place, through every interface."""

import pytest

from plyworks import Client, InputError, PlyworksError
from tests.players.company import EXAMPLES
from tests.support.servers import TOKEN, serving
from tests.support.specifications import BOOK, BRIEF, SELFPLAY


def depths(result):
    return [it["depth"] for it in result["positions"]]


def test_an_analysis_is_extended_over_http_and_left_as_it_is(server):
    first = server.ended(server.submit(BRIEF))
    response = server.http.post(f"/api/jobs/{first['id']}/extend", json={"depth": 3, "priority": 5})
    assert response.status_code == 202
    second = server.ended(response.json()["id"])
    assert (depths(second["result"]), second["priority"]) == ([3], 5)
    assert server.ended(first["id"]) == first


def test_the_command_and_the_client_extend_either_way(server):
    first = server.client.submit(BRIEF | {"all_moves": True})
    first.wait()
    second = first.extend(depth=3)
    assert depths(second.result()) == [3]
    for way in ([], ["--server", server.url]):
        [found] = server.cluster.json("extend", second.id, "--depth", 4, *way)["result"][
            "positions"
        ]
        assert found["depth"] == 4 and found["moves"]


@pytest.mark.parametrize(
    ("specification", "extension", "message"),
    [
        (BRIEF, {}, "one of depth, nodes and time"),
        (BRIEF, {"depth": 3, "time": 1}, "one of depth, nodes and time"),
        (BRIEF, {"depth": 2}, "already"),
        (BRIEF, {"dept": 3}, "did you mean 'depth'"),
        (BOOK, {"depth": 3}, "plyworks book extend"),
        (SELFPLAY, {"depth": 3}, "selfplay, which cannot be extended"),
    ],
)
def test_a_wrong_extension_is_refused(server, specification, extension, message):
    job = server.client.submit(specification)
    job.wait()
    before = server.job_count()
    with pytest.raises(InputError, match=message):
        job.extend(**extension)
    assert server.job_count() == before


def test_an_errors_place_crosses_http(server, tmp_path):
    problem = server.http.post("/api/jobs", json=BRIEF | {"positions": ["d1d5", "d1d9"]}).json()
    assert (problem["place"]["key"], problem["place"]["line"]) == (["positions"], 2)
    assert problem["error"] == f"positions, line 2: {problem['place']['cause']}"

    (tmp_path / "t.toml").write_text('game = "kamisado"\n[[players]]\nname = "a"\ndepth = 0\n')
    with pytest.raises(InputError, match=r"t\.toml, line 4: player 1: depth must") as refusal:
        server.client.tournament(tmp_path / "t.toml")
    assert (refusal.value.key, refusal.value.line) == (("players", 0, "depth"), 4)


def test_only_the_token_with_that_right_ships_code(cluster, tmp_path):
    (tmp_path / "token").write_text(secret := "a-token-that-may-ship-code")
    shipped = {"name": "mine", "source": EXAMPLES, "command": "python ugi_bot.py", "depth": 1}
    plain = {"name": "plain", "command": "true"}
    job = {"game": "kamisado", "pairs": 1, "players": [shipped, {"name": "r", "random": True}]}
    with serving(cluster, "--code-token-file", tmp_path / "token", token=TOKEN) as server:
        with pytest.raises(PlyworksError, match="--code-token-file"):
            server.client.tournament(job)
        trusted = Client(server=server.url, token=secret)
        first = trusted.tournament(job)
        assert first.result()["games"] == 2
        assert (
            server.http.post(f"/api/jobs/{first.id}/extend", json={"pairs": 2}).status_code == 403
        )
        assert first.extend(add=[shipped | {"name": "other"}]).result()["games"] == 6
        with pytest.raises(InputError, match="not accepted over HTTP"):
            first.extend(add=[plain])
        owners = cluster.client.tournament(job, players=[shipped, plain])
        owners.wait()
        with pytest.raises(InputError, match="HTTP cannot use"):
            trusted.job(owners.id).extend(pairs=2)
        assert server.http.post(f"/api/jobs/{owners.id}/resume").status_code == 403
