"""`plyworks book` as a user drives it, and books in games."""

import json
import re

import pytest

from plyworks import InputError, kinds
from plyworks.submitting.book import book_request
from plyworks_workers.books.file import Book
from tests.books.helpers import build, probe, reach, verdict_of
from tests.support.faults import await_progress, kill_each_part


def test_a_book_is_built_extended_probed_and_exported(cluster, tmp_path):
    path = tmp_path / "mon livre é.book"
    where = ["--rules", "official", "--moves", "c1c3"]
    job = cluster.json("book", "build", "kamisado", *where, "--positions", 20, "--out", path)
    assert (job["kind"], job["state"], job["result"]["positions"]) == ("book", "done", 20)
    assert "40 positions" in cluster.run("book", "extend", path, "--positions", 40).stdout
    found = cluster.json("book", "probe", path, *where)
    assert (found["in_book"], found["best_move"]) == (True, found["pv"][0])
    assert "not in the book" in cluster.run("book", "probe", path, "--moves", "a1a2").stdout
    cluster.run("book", "export", path, "--openings", 3, "--out", tmp_path / "suite")
    analysis = cluster.client.analyse(
        "kamisado", rules="official", file=tmp_path / "suite", depth=1
    )
    assert len(analysis.result()["positions"]) == 3


def test_an_existing_file_is_refused_before_any_job_starts(cluster, tmp_path):
    (tmp_path / "book").write_text("precious")
    before = [job["id"] for job in cluster.client.jobs(1)]
    done = cluster.run("book", "build", "kamisado", "--out", tmp_path / "book", status=2)
    assert "--overwrite" in done.stderr
    assert (tmp_path / "book").read_text() == "precious"
    assert [job["id"] for job in cluster.client.jobs(1)] == before


def test_a_probe_under_other_rules_is_refused(cluster, grown):
    done = cluster.run("book", "probe", grown, "--rules", "official", status=2)
    assert "a book for kamisado under the ladder rules" in done.stderr


def test_a_paused_jobs_book_can_be_fetched_and_probed(cluster, tmp_path):
    job = cluster.client.submit(book_request("kamisado", positions=10**6, nodes=200).fields)
    await_progress(job, by=30)
    job.pause()
    fetched = cluster.json("book", "fetch", job.id, "--out", tmp_path / "book")
    assert (fetched["state"], fetched["complete"]) == ("paused", False)
    assert verdict_of(tmp_path / "book")["ok"]
    assert fetched["positions"] >= 30
    best = probe(tmp_path / "book")["best_move"]
    found = json.loads(b"".join(job.download("probe.json", moves=best)))
    assert (found["in_book"], found["seat"], found["proved"]) == (True, 2, "loss")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"positions": 0}, "positions must be at least 1"),
        ({"width": 1.5}, "width must be at most 1"),
        ({"nodes": 5, "depth": 2}, "nodes and depth cannot go together"),
        ({"proof": True, "width": 0.0}, "a proof takes no width"),
        ({"roots": ["d1d5", "d1d9"]}, "line 2: "),
        ({"roots": "# nothing"}, "there is no root"),
        ({"moves": "d1d5 a8a4 d5d8"}, "move 3"),
        ({"games": ['{"moves": ["d1d5"], "rules": "official"}']}, "played under the rules"),
        ({"base": "not Base64!"}, "Base64"),
        ({"game": "specdescent"}, "choose each seat's army"),
        ({"game": "specdescent", "random_setups": 3}, "only Kamisado has random setups"),
    ],
)
def test_a_wrong_job_is_refused_with_its_cause(fields, message):
    with pytest.raises(InputError, match=re.escape(message)):
        kinds.prepare("book", {"game": "kamisado"} | fields)


def test_a_book_grows_from_self_play_by_job_id_and_from_its_file(cluster, tmp_path):
    specification = {"kind": "selfplay", "game": "kamisado", "rules": "official", "depth": 2}
    job = cluster.client.submit(specification | {"games": 6})
    job.result()
    (tmp_path / "games").write_bytes(b"".join(job.download("games.jsonl")))
    games = [json.loads(line) for line in (tmp_path / "games").read_text().splitlines()]
    options = ["--plies", 4, "--nodes", 50, "--out", tmp_path / "by id"]
    cluster.run("book", "build", "kamisado", "--games", job.id, *options)
    build(cluster, tmp_path / "by file", "kamisado", games=tmp_path / "games", plies=4, nodes=50)
    assert (tmp_path / "by id").read_bytes() == (tmp_path / "by file").read_bytes()
    assert verdict_of(tmp_path / "by id")["ok"]
    with Book.open(tmp_path / "by id") as book:
        for game in games:
            position = reach(book.game.parse_position(game["start"]), game["moves"][:4])
            assert position.outcome or book.probe(position)["in_book"]


@pytest.mark.parametrize("pairs", [4, pytest.param(1_000, marks=pytest.mark.extended)])
def test_a_feeble_engine_with_the_proof_wins_every_game_as_seat_1(cluster, proofs, tmp_path, pairs):
    (tmp_path / "match.toml").write_text(
        f'game = "kamisado"\nrules = "official"\nopenings = "start"\npairs = {pairs}\n'
        f'[[players]]\nname = "book"\ndepth = 1\nbook = "{proofs["official"]}"\n'
        '[[players]]\nname = "rival"\ndepth = 6\nvariety = 100\n'
    )
    job = cluster.client.job(cluster.json("tournament", tmp_path / "match.toml")["id"])
    games = map(json.loads, b"".join(job.download("games.jsonl")).splitlines())
    assert [it["winner"] for it in games if it["players"][0] == "book"] == [1] * pairs


@pytest.mark.extended
@pytest.mark.parametrize(
    ("backend", "options"),
    [
        ("celery", {"positions": 8_000}),
        ("ray", {"positions": 8_000}),
        ("celery", {"random_setups": 8, "proof": True}),
    ],
    ids=["celery", "ray", "proof"],
)
def test_a_build_goes_on_through_every_kill_and_verifies(own_cluster, tmp_path, backend, options):
    own_cluster.up(backend)
    job = own_cluster.client.submit(book_request("kamisado", **options).fields)
    kill_each_part(own_cluster, job, backend)
    result = job.result(timeout=500)
    job.save_book(tmp_path / "book")
    verdict = verdict_of(tmp_path / "book")
    assert verdict["ok"], verdict
    assert (
        verdict["positions"] == result["positions"] == options.get("positions", result["positions"])
    )
    assert verdict["roots"] == options.get("random_setups", 1)
