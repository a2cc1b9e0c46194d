"""The token that `plyworks serve` makes when it is given none."""

import json
import stat
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import httpx
import pytest

from plyworks import Client, ClusterError
from plyworks.api.site import SIGN_IN_MINUTES, Site
from plyworks.cluster.access import Access
from plyworks.cluster.home import Home
from plyworks.gateway.limits import Limits
from plyworks.gateway.tokens import listed, own_server
from tests.support.clusters import cluster_in
from tests.support.servers import TOKEN
from tests.support.specifications import BRIEF


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    with cluster_in(tmp_path_factory.mktemp("idle")) as cluster:
        cluster.up(workers=0)
        yield cluster


@contextmanager
def plain_serve(cluster):
    with cluster.start("serve", "--port", 0, "--json") as process:
        try:
            printed = json.loads(process.stdout.readline())
            token = cluster.home.token_file.read_text().strip()
            yield SimpleNamespace(**printed, process=process, token=token)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def served(idle):
    with plain_serve(idle) as server:
        yield server


def test_without_the_token_no_job_can_be_read_or_deleted(idle, served):
    job = idle.client.submit(BRIEF)
    with httpx.Client(base_url=served.url, trust_env=False) as http:
        for method in ("GET", "DELETE"):
            assert http.request(method, f"/api/jobs/{job.id}").status_code == 401
        bearer = {"Authorization": f"Bearer {served.token}"}
        assert http.get(f"/api/jobs/{job.id}", headers=bearer).status_code == 200
    assert stat.S_IMODE(idle.home.token_file.stat().st_mode) == 0o600


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_commands_and_python_on_the_same_data_folder_find_it(idle, served, host, tmp_path):
    url = served.url.replace("127.0.0.1", host)
    job = Client(server=url, home=idle.home.path).submit(BRIEF)
    assert idle.json("status", job.id, "--server", url)["id"] == job.id
    with pytest.raises(ClusterError, match="needs a token"):
        Client(server=url, home=tmp_path).jobs()


def test_it_is_kept_but_never_printed_nor_sent_to_the_next_program_on_the_port(idle, served):
    heard = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_error(401)

    with plain_serve(idle) as second:
        client = Client(server=second.url, home=idle.home.path)
        client.jobs()
        second.process.kill()
        said = second.process.stderr.read()
        second.process.wait()
    assert second.token == served.token
    assert second.sign_in_url in said and second.token not in said
    with HTTPServer(("127.0.0.1", httpx.URL(second.url).port), Recorder) as successor:
        threading.Thread(target=successor.handle_request, daemon=True).start()
        with pytest.raises(ClusterError, match="needs a token"):
            client.jobs()
    assert len(heard) == 1 and second.token not in heard[0]


@pytest.mark.parametrize(
    ("listens", "asked", "found"),
    [
        ("127.0.0.1", "localhost", "127.0.0.1"),
        ("::1", "localhost", "::1"),
        ("0.0.0.0", "127.0.0.1", "127.0.0.1"),
        ("127.0.0.1", "::1", None),
        ("127.0.0.1", "127.0.0.2", None),
        ("0.0.0.0", "elsewhere.example", None),
    ],
)
def test_only_an_address_that_the_server_holds_is_its_own(tmp_path, listens, asked, found):
    home = Home(tmp_path)
    home.create()
    with listed(home, listens, 8000):
        assert own_server(home, asked, 8000) == (found and (found, ""))
        assert own_server(home, asked, 8001) is None
    assert own_server(home, asked, 8000) is None


def test_the_code_in_the_address_is_no_token_and_expires(monkeypatch):
    site = Site(Access(None, None), TOKEN, Limits())
    assert not site.is_sign_in_code("")
    code = site.new_sign_in_code()
    assert site.is_sign_in_code(code) and not site.is_token(code)
    later = time.time() + 60 * SIGN_IN_MINUTES + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not site.is_sign_in_code(code)


def test_no_token_and_a_token_file_are_refused_together(idle):
    refused = idle.run("serve", "--no-token", "--token-file", "any", status=2)
    assert "not both" in refused.stderr


@pytest.mark.extended
def test_the_printed_address_signs_a_browser_in_and_a_wrong_one_does_not(served, open_page):
    page = open_page(served.url)
    page.goto(served.sign_in_url + "0")
    page.get_by_role("heading", name="Sign in").wait_for()
    page.goto(served.sign_in_url)
    page.get_by_role("button", name="Sign out").wait_for()
    assert page.url == f"{served.url}/#/"
    assert page.evaluate("fetch('/api/jobs').then((it) => it.status)") == 200
