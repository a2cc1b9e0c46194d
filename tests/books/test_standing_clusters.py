"""Standing books in real clusters, from the terminal and from Python."""

from pathlib import Path

import pytest

import plyworks
from tests.books.helpers import LOST_FOR_SEAT_2
from tests.support.clusters import eventually

ROSTER = Path(__file__).parents[2] / "examples" / "rosters" / "unusual.toml"
CHEAP = {"depth": 1, "proof_nodes": 1}


@pytest.fixture
def client(any_cluster):
    yield any_cluster.client
    _drop_books(any_cluster.client)


def _drop_books(client):
    for book in client.books():
        client.book(book["name"]).drop()


def test_the_commands_take_a_name_an_id_or_a_file(cluster, tmp_path):
    def book(*arguments):
        return cluster.json("book", *arguments, cwd=tmp_path)

    kept = book("keep", "mine", "kamisado", "--depth", 1, "--proof-nodes", 1, "--positions", 9)
    try:
        cluster.client.job(kept["job"]).wait()
        (tmp_path / "lines").write_bytes(
            b"\xef\xbb\xbfg1g7 h8h5\r\n# a remark\r\ng1g7 h8h5 d1d5\r\n"
        )
        refused = cluster.run("book", "queue", "mine", "--file", tmp_path / "lines", status=2)
        assert "bound of 9 positions" in refused.stderr
        cluster.client.job(kept["job"]).pause()
        cluster.client.keep_book("mine", positions=11)
        assert book("queue", "mine", "--file", "lines")["added"] == 2
        cluster.client.job(kept["job"]).resume()
        cluster.client.job(kept["job"]).wait()
        assert book("probe", kept["job"], "--moves", LOST_FOR_SEAT_2)["in_book"]
        assert book("info", "mine")["positions"] == 11
        assert len(book("export", "mine")["positions"]) == 11
        assert book("export", "mine", "--openings", 3, "--out", "suite.txt")["openings"] == 3
        (here := tmp_path / "here" / "mine").mkdir(parents=True)  # A folder hides no book.
        players = "".join(f'[[players]]\nname = "{it}"\n' for it in "ab")
        (tmp_path / "t.toml").write_text(f'game = "kamisado"\ndepth = 1\npairs = 1\n{players}')
        job = cluster.json("tournament", "../t.toml", "--openings", "mine", cwd=here.parent)
        assert job["result"]["books"][0]["name"] == "mine"
        book("fetch", "mine", "--out", "mine")
        assert "standing" not in book("info", "mine")  # Now that is a file.
    finally:
        assert book("drop", "mine")["dropped"]


def test_an_unknown_name_starts_no_cluster_that_has_never_run(own_cluster):
    refused = own_cluster.run("book", "probe", "mine", status=2)
    assert "no file mine" in refused.stderr and "unknown book 'mine'" in refused.stderr
    assert own_cluster.client.books() == [] and not own_cluster.home.redis_data.exists()


def test_games_from_a_book_repeat_and_extend_after_it_has_grown(client):
    book = client.keep_book("mine", "kamisado", positions=5, depth=3, proof_nodes=1)
    book.job.wait()
    players = [{"name": it, "depth": 1, "book": "mine"} for it in "ab"]
    job = client.tournament(
        {"game": "kamisado", "openings": "start", "pairs": 1, "players": players}
    )
    [used] = job.result()["books"]
    assert (used["name"], used["positions"]) == ("mine", 5)
    line = book.probe()["pv"]
    assert next(job.games())["moves"][: len(line)] == line

    client.keep_book("mine", positions=80).job.wait()
    assert book.probe()["pv"] != line
    assert client.replay(job, 0).result()["identical"]
    longer = job.extend(pairs=2, add=[{"name": "c", "depth": 1, "book": book.job.id}])
    assert longer.result()["books"] == [used]
    assert all(it["moves"][: len(line)] == line for it in longer.games())


def test_a_book_of_three_seats_and_a_custom_roster_gives_openings(client):
    where = {"armies": "AC/GY/CG", "roster": ROSTER}
    book = client.keep_book("three", "specdescent", **where, **CHEAP)
    start = plyworks.position("specdescent", **where)
    far = start.after(start.legal_moves[-1])
    far = far.after(far.legal_moves[-1])
    book.queue(far)
    eventually(lambda: far in book, seconds=240)
    with pytest.raises(plyworks.InputError, match="roster 'unusual'"):
        book.probe(plyworks.position("specdescent", armies="R2RN1/M3NS3"))
    job = client.selfplay("specdescent", roster=ROSTER, openings="three", games=2, depth=1)
    assert (job.result()["seats"], job.result()["books"][0]["name"]) == (3, "three")


def test_a_probe_gives_what_the_cluster_has_proved_since(cluster):
    built = cluster.client.build_book("kamisado", positions=1, **CHEAP)
    built.result()
    solved = cluster.client.analyse("kamisado", moves=LOST_FOR_SEAT_2, solve=True).result()
    found = cluster.client.book(built).probe(moves=LOST_FOR_SEAT_2)
    assert not found["in_book"]
    assert (found["known"]["proved"], found["known"]["plies"]) == (
        "loss",
        solved["positions"][0]["plies"],
    )


@pytest.mark.extended
def test_a_restart_loses_neither_the_book_nor_its_queue(own_cluster):
    own_cluster.up(workers=1)
    book = own_cluster.client.keep_book("mine", "kamisado", **CHEAP)
    eventually(lambda: len(book) > 20, seconds=240)
    book.job.pause()
    book.queue(moves=LOST_FOR_SEAT_2)
    size = len(book)
    own_cluster.down()
    assert len(book) >= size and book.info()["standing"]["queued"] == 1
    book.job.resume()
    eventually(lambda: book.probe(moves=LOST_FOR_SEAT_2)["in_book"] and len(book) > size + 1)
