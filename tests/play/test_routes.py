"""The playing routes of a real server."""

import json

import httpx
import psutil
import pytest

from tests.play.helpers import BLOCKED, winning_move
from tests.support.clusters import eventually, is_alive
from tests.support.servers import TOKEN, serving
from tests.web.test_schemathesis import run_schemathesis


def ok(response):
    assert response.is_success, response.text
    return response.json()


def seat(joined):
    return {"X-Plyworks-Seat": joined["secret"]}


def awaited(http, path, condition, **options):
    def look():
        document = ok(http.get(path, **options))
        return condition(document) and document

    return eventually(look, seconds=300)


@pytest.fixture(scope="module")
def guarded(shared_clusters):
    """A server with a token, and a client that does not have it."""
    with (
        serving(shared_clusters("celery"), token=TOKEN) as server,
        httpx.Client(base_url=server.url, timeout=120, trust_env=False) as guest,
    ):
        yield server.http, guest


@pytest.fixture
def http(guarded):
    return guarded[0]


def test_positions_come_with_what_a_board_shows(http):
    line = ok(http.post("/api/positions", json={"game": "kamisado", "moves": BLOCKED.upper()}))
    start, *_, last = line["positions"]
    assert (line["moves"], len(start["legal_moves"])) == (BLOCKED.split(), 102)
    assert last["forced"] == {"square": "e7", "seat": 1, "colour": "pink", "rank": 0}
    assert "blocked, so seat 1 must pass" in last["status"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"game": "shogi"}, "unknown game"),
        ({"game": "kamisado", "moves": "a1a2 a2a3"}, "move 2"),
        ({"game": "kamisado", "moves": "pass " * 2_000}, "the limit is 1,500"),
        ({"game": "specdescent"}, "army"),
        (
            {"game": "specdescent", "armies": "RRN/MNS", "forfeits": [{"ply": 0, "seat": 3}]},
            "seat 3",
        ),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(http, record, cause):
    for route in ("", "/values", "/review"):
        response = http.post(f"/api/positions{route}", json=record)
        assert (response.status_code, cause in response.json()["error"]) == (422, True)


def test_values_improve_until_they_are_settled(http):
    def ask():
        values = ok(http.post("/api/positions/values", json={"game": "kamisado", "moves": "a1a7"}))
        return values["settled"] and values

    best = eventually(ask, seconds=300)["moves"][0]
    assert (best["proved"], best["plies"]) == ("win", 3)


def test_beating_a_rival_raises_best_and_brings_the_next(http, engine):
    path = f"/api/duels/{ok(http.post('/api/duels', json={}))['id']}"
    assert http.post(f"{path}/next").status_code == 409
    winning_move(engine, ok(http.get(path))["start"])  # Now, so that no clock runs while it loads.
    path = f"/api/duels/{ok(http.post('/api/ladder'))['id']}"
    while not (duel := awaited(http, path, lambda it: it["turn"] in ("you", None)))["winner"]:
        move = {"move": winning_move(engine, duel["board"]["position"]), "ply": len(duel["moves"])}
        ok(http.post(f"{path}/moves", json=move))
        assert http.post(f"{path}/moves", json=move).status_code == 409
    assert (duel["winner"], duel["score"], ok(http.get("/api/ladder"))["best"]) == (1, 1, 1)
    assert ok(http.post(f"{path}/next"))["rival"]["depth"] == 2
    assert ok(http.post(f"{path}/resign"))["is_over"]


def test_the_stream_tells_of_the_engines_move_and_ends_with_the_game(http):
    path = f"/api/duels/{ok(http.post('/api/duels', json={'seat': 2}))['id']}"
    with http.stream("GET", f"{path}/events") as stream:
        news = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
        assert next(it for it in news if it["moves"])["log"][0]["seat"] == 1
        ok(http.post(f"{path}/resign"))
        assert list(news)[-1]["forfeit"] == "resignation"


def test_an_unknown_game_is_404(http):
    assert http.get("/api/duels/abc").status_code == http.get("/api/tables/abc").status_code == 404


def test_a_seats_secret_plays_that_seat_and_nothing_else(guarded):
    http, guest = guarded
    host, other = (ok(http.post("/api/tables", json={"name": it})) for it in ("Host", "Other"))
    path, invited = f"/api/tables/{host['id']}", {"X-Plyworks-Invitation": host["invitation"]}

    def refusal(method, route, headers, body=None):
        return guest.request(method, route, headers=headers, json=body).status_code

    assert ok(guest.get(path, headers=seat(host)))["invitation"] is None
    assert refusal("GET", path, {}) == 401
    assert refusal("GET", path, seat(other)) == 403
    assert refusal("GET", f"/api/tables/{other['id']}/events", invited) == 403
    assert refusal("POST", f"{path}/players", seat(host), {"name": "Twice"}) == 403
    assert refusal("POST", f"{path}/engines", seat(host), {}) == 401
    assert refusal("POST", f"{path}/resign", invited) == 403
    assert http.post(f"{path}/resign").status_code == 403
    for route in ("/api/tables", "/api/jobs", "/api/ladder"):
        assert refusal("GET", route, seat(host)) == 401

    friend = ok(guest.post(f"{path}/players", headers=invited, json={"name": "Friend"}))
    assert refusal("POST", f"{path}/players", invited, {"name": "Late"}) == 409
    for action in ("army", "supers"):
        for player in (host, friend):
            table = ok(guest.post(f"{path}/{action}", headers=seat(player), json={"army": "RRN"}))
    first, second = (friend, host) if table["players"][0]["is_you"] else (host, friend)
    assert refusal("POST", f"{path}/moves", seat(second), {"move": "R@a1"}) == 409
    assert refusal("POST", f"{path}/moves", seat(first), {"move": "Q@a1"}) == 422
    table = ok(guest.post(f"{path}/moves", headers=seat(first), json={"move": "r@A1"}))
    assert table["game"]["moves"] == ["R@a1"]
    shown = http.get(path).text + http.get("/api/tables").text
    assert not any(it in shown for it in (host["secret"], friend["secret"], "seed", '"key"'))


def test_the_engine_fills_a_seat_and_answers(http):
    host = ok(http.post("/api/tables", json={"name": "Host", "clock": "7+0"}))
    path, options = f"/api/tables/{host['id']}", {"headers": seat(host)}
    assert host["id"] in [it["id"] for it in ok(http.get("/api/tables"))["tables"]]
    ok(http.post(f"{path}/engines", json={"level": 1}, **options))
    ok(http.post(f"{path}/army", json={"army": "RRN"}, **options))
    table = ok(http.post(f"{path}/supers", json={"army": "R3RN"}, **options))
    if table["players"][0]["is_you"]:
        ok(http.post(f"{path}/moves", json={"move": "R3@a1"}, **options))
    engine_seat = next(it["seat"] for it in table["players"] if it["is_engine"])
    awaited(http, path, lambda it: engine_seat in it["game"]["movers"])
    assert ok(http.post(f"{path}/resign", **options))["game"]["points"][engine_seat - 1] == 1
    assert host["id"] not in [it["id"] for it in ok(http.get("/api/tables"))["tables"]]


@pytest.mark.extended
def test_a_server_killed_in_the_engines_turn_loses_nothing(own_cluster):
    own_cluster.up(workers=1)
    with serving(own_cluster) as server:
        ladder = f"/api/duels/{ok(server.http.post('/api/ladder'))['id']}"
        free = f"/api/duels/{ok(server.http.post('/api/duels', json={'seat': 2}))['id']}"
        server.process.kill()  # Within the pause before the engine's first move.
    own_cluster.down()
    own_cluster.up(workers=1)
    own_cluster.redis().hincrby("plyworks:play:time", "real", -3_600_000)
    assert own_cluster.redis().hget(f"plyworks:play:duel:{free.split('/')[-1]}", "revision") == b"1"
    with serving(own_cluster) as server:
        assert ok(server.http.get(ladder))["turn"] == "you"
        assert len(awaited(server.http, free, lambda it: it["turn"] == "you")["moves"]) == 1


@pytest.mark.extended
def test_a_server_says_that_it_is_compiling_and_can_be_stopped_meanwhile(own_cluster, tmp_path):
    own_cluster.up(workers=1)
    with serving(own_cluster, PLYWORKS_CACHE=str(tmp_path / "empty")) as server:
        path = f"/api/duels/{ok(server.http.post('/api/duels', json={'seat': 2}))['id']}"
        awaited(server.http, path, lambda it: "being compiled" in (it["note"] or ""))
        compilers = eventually(psutil.Process(server.process.pid).children)
    assert server.process.returncode == 0
    eventually(lambda: not any(is_alive(it.pid) for it in compilers), seconds=5)


@pytest.mark.extended
def test_no_generated_request_to_a_game_in_play_causes_a_server_error(cluster, tmp_path):
    with serving(cluster, token=TOKEN) as server:
        duel = ok(server.http.post("/api/duels", json={}))
        host = ok(server.http.post("/api/tables", json={"name": "Host", "players": 3}))
        ids = f'[parameters]\nduel_id = "{duel["id"]}"\ntable_id = "{host["id"]}"\n'
        (tmp_path / "schemathesis.toml").write_text(ids)
        routes = ["--include-path-regex", "^/api/(positions|ladder|duels|tables)"]
        routes += ["--exclude-path-regex", "/(events|resign)$"]
        options = ["--header", f"X-Plyworks-Seat: {host['secret']}", "--phases", "fuzzing"]
        run_schemathesis(server, tmp_path, *routes, *options, "-n", "15")
        assert ok(server.http.get(f"/api/tables/{host['id']}"))["phase"] != "waiting"
