"""The server under a sub-path of a real nginx, with the settings that deploy/ has for it."""

import json
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from plyworks import Client
from tests.support.nginx import nginx_before
from tests.support.specifications import BRIEF, ENDLESS, SELFPLAY
from tests.web.test_own_token import idle, served  # noqa: F401

pytestmark = pytest.mark.extended


@pytest.fixture
def nginx(tmp_path):
    """Gives a server's address behind the proxy."""
    with ExitStack() as started:

        def in_front_of(upstream):
            port = started.enter_context(nginx_before(upstream, tmp_path))
            return f"http://127.0.0.1:{port}/plyworks/"

        yield in_front_of


@pytest.fixture
def http(nginx, locked_server):
    url, headers = nginx(locked_server.url), locked_server.http.headers
    with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
        yield client


def test_every_address_in_an_answer_keeps_the_prefix(http, locked_server):
    def follow(answer):
        assert answer.status_code == 202, answer.text
        job = http.get(answer.url.join(answer.headers["location"])).json()
        assert job["id"] == answer.json()["id"]
        return locked_server.ended(job["id"])["id"]

    first = follow(http.post("api/jobs", json=BRIEF))
    assert follow(http.post(f"api/jobs/{first}/extend", json={"depth": 3})) != first
    short = http.get(f"jobs/{first}")
    assert short.url.join(short.headers["location"]) == f"{http.base_url}#/jobs/{first}"
    document = http.get("openapi.json")
    assert document.url.join(document.json()["servers"][0]["url"]) == http.base_url


def test_events_arrive_while_the_job_runs_and_a_large_job_passes(http):
    padded = json.dumps(ENDLESS) + " " * 2**21
    answer = http.post("api/jobs", content=padded, headers={"Content-Type": "application/json"})
    job = f"api/jobs/{answer.json()['id']}"
    with http.stream("GET", f"{job}/events") as events:
        lines = events.iter_lines()
        first = next(it for it in lines if it.startswith("data: "))
        http.post(f"{job}/cancel")
        assert not json.loads(first.removeprefix("data: "))["ended"]
        assert "event: end" in lines


@pytest.mark.parametrize("ending", ["", "/", "/#/jobs"])
def test_the_python_client_runs_a_job(http, ending):
    token = http.headers["authorization"].removeprefix("Bearer ")
    client = Client(server=str(http.base_url).rstrip("/") + ending, token=token)
    job = client.submit(SELFPLAY)
    assert job.wait()["state"] == "done"
    assert len(list(job.games())) == SELFPLAY["games"]


def test_the_page_follows_a_job_and_downloads_its_games(http, locked_server, open_page):
    url, job = str(http.base_url), locked_server.submit(SELFPLAY)
    page, asked = open_page(url), []
    page.on("request", lambda it: asked.append(it.url))
    page.goto(f"jobs/{job}")
    page.get_by_label("Token").fill(http.headers["authorization"].removeprefix("Bearer "))
    page.get_by_role("button", name="Sign in").click()
    locked_server.ended(job)
    with page.expect_download() as download:
        page.get_by_role("link", name="↓ games.jsonl").click()
    games = locked_server.http.get(f"/api/jobs/{job}/downloads/games.jsonl").text
    assert Path(download.value.path()).read_text() == games != ""
    assert all(it.startswith(url) for it in asked)


def test_the_sign_in_code_works_at_the_proxys_address(nginx, served, open_page):  # noqa: F811
    url = nginx(served.url)
    page = open_page(url)
    page.goto(served.sign_in_url.replace(f"{served.url}/", url))
    page.get_by_role("button", name="Sign out").wait_for()
    assert page.url == f"{url}#/"
    assert [it["path"] for it in page.context.cookies()] == ["/plyworks/"]
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("heading", name="Sign in").wait_for()
    assert not page.context.cookies()
