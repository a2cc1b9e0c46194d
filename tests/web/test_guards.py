import json
import re
import socket
import sys
from pathlib import Path

import httpx
import pytest

import plyworks
from tests.support.servers import TOKEN, serving
from tests.support.specifications import BOOK, BRIEF, SELFPLAY, TOURNAMENT

JSON = {"Content-Type": "application/json"}
OPEN_PATHS = ("/api/session", "/healthz", "/livez")


@pytest.fixture
def stranger(locked_server):
    with httpx.Client(base_url=locked_server.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "other.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "text/plain; application/json"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_another_sites_page_cannot_submit_a_job(server, headers, status):
    before = server.job_count()
    response = server.http.post("/api/jobs", content=json.dumps(BRIEF), headers=JSON | headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers
    assert server.job_count() == before


def test_the_servers_own_page_and_links_to_it_are_let_in(server):
    for host in (f"127.0.0.1:{server.port}", f"localhost:{server.port}", "[::1]:8000"):
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert server.http.post("/api/jobs", json=BRIEF, headers=headers).status_code == 202
    followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    page = server.http.get("/", headers=followed)
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_no_route_but_the_open_ones_answers_without_the_token(stranger):
    paths = stranger.get("/openapi.json").json()["paths"]
    closed = [(it, path) for path in paths for it in paths[path] if not path.startswith(OPEN_PATHS)]
    assert ("post", "/api/jobs") in closed
    for method, path in closed:
        for headers in ({}, {"Authorization": f"Bearer {TOKEN}x"}):
            response = stranger.request(method, re.sub(r"\{.*?\}", "1", path), headers=headers)
            assert response.status_code == 401, (method, path)
    assert stranger.get("/healthz").status_code == stranger.get("/").status_code == 200


def test_the_token_opens_the_api_under_any_host_name_and_is_never_logged(locked_server):
    response = locked_server.http.get("/api/jobs", headers={"Host": "plyworks.example"})
    assert response.status_code == 200
    assert TOKEN not in locked_server.log()


def test_a_browser_trades_the_token_for_a_cookie_that_scripts_cannot_read(stranger):
    assert stranger.post("/api/session", json={"token": "é" * 20}).status_code == 401
    assert not stranger.get("/api/session").json()["admitted"]

    cookie = stranger.post("/api/session", json={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
    assert stranger.get("/api/jobs").status_code == 200
    foreign = {"Origin": "http://127.0.0.1:1"}
    assert stranger.post("/api/jobs", json=BRIEF, headers=foreign).status_code == 403

    stranger.delete("/api/session")
    assert stranger.get("/api/jobs").status_code == 401


def with_player(**keys):
    return TOURNAMENT | {"players": [{"name": "ours", "depth": 1}, {"name": "theirs", **keys}]}


def test_no_command_address_or_path_is_accepted_even_with_the_token(locked_server, tmp_path):
    openings = tmp_path / "openings.txt"
    openings.write_text("d1d5\n")
    before = locked_server.job_count()
    with socket.create_server(("127.0.0.1", 0)) as bot:
        address = f"127.0.0.1:{bot.getsockname()[1]}"
        for specification in [
            with_player(command=[sys.executable, "-V"], time=1),
            with_player(**{" Command": sys.executable}),
            with_player(address=address, protocol="pi2c"),
            with_player(bot="theirs", options={"Log": str(tmp_path / "log")}),
            with_player(depth=1, book=str(openings)),
            {"kind": "replay", "job": "0123456789ab", "index": 0, "command": True},
            BRIEF | {"file": str(openings)},
            BOOK | {"out": str(tmp_path / "book")},
        ]:
            response = locked_server.http.post("/api/jobs", json=specification)
            assert response.status_code == 422
            assert "not accepted over HTTP" in response.json()["error"]
    for specification in [
        TOURNAMENT | {"openings": str(openings)},
        SELFPLAY | {"openings": str(openings)},
        BOOK | {"base": str(openings)},
        BRIEF | {"game": "specdescent", "armies": "R2RN1/M3NS3", "roster": str(openings)},
    ]:
        response = locked_server.http.post("/api/jobs", json=specification)
        assert response.status_code == 422
        assert "d1d5" not in response.text
    assert locked_server.job_count() == before


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"kind": ', "line 1, column 10"),
        (b"[" * 33 + b"]" * 33, "limit of 32 levels"),
        (b"[" * 500_000, "limit of 32 levels"),
        (b'{"time": NaN}', "not a number"),
        (b'{"time": 1e999}', "too large"),
        (b'{"depth": ' + b"9" * 5000 + b"}", "too large"),
        (b'{"game": "\\ud800"}', "Unicode"),
        (b'{"game": "\xff"}', "UTF-8"),
    ],
    ids=range(8),
)
def test_a_body_that_is_not_sound_json_is_refused(server, body, cause):
    response = server.http.post("/api/jobs", content=body, headers=JSON)
    assert response.status_code == 400
    assert cause in response.json()["error"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it_is_read(server, encoding):
    body = json.dumps(BRIEF, indent=2).replace("\n", "\r\n").encode(encoding)
    assert server.http.post("/api/jobs", content=body, headers=JSON).status_code == 202


def test_an_oversized_request_is_refused_before_it_is_sent(server):
    head = f"POST /api/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2**24 + 1}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(head.encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_an_oversized_request_of_unstated_length_is_refused_at_the_limit(server):
    pieces = (b" " * 2**16 for _ in range(17))
    response = server.http.post("/api/session", content=pieces, headers=JSON)
    assert response.status_code == 413
    assert "1,048,576 bytes" in response.json()["error"]


def test_too_many_jobs_are_refused_while_other_requests_go_on(cluster):
    with serving(cluster, "--jobs-per-minute", 1) as server:
        job_id = server.submit(BRIEF)
        response = server.http.post("/api/jobs", json=BRIEF)
        assert response.status_code == 429
        assert "the limit is 1 jobs a minute" in response.json()["error"]
        assert 0 < int(response.headers["retry-after"]) <= 60
        assert server.ended(job_id)["state"] == "done"


def test_too_many_requests_are_refused_and_the_client_waits_its_turn(cluster):
    with serving(cluster, "--requests-per-second", 1) as server:
        answers = (server.http.get("/api/session") for _ in range(200))
        refusal = next(it for it in answers if it.status_code != 200)
        assert refusal.status_code == 429
        assert "1 requests a second" in refusal.json()["error"]
        assert server.client.cluster()["backend"] == "celery"


def test_the_page_names_no_other_host_and_never_sets_markup():
    files = list((Path(plyworks.__file__).parent / "web/static").rglob("*.*"))
    assert any(it.name == "index.html" for it in files)
    for file in files:
        text = file.read_text().replace("http://www.w3.org/2000/svg", "")
        assert not re.search(r"https?://\w|innerHTML|outerHTML|insertAdjacentHTML", text), file
