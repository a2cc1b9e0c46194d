"""The Client and the commands, with no access to Redis."""

import json
import socket

import pytest

from plyworks import Client, ClusterError, InputError, JobFailedError, UnknownJobError
from tests.support.clusters import Cluster
from tests.support.servers import TOKEN
from tests.support.specifications import BRIEF, ENDLESS, TOURNAMENT


@pytest.fixture
def remote(locked_server, cluster, tmp_path):
    """Commands on a machine that knows only the server."""
    home = tmp_path / "unused"
    yield Cluster(home, PLYWORKS_SERVER_URL=locked_server.url, PLYWORKS_TOKEN=TOKEN)
    assert {it.name for it in home.rglob("*")} <= {"user-id", "run", "user-id.lock"}


def test_the_client_gives_the_same_documents_either_way(server):
    job = server.client.analyse("kamisado", rules="official", moves=["d1d5"], depth=3)
    direct = server.cluster.client
    assert job.result() == direct.job(job.id).result()
    assert job.snapshot() == direct.job(job.id).snapshot()
    assert server.client.jobs(1) == direct.jobs(1)
    assert server.client.config() == direct.config()
    assert Client(f"{server.url}/#/jobs").job(job.id.upper()).id == job.id


def test_the_client_controls_a_job(server):
    job = server.client.submit(ENDLESS)
    assert job.pause()["state"] == "paused"
    with pytest.raises(TimeoutError):
        job.wait(timeout=0.1)
    assert job.resume()["state"] != "paused"
    job.cancel()
    with pytest.raises(JobFailedError, match="cancelled"):
        job.result()
    job.delete()
    with pytest.raises(UnknownJobError):
        job.status()


def test_a_long_listing_is_put_together_from_pages(server, monkeypatch):
    for _ in range(6):
        server.submit(BRIEF)
    monkeypatch.setattr("plyworks.gateway.remote.PAGE_JOBS", 2)
    listed, direct = (it.jobs(5, skip=1) for it in (server.client, server.cluster.client))
    assert [job["id"] for job in listed] == [job["id"] for job in direct]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda client: client.analyse("kamisado", moves="a1a9"),
        lambda client: client.analyse("kamisado", moves="a1h2"),
        lambda client: client.analyse("kamisado", depth=0),
        lambda client: client.job("0123456789ab"),
        lambda client: client.job("../cluster"),
        lambda client: client.job(""),
        lambda client: client.config(keep_days=-1),
        lambda client: list(client.submit(BRIEF | {"key": "no games"}).games()),
    ],
    ids=range(8),
)
def test_a_mistake_raises_the_same_error_either_way(server, mistake):
    with pytest.raises(InputError) as direct:
        mistake(server.cluster.client)
    with pytest.raises(InputError) as through:
        mistake(server.client)
    assert (through.type, str(through.value)) == (direct.type, str(direct.value))


def test_files_are_read_and_written_on_the_clients_side(server, tmp_path):
    book = server.client.build_book("kamisado", rules="official", positions=8, depth=2)
    book.result()
    book.save_book(tmp_path / "my book.sqlite")
    fields = {key: value for key, value in TOURNAMENT.items() if key != "kind"}
    tournament = server.client.tournament(fields | {"openings": str(tmp_path / "my book.sqlite")})
    assert tournament.result()["games"] == len(list(tournament.games())) == 6
    assert all(it["winner"] for it in tournament.games(player="deep", result="win"))

    selfplay = server.client.selfplay("kamisado", games=3, depth=2, seed=5)
    direct = server.cluster.client.selfplay("kamisado", games=3, depth=2, seed=5)
    selfplay.wait(), direct.wait()
    assert list(selfplay.games()) == list(direct.games()) != []


def test_commands_keep_their_output_and_exit_statuses(remote, cluster):
    job = remote.json("analyse", "kamisado", "--depth", 2)
    assert job == cluster.client.job(job["id"]).status()
    assert "unknown job" in remote.run("status", "0123456789ab", status=2).stderr
    cancelled = cluster.client.submit(ENDLESS)
    assert remote.json("cancel", cancelled.id)["state"] == "cancelled"
    remote.run("wait", cancelled.id, status=1)


def test_games_and_books_are_fetched_by_the_commands(remote, tmp_path):
    job = remote.json("selfplay", "kamisado", "--games", 2, "--depth", 1)
    lines = remote.run("games", job["id"]).stdout.splitlines()
    assert [json.loads(line)["index"] for line in lines] == [0, 1]
    book = tmp_path / "book.sqlite"
    remote.run("book", "build", "kamisado", "--positions", 3, "--depth", 2, "--out", book)
    assert remote.json("book", "probe", book)["in_book"]


def test_the_server_and_a_token_file_can_be_given_as_options(locked_server, tmp_path):
    (tmp_path / "token").write_text(f" {TOKEN}\r\n", encoding="utf-16")
    user = Cluster(tmp_path / "unused")
    options = ["--server", locked_server.url, "--token-file", tmp_path / "token"]
    assert len(user.json("cluster", *options)["workers"]) == 2
    assert "needs a token" in user.run(*options[:2], "jobs", status=3).stderr


def test_a_wrong_token_is_refused_without_being_repeated(locked_server):
    with pytest.raises(ClusterError, match="refused the token") as caught:
        Client(server=locked_server.url, token="not-the-token").jobs()
    assert "not-the-token" not in str(caught.value)


def test_a_server_that_is_not_there_is_a_cluster_error():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match="cannot reach the server"):
            Client(server=f"127.0.0.1:{closed.getsockname()[1]}").jobs()


@pytest.mark.parametrize(
    "url", ["ftp://localhost", "http://", "http://me:secret@localhost", "localhost:99999", "[:"]
)
def test_a_malformed_url_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="cannot read the server's URL") as caught:
        Client(server=url)
    assert "secret" not in str(caught.value)


def test_two_ways_to_a_cluster_at_once_are_refused(monkeypatch, tmp_path):
    redis = f"unix://{tmp_path}/redis.sock"
    with pytest.raises(InputError, match="not both"):
        Client(redis, server="localhost")
    monkeypatch.setenv("PLYWORKS_SERVER_URL", "localhost")
    monkeypatch.setenv("PLYWORKS_REDIS_URL", redis)
    with pytest.raises(InputError, match="unset one"):
        Client()


@pytest.mark.parametrize(
    ("changes", "code", "parameters"),
    [
        ({"moves": "d1d5 a8a8"}, "illegal_move", {"move": "a8a8", "number": 2}),
        ({"depth": 0}, "invalid_value", {"name": "depth", "given": "0"}),
        ({"game": "specdescent"}, "armies_needed", {"example": "R2RN1/M3NS3"}),
    ],
)
def test_an_error_has_one_code_and_its_parameters_everywhere(server, changes, code, parameters):
    asked = {"kind": "analyse", "game": "kamisado", "depth": 1} | changes
    problem = server.http.post("/api/jobs", json=asked).json()
    assert problem["code"] == code
    assert problem["parameters"].items() >= parameters.items()
    for client in (server.cluster.client, server.client):
        with pytest.raises(InputError) as caught:
            client.submit(asked)
        assert (caught.value.code, caught.value.parameters) == (code, problem["parameters"])
