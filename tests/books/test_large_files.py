"""Large book files: they are extended from an excerpt and in place, and travel abridged."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from random import Random

import msgpack
import pytest

import plyworks
from plyworks import InputError, kinds
from plyworks.books import puzzles
from plyworks.books.saving import file_checksum
from plyworks.kinds.book import downloads
from plyworks.kinds.book.index import write_index
from plyworks.submitting.book import book_request
from plyworks_workers.books import locks, schema
from plyworks_workers.books.file import Book
from tests.books.helpers import build, edited, probe, read, verdict_of
from tests.books.test_replacing import detached, printed_commands
from tests.support.large_book import large_book, write_large_book
from tests.support.reference import DATA

CHEAP = {"depth": 1, "proof_nodes": 1}


@pytest.fixture(scope="session")
def large_original(tmp_path_factory):
    write_large_book(path := tmp_path_factory.mktemp("large") / "book", schema.LARGE)
    return path


@pytest.fixture
def large(large_original, tmp_path):
    return shutil.copy(large_original, tmp_path / "my book")


@pytest.fixture
def any_book_is_large(monkeypatch):
    monkeypatch.setattr(schema, "LARGE", 10)


@pytest.fixture
def medium(any_book_is_large, tmp_path):
    write_large_book(tmp_path / "medium", 200)
    return tmp_path / "medium"


def size_of(path):
    with Book.open(path) as book:
        return book.about.positions


def far_position():
    position = plyworks.position("kamisado")
    for _ in range(8):
        position = position.after(position.legal_moves[0])
    return position.text


def extension(cluster, path, game="kamisado", **options):
    job = cluster.client.build_book(game, base=path, **options)
    assert job.result(timeout=240)["base"]["excerpt"]
    return job


def tables_of(path):
    with Book.open(path) as book:
        plans = {
            key: msgpack.unpackb(it)[:3] for key, it in book.query("SELECT * FROM plans")
        }  # The rest is a hint.
        others = [list(book.query(f"SELECT * FROM {it}")) for it in ("edges", "choices")]
        values = {it.key: (it.values, sorted(it.links)) for it in book.entries()}
        return values, plans, others, book.about.proved


def assert_as_if_written_anew(path):
    assert verdict_of(path)["ok"]
    contents, anew = read(path), path.with_name("anew")
    contents.link()
    anew.write_bytes(contents.to_bytes())
    write_index(anew, "anew")
    assert tables_of(path) == tables_of(anew)


@pytest.mark.parametrize(
    "options",
    [
        {"game": "kamisado", "position_nodes": 300, "proof_nodes": 1, "positions": 120},
        {"game": "specdescent", "armies": "RRN/MNS", "width": 0.1, "positions": 60, **CHEAP},
        {"game": "specdescent", "armies": "RN/MS/QS", "positions": 40, **CHEAP},
    ],
    ids=["surveys", "transpositions", "three seats"],
)
def test_additions_leave_the_file_as_a_whole_rewrite_would(
    cluster, any_book_is_large, tmp_path, options
):
    build(cluster, path := tmp_path / "book", **options)
    inode, size = path.stat().st_ino, options["positions"]
    for _ in range(3):
        size += size // 10
        job = extension(cluster, path, options["game"], positions=size)
        job.save_book(path, overwrite=True)
        assert size_of(path) == job.result()["positions"] == size
    assert path.stat().st_ino == inode
    assert_as_if_written_anew(path)


def test_a_new_position_is_linked_from_lines_that_did_not_travel(
    cluster, any_book_is_large, tmp_path
):
    where, path = {"game": "specdescent", "armies": "RRN/MNS"}, tmp_path / "book"
    lines = ["R@a1 M@h8 N@c2", "N@c2 M@h8 R@a1", *(f"N@d{n} M@h8 R@a1" for n in (1, 2, 3, 4))]
    build(cluster, path, **where, games=lines, plies=2, **CHEAP)
    job = extension(cluster, path, **where, games=lines[:1])
    job.save_book(path, overwrite=True)
    assert {it["move"] for it in probe(path, "N@c2 M@h8")["moves"] if it["in_book"]} == {"R@a1"}
    assert_as_if_written_anew(path)


def test_new_roots_and_what_was_proved_since_reach_the_file(cluster, medium):
    before = probe(medium)
    line = next(it["move"] for it in before["moves"] if it["in_book"] and not it["proved"])
    cluster.client.analyse("kamisado", moves=line, prove=True).result()
    job = extension(cluster, medium, roots=[line, far_position()], winners_only=True)
    job.save_book(medium, overwrite=True)
    assert probe(medium, line)["proved"]
    assert (len(read(medium).roots), size_of(medium)) == (3, 201)
    assert_as_if_written_anew(medium)


def test_an_extension_sends_a_small_part_and_says_what_the_whole_has(cluster, large):
    fields = book_request("kamisado", base=large, positions=5_010).fields
    assert len(fields["base"]) < large.stat().st_size / 20
    job = cluster.client.submit(fields)
    result = job.result()
    with plyworks.Book(large) as book:
        proved = book.info()["proved_positions"]
    assert result["positions"] == 5_010 > result["proved_positions"] >= proved > 100
    for name in downloads.DOWNLOADS.keys() - {"additions.sqlite"}:
        with pytest.raises(InputError, match=f"book fetch {job.id} --base BOOK"):
            list(job.download(name))


def test_a_large_book_that_has_grown_since_is_spared_and_nothing_is_lost(cluster, large, tmp_path):
    root = ["--position", far_position(), "--proof-nodes", 1]
    job, fetch = detached(cluster, "extend", large, *root, "--width", 0.9)
    job.result()
    extension(cluster, large, positions=5_010).save_book(large, overwrite=True)
    grown = large.read_bytes()
    refusal = cluster.run(*fetch, status=2).stderr
    assert "has changed since" in refusal
    for command in printed_commands(refusal):
        cluster.run(*(tmp_path / it if it.endswith(".book") else it for it in command))
    with pytest.raises(InputError, match=r"holds only what it adds.*--base BOOK"):
        job.save_book(tmp_path / "elsewhere")
    cluster.run("book", "fetch", job.id, "--base", large, "--out", tmp_path / "elsewhere")
    assert large.read_bytes() == grown
    keys = [read(tmp_path / it).entries.keys() for it in ("NEW.book", "my book", "BOTH.book")]
    assert keys[0] | keys[1] == keys[2] == read(tmp_path / "elsewhere").entries.keys() > keys[1]


def test_a_job_is_fetched_again_and_under_another_name(cluster, medium, tmp_path):
    before, checksum = medium.read_bytes(), file_checksum(medium)
    job = extension(cluster, medium, positions=210)
    job.save_book(tmp_path / "other")
    assert (medium.read_bytes(), size_of(tmp_path / "other")) == (before, 210)
    job.save_book(medium, overwrite=True)
    once = medium.read_bytes()
    job.save_book(medium, overwrite=True)
    assert (medium.read_bytes(), tables_of(medium)) == (once, tables_of(tmp_path / "other"))
    assert file_checksum(medium) != checksum


def test_a_change_by_another_program_is_a_change(cluster, medium):
    job = extension(cluster, medium, positions=201)
    with closing(sqlite3.connect(medium)) as database, database:
        database.execute("UPDATE positions SET nodes = 7")
    with pytest.raises(InputError, match="has changed since"):
        job.save_book(medium, overwrite=True)


def test_a_reader_and_a_hard_link_keep_the_book_as_it_was(cluster, medium, tmp_path):
    with Book.open(medium) as reader:
        extension(cluster, medium, positions=210).save_book(medium, overwrite=True)
        assert len(list(reader.entries())) == 200
    os.link(medium, tmp_path / "backup")
    extension(cluster, medium, positions=220).save_book(medium, overwrite=True)
    assert (size_of(tmp_path / "backup"), size_of(medium)) == (210, 220)
    assert sorted(it.name for it in tmp_path.iterdir()) == ["backup", "medium"]


def test_the_changes_of_a_writer_that_died_are_taken_back(medium):
    before = medium.read_bytes()
    dying = (
        "import os, sqlite3, sys; database = sqlite3.connect(sys.argv[1]); "
        "database.execute('PRAGMA cache_size = 1'); "
        "database.execute('UPDATE positions SET valuation = 0'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", dying, medium], check=True)
    assert medium.read_bytes() != before
    assert verdict_of(medium)["ok"]
    assert (medium.read_bytes(), locks.journal_of(medium).exists()) == (before, False)


def test_a_file_without_an_index_gets_one_at_its_first_extension(
    cluster, any_book_is_large, tmp_path
):
    (tmp_path / "plain").write_bytes(large_book(200).to_bytes())
    path = edited(tmp_path / "plain", tmp_path, "PRAGMA user_version = 2")
    before = path.read_bytes()
    job = extension(cluster, path, positions=210)
    assert path.read_bytes() == before
    job.save_book(path, overwrite=True)
    with Book.open(path) as book:
        assert (book.format, book.has_index, book.about.positions) == (3, True, 210)
    assert_as_if_written_anew(path)


def test_a_large_step_sends_the_whole_book_and_replaces_it(cluster, medium):
    job = cluster.client.build_book("kamisado", base=medium, positions=221)
    assert job.result()["base"] == {"checksum": file_checksum(medium), "valued_again": False}
    job.save_book(medium, overwrite=True)
    assert_as_if_written_anew(medium)


def test_scrambled_bytes_give_a_job_or_a_refusal_by_name(medium):
    whole, random, refused = medium.read_bytes(), Random(1), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for _ in range(60):
        content = bytearray(whole)
        for place in random.sample(used, 5):
            content[place] = random.randrange(256)
        medium.write_bytes(content)
        try:
            book_request("kamisado", base=medium, positions=220)
            with Book.open(medium) as book, Book.from_bytes(book.for_a_player(), "medium") as sent:
                sent.require_readable()
        except InputError as error:
            assert "medium" in str(error)
            refused += 1
    assert refused > 20


def test_an_abridged_book_gives_a_player_what_the_whole_does(grown, proofs, any_book_is_large):
    def advice(book, position):
        found = book.find(position)
        return found and (found.best_move, found.entry.value(), found.entry.grounds())

    for path in (grown, proofs["ladder"], DATA / "samples" / "kamisado-3.book"):
        with Book.open(path) as book, Book.from_bytes(book.for_a_player()) as abridged:
            assert abridged.about.is_abridged
            for entry in list(book.entries())[:300]:
                position = book.game.parse_position(entry.position)
                for it in (position, position.after(entry.moves[-1])):
                    assert advice(abridged, it) == advice(book, it)


def test_a_tournament_plays_from_a_large_book_that_then_changes(cluster, large):
    with Book.open(large) as book:
        assert len(book.for_a_player()) < large.stat().st_size / 5
        first = book.best_move(book.game.start())
    unguided = cluster.client.analyse("kamisado", depth=1).result()["positions"][0]["best_move"]
    players = [{"name": "book", "depth": 1, "book": large}, {"name": "rival", "depth": 1}]
    fields = {"game": "kamisado", "openings": "start", "pairs": 1, "players": players}
    job = cluster.client.tournament(fields)
    large.write_bytes(b"gone")
    job.result()
    [game] = [it for it in job.games() if it["players"][0] == "book"]
    assert game["moves"][0] == first != unguided


def test_a_large_jobs_tree_and_openings_are_those_of_its_file(rig, large):
    job_id = rig.start("kamisado", base=large, whole=True, positions=5_001)
    job = rig.store.read(job_id)

    def download(name, **options):
        return b"".join(kinds.find_download(job, name).produce(rig.store, job, options)).decode()

    with plyworks.Book(large) as book:
        assert download("tree.txt", plies="2") == book.tree(plies=2) + "\n"
        lines = [it.partition("  #")[0] for it in download("openings.txt").splitlines()[2:]]
        assert lines == [" ".join((it["start"], *it["moves"])) for it in book.openings()]


def test_a_search_for_puzzles_ends_at_its_time_limit(proofs):
    with Book.open(proofs["ladder"]) as book, pytest.raises(InputError, match="within 0 s"):
        puzzles.puzzles_among(book, book.entries(), 1, None, seconds=0)


def test_the_sample_of_format_3_opens_with_its_surveys_and_its_index():
    path = DATA / "samples" / "kamisado-3.book"
    with Book.open(path) as book:
        assert (book.format, book.has_index, book.about.positions) == (3, True, 12)
        assert all(entry.survey for entry in book.entries())
    assert verdict_of(path)["ok"]
