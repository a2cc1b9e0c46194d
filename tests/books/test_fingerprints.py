"""A book knows which rules and weights made its values, and they are never mixed with others."""

import json
import shutil

import pytest

import plyworks
from plyworks import InputError, kinds
from plyworks.books.contents import merge
from plyworks.books.verification import verify
from plyworks.kinds.book.downloads import DOWNLOADS
from plyworks.submitting.book import book_request
from plyworks_engine.games.fingerprints import Fingerprint, fingerprint_of, fingerprint_of_players
from plyworks_engine.weights.file import Weights
from plyworks_workers.books.file import Book
from plyworks_workers.books.values import is_proved
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.books.helpers import build, edited, probe, read, verdict_of
from tests.support.clusters import cluster_in
from tests.support.faults import await_progress
from tests.support.plugins import SOURCES, install
from tests.support.reference import DATA

SAMPLES = DATA / "samples"
WEIGHTS = SAMPLES / "specdescent-1.weights"
# The same four positions with those weights, as each format stores them.
FORMAT_1, FORMAT_2 = SAMPLES / "specdescent-1.book", SAMPLES / "specdescent-2.book"


def with_fingerprint(path, folder, fingerprint):
    change = "UPDATE book SET value = ? WHERE name = 'fingerprint'"
    return edited(path, folder, change, json.dumps(fingerprint and str(fingerprint)))


def merged(*paths):
    books = [Book.open(path) for path in paths]
    try:
        return merge(books)
    finally:
        for book in books:
            book.close()


def assert_valued_as_a_new_book(rig, book, **options):
    searched = {entry.position: entry.searched for entry in book.entries()}
    settings = {"positions": len(searched), "depth": 1, "proof_nodes": 1, **options}
    with rig.build("specdescent", roots=list(searched), **settings) as new:
        assert searched == {entry.position: entry.searched for entry in new.entries()}
        assert book.fingerprint == new.fingerprint
    assert verify(book)["ok"]


def test_the_samples_of_both_formats_open_whole():
    for path, version in ((FORMAT_1, 1), (FORMAT_2, 2)):
        with plyworks.Book(path) as book:
            assert book.verify()["ok"]
            assert (book.info()["format"], len(list(book.entries()))) == (version, 4)
            assert book.probe()["in_book"]
    assert (read(FORMAT_1).fingerprint, read(FORMAT_1).weights) == (None, None)
    new = read(FORMAT_2)
    assert new.weights == WEIGHTS.read_bytes()
    # The sample was made with earlier pruning, which changes estimates and leaves proofs good.
    then = Fingerprint.parse(new.fingerprint)
    now = fingerprint_of(new.game, Weights.from_bytes(new.weights).digest)
    assert then.rules == now.rules and then.evaluation != now.evaluation


def test_the_prunings_defaults_are_in_our_engines_fingerprint_and_not_in_a_bots(monkeypatch):
    game = read(FORMAT_2).game
    programs = [None, Weights.read(WEIGHTS).digest, "sha256:0123456789abcdef"]
    before = [fingerprint_of_players(game, [it]) for it in programs]
    first, *others = game.search_parameters
    changed = (first._replace(default=first.default + 1), *others)
    monkeypatch.setattr(type(game), "search_parameters", changed)
    after = [fingerprint_of_players(game, [it]) for it in programs]
    assert [one == other for one, other in zip(before, after, strict=True)] == [False, False, True]


def test_a_tournament_says_when_only_a_books_proofs_count(cluster, tmp_path):
    build(cluster, tmp_path / "new", "specdescent", armies="RNN/RNN", positions=1, depth=1)
    books = {"old": FORMAT_1, "new": tmp_path / "new", "proof": SAMPLES / "specdescent-proof.book"}
    players = [{"name": name, "depth": 1, "book": path} for name, path in books.items()]
    job = cluster.client.tournament({"game": "specdescent", "pairs": 1, "players": players})
    [note] = job.result(timeout=200)["input_notes"]
    assert "The book of 'old'" in note and "only its proofs count" in note


def test_whatever_gives_a_books_values_gives_their_fingerprint(cluster):
    job = cluster.client.build_book("kamisado", moves="g1g7 h8h5 d1d5", proof=True)
    fingerprint = job.result()["fingerprint"]
    for name in ("book.jsonl", "openings.txt", "tree.txt", "puzzles.txt", "puzzles.html"):
        assert fingerprint in b"".join(job.download(name)).decode(), name
    assert json.loads(b"".join(job.download("probe.json")))["fingerprint"] == fingerprint
    for command in ("info", "probe"):
        assert read(FORMAT_2).fingerprint in cluster.run("book", command, FORMAT_2).stdout


def test_an_extension_goes_on_with_the_books_own_weights(rig):
    with rig.build("specdescent", base=FORMAT_2, positions=6) as book:
        assert (book.about.positions, book.weights()) == (6, WEIGHTS.read_bytes())
        assert_valued_as_a_new_book(rig, book, weights=WEIGHTS)


@pytest.mark.parametrize("options", [{}, {"weights": WEIGHTS}], ids=["shipped", "trained"])
def test_a_book_without_a_fingerprint_keeps_its_positions_and_none_of_its_estimates(rig, options):
    with rig.build("specdescent", base=FORMAT_1, positions=5, **options) as book:
        assert read(FORMAT_1).entries.keys() < {entry.key for entry in book.entries()}
        assert_valued_as_a_new_book(rig, book, **options)


def test_a_book_of_earlier_shipped_weights_is_valued_again(rig, tmp_path):
    rules = Fingerprint.parse(read(FORMAT_2).fingerprint).rules
    path = with_fingerprint(FORMAT_2, tmp_path, Fingerprint(rules, "0" * 12))
    path = edited(shutil.copy(path, tmp_path / "book"), tmp_path, "DELETE FROM weights")
    with rig.build("specdescent", base=path, positions=4) as book:
        assert {entry.key for entry in book.entries()} == read(FORMAT_2).entries.keys()
        assert_valued_as_a_new_book(rig, book)


def test_an_old_book_keeps_its_proofs_and_its_file_is_kept_beside_the_new_one(cluster, tmp_path):
    path = shutil.copy(SAMPLES / "kamisado.book", tmp_path / "book")
    options = ["--positions", 25, "--nodes", 1, "--proof-nodes", 1]  # Too few to prove anything.
    assert "valued again" in cluster.run("book", "extend", path, *options).stderr
    assert (probe(path)["plies"], verdict_of(path)["ok"], len(read(path).entries)) == (17, True, 25)
    [kept] = tmp_path.glob("book.*.old")
    assert kept.read_bytes() == (SAMPLES / "kamisado.book").read_bytes()
    entries = read(path).entries
    for key, old in read(kept).entries.items():
        pairs = zip(old.searched[0], entries[key].searched[0], strict=True)
        assert all(is_proved(now) for then, now in pairs if is_proved(then))
        assert entries[key].budget.nodes == 1


def test_a_book_that_is_only_partly_valued_again_does_not_replace_its_file(
    cluster, grown, tmp_path
):
    path = with_fingerprint(grown, tmp_path, None)
    before = path.read_bytes()
    job = cluster.client.build_book("kamisado", base=path, positions=10**6)
    await_progress(job, by=10)
    job.cancel()
    done = cluster.run("book", "fetch", job.id, "--out", path, "--overwrite", status=2)
    assert "has yet to value all of it" in done.stderr
    assert path.read_bytes() == before


def test_estimates_of_different_or_unknown_weights_are_not_merged(cluster, tmp_path):
    root, shipped = read(FORMAT_2).roots.popitem()[1], tmp_path / "shipped"
    build(cluster, shipped, "specdescent", position=root, positions=1, depth=1, proof_nodes=1)
    with pytest.raises(InputError, match=r"different weights.*book extend BOOK --weights"):
        merged(FORMAT_2, shipped)
    for other in (FORMAT_2, FORMAT_1):
        with pytest.raises(InputError, match=r"1\.book has no fingerprint.*book extend"):
            merged(other, FORMAT_1)
    build(cluster, tmp_path / "alike", "specdescent", base=shipped, positions=1, weights=WEIGHTS)
    with pytest.raises(InputError, match="book extend"):  # The sample has earlier pruning.
        merged(tmp_path / "alike", FORMAT_2)
    again = tmp_path / "again"
    build(cluster, again, "specdescent", base=FORMAT_2, positions=4)
    both = merged(tmp_path / "alike", again)
    assert (both.fingerprint, both.weights) == (read(again).fingerprint, WEIGHTS.read_bytes())


def test_an_old_proof_of_a_built_in_game_merges_with_any_weights():
    both = merged(SAMPLES / "specdescent-proof.book", FORMAT_2)
    assert (len(both.entries), both.fingerprint) == (9, read(FORMAT_2).fingerprint)


def test_every_use_of_a_book_of_other_rules_is_refused(cluster, grown, tmp_path):
    path = with_fingerprint(grown, tmp_path, Fingerprint("0" * 12, "1" * 12))
    cause = r"was made with other rules.*`plyworks book extend \S+ --positions 300`"
    for command in (["probe"], ["verify"], ["export"], ["merge", grown, "--out", tmp_path / "new"]):
        assert "other rules" in cluster.run("book", *command, path, status=2).stderr
    done = cluster.run("engine", "kamisado", "--book", path, input="quit\n", status=2)
    assert "other rules" in done.stderr
    with pytest.raises(InputError, match=cause):
        cluster.client.selfplay("kamisado", games=1, depth=1, openings=path)
    rival = {"name": "rival", "depth": 1}
    with pytest.raises(InputError, match=cause):
        players = [rival, rival | {"name": "bookish", "book": path}]
        cluster.client.tournament({"game": "kamisado", "players": players})
    with pytest.raises(InputError, match=cause):
        data = book_request("kamisado", base=path).fields["base"]
        players = [rival, rival | {"name": "bookish", "book_data": data}]
        kinds.prepare("tournament", {"game": "kamisado", "players": players})
    with plyworks.Book(path) as book:
        summary = book.info()
        assert (summary["fingerprint"], summary["main_lines"]) == (f"{'0' * 12}-{'1' * 12}", [])
        for use in (book.probe, book.verify, book.entries, book.openings, book.tree, book.puzzles):
            with pytest.raises(InputError, match=cause):
                use()


def test_after_an_edit_of_a_plug_in_its_books_are_refused_until_they_are_valued_again(tmp_path):
    source, path = tmp_path / "edited_mazes.py", tmp_path / "maze.book"
    rules = (SOURCES[0] / "mazes.py").read_text()
    source.write_text(rules)
    variables = install(tmp_path, {"maze": "edited_mazes:Maze"})
    with cluster_in(tmp_path / "home", **variables) as cluster:
        options = ["maze", "--rules", 3, "--positions", 100, "--depth", 1, "--solve", "--out"]
        job = cluster.json("book", "build", *options, path)
        before = cluster.json("book", "export", path)["positions"]
        cluster.down()
        source.write_text(rules.replace('(self.winner, "goal")', '(3 - self.winner, "trap")'))

        assert "other rules" in cluster.run("book", "probe", path, status=2).stderr
        assert "plyworks book extend" in cluster.run("book", "info", path).stdout
        cluster.run("book", "build", *options, tmp_path / "new.book")
        assert "other rules" in cluster.json("result", job["id"])["result"]["outdated"]
        cluster.run("book", "fetch", job["id"], "--out", tmp_path / "fetched.book")
        assert (tmp_path / "fetched.book").read_bytes() == path.read_bytes()

        cluster.run("book", "extend", path)
        assert cluster.json("book", "verify", path)["ok"]
        after, new = (
            cluster.json("book", "export", it)["positions"] for it in (path, tmp_path / "new.book")
        )
        before, after, new = (
            {it["position"]: it["proved"] for it in rows} for rows in (before, after, new)
        )
        assert before != after == new


def test_a_jobs_downloads_are_refused_under_other_rules_apart_from_its_file(rig):
    job_id = rig.start("kamisado", moves="g1g7 h8h5 d1d5", positions=2, nodes=50)
    rig.drain()
    settings = rig.store.read(job_id).settings | {"fingerprint": f"{'0' * 12}-{'1' * 12}"}
    rig.redis.hset(keys.job(job_id), "settings", records.pack(settings))
    job = rig.store.read(job_id)
    for name in DOWNLOADS.keys() - {"book.sqlite", "additions.sqlite"}:
        with pytest.raises(InputError, match=rf"other rules.*book fetch {job_id}"):
            list(DOWNLOADS[name].produce(rig.store, job, {}))
    content = b"".join(DOWNLOADS["book.sqlite"].produce(rig.store, job, {}))
    with Book.from_bytes(content, any_rules=True) as book:
        assert book.fingerprint == job.settings["fingerprint"]
