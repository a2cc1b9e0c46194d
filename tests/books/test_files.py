"""Book files: what is refused, what is never overwritten, merging and exporting."""

import errno
import json
import os
import sqlite3
from contextlib import closing, suppress
from random import Random

import pytest

from plyworks import InputError, kinds
from plyworks.books import exports
from plyworks.books.contents import Contents, merge, position_key
from plyworks.books.exports import opening_suite
from plyworks.books.summary import summarise_file
from plyworks.books.verification import verify
from plyworks.inputs.text_files import READERS
from plyworks.records.saving import save
from plyworks.submitting.book import book_request
from plyworks.submitting.tournament_file import submit_tournament
from plyworks_workers.books.file import Book
from tests.books.helpers import edited, probe, reach, read, verdict_of
from tests.support.reference import DATA

SAMPLES = DATA / "samples"


def test_the_stored_samples_of_format_1_still_open():
    with Book.open(SAMPLES / "kamisado.book") as book:
        assert verify(book)["ok"]
        summary = summarise_file(book)
    assert (summary["format"], summary["rules"], summary["positions"]) == (1, "official", 20)
    assert probe(SAMPLES / "kamisado.book")["plies"] == 17
    assert verdict_of(SAMPLES / "specdescent-proof.book")["wins"] == {"1": 1}


def test_a_book_with_any_page_zeroed_is_refused_at_submission_by_its_name(tmp_path):
    whole, path = (SAMPLES / "kamisado.book").read_bytes(), tmp_path / "mine.book"
    players = [{"name": "a", "depth": 1}, {"name": "bookish", "depth": 1, "book": path}]
    fields = {"game": "kamisado", "rules": "official", "players": players}

    def prepare(given):
        return kinds.prepare(given.pop("kind"), given)

    path.write_bytes(whole)
    submit_tournament(prepare, fields)
    for start in range(4096, len(whole), 4096):
        path.write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        with pytest.raises(InputError, match=r"book of player 'bookish'.* is damaged"):
            submit_tournament(prepare, fields)
        as_over_http = {"name": "bookish", "depth": 1, "book_data": READERS["base64"](path)}
        with pytest.raises(InputError, match="book of player 'bookish' is damaged"):
            kinds.prepare("tournament", fields | {"players": [players[0], as_over_http]})
    with pytest.raises(InputError, match=r"mine\.book is damaged"):
        submit_tournament(prepare, fields)
    with pytest.raises(InputError, match=r"mine\.book is damaged"):
        book_request("kamisado", base=path)

    change = "UPDATE positions SET seat = 9"
    players[1]["book"] = edited(SAMPLES / "kamisado.book", tmp_path, change)
    with pytest.raises(InputError, match="book of player 'bookish' is damaged: the entry"):
        submit_tournament(prepare, fields)


def test_either_record_of_the_same_games_extends_a_book_alike():
    def extension(name):
        fields = book_request(
            "kamisado", base=SAMPLES / "kamisado.book", games=SAMPLES / name
        ).fields
        return kinds.prepare(fields.pop("kind"), fields)

    assert extension("games-1.pgn") == extension("games-1.jsonl")
    assert extension("games-1.pgn").total > 20


def test_files_that_are_not_whole_books_are_refused_by_name(grown, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other")) as database:
        database.execute("CREATE TABLE notes (text)")
    whole = grown.read_bytes()
    for content, cause in [
        (b"", "is empty"),
        (b"d1d5 a8a7\n", "is not a book"),
        ((tmp_path / "other").read_bytes(), "database of another program"),
        (whole[:10], "is truncated"),
        (whole[: len(whole) // 2], "is truncated"),
        (whole[:-1], "is truncated"),
        (edited(grown, tmp_path, "PRAGMA user_version = 4").read_bytes(), "newer format 4"),
        (edited(grown, tmp_path, "DROP TABLE roots").read_bytes(), "no table 'roots'"),
        (edited(grown, tmp_path, "UPDATE book SET value = '7'").read_bytes(), "is damaged"),
    ]:
        (tmp_path / "my book?").write_bytes(content)
        with pytest.raises(InputError, match=rf"my book\? .*{cause}"):
            Book.open(tmp_path / "my book?")


def test_a_book_with_scrambled_bytes_gives_a_verdict_or_a_refusal():
    whole, random, caught = (SAMPLES / "kamisado.book").read_bytes(), Random(1), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for _ in range(150):
        content = bytearray(whole)
        content[random.choice(used)] = random.randrange(256)
        caught += 1
        with suppress(InputError), Book.from_bytes(bytes(content)) as book:
            caught -= verify(book)["ok"]
            summarise_file(book)
    assert caught > 100  # Some bytes, such as a count of nodes, cannot be checked.


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("UPDATE positions SET score = score + 1", "not the one that its moves' values give"),
        ("UPDATE positions SET best_move = 'a1a8'", "not the one that its moves' values give"),
        ("UPDATE positions SET moves = 'a1b8' || substr(moves, 5)", "illegal move"),
        ("UPDATE positions SET valuation = '[]'", "unreadable"),
        (
            "UPDATE positions SET valuation = json_set(valuation, '$.backed_up[0][0]', 777)",
            "not the one backed up",
        ),
        ("DELETE FROM positions", "has no entry"),
    ],
)
def test_an_ordinary_book_fails_with_a_wrong_move_or_value(grown, tmp_path, change, problem):
    move = next(it["move"] for it in probe(grown)["moves"] if it["in_book"] and not it["proved"])
    start = read(grown).game.start()
    key = position_key(start.after(move))
    verdict = verdict_of(edited(grown, tmp_path, f"{change} WHERE key = ?", key))
    assert not verdict["ok"]
    assert problem in verdict["problem"]
    assert position_key(reach(start, verdict["line"][:1])) == key


def test_an_entry_that_no_root_leads_to_fails(grown, proofs):
    padded = read(grown)
    padded.entries = read(proofs["ladder"]).entries | padded.entries
    assert not verify(Book.from_bytes(padded.to_bytes()))["ok"]


def test_a_write_that_fails_midway_leaves_the_old_file_and_nothing_else(tmp_path):
    def pieces():
        yield b"new"
        raise KeyboardInterrupt

    (tmp_path / "book").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        save(pieces(), tmp_path / "book", overwrite=True)
    assert [(it.name, it.read_bytes()) for it in tmp_path.iterdir()] == [("book", b"old")]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (tmp_path / "book").touch(mode=0o600)
    save([b"new"], tmp_path / "book", overwrite=True)
    assert (tmp_path / "book").stat().st_mode & 0o777 == 0o600


def test_a_tilde_that_names_no_home_is_part_of_the_files_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save([(SAMPLES / "kamisado.book").read_bytes()], "~old.book", overwrite=False)
    save([b"d1d5"], "~roots.txt", overwrite=False)
    fields = book_request("kamisado", base="~old.book", file="~roots.txt").fields
    assert (fields["rules"], fields["roots"]) == ("official", "d1d5\n")


def test_a_file_that_appears_during_a_write_is_not_overwritten(tmp_path):
    def pieces():
        (tmp_path / "book").write_bytes(b"theirs")
        yield b"ours"

    with pytest.raises(InputError, match="exists"):
        save(pieces(), tmp_path / "book", overwrite=False)
    assert (tmp_path / "book").read_bytes() == b"theirs"


def test_a_new_file_follows_the_umask_and_a_replaced_one_keeps_its_mode(tmp_path):
    path, umask = tmp_path / "book", os.umask(0o027)
    try:
        save([b"new"], path, overwrite=False)
    finally:
        os.umask(umask)
    assert path.stat().st_mode & 0o777 == 0o640
    path.chmod(0o604)
    save([b"newer"], path, overwrite=True)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"newer", 0o604)
    assert list(tmp_path.iterdir()) == [path]


def test_a_merged_book_holds_both_and_knows_what_the_proof_did(grown, proofs):
    with Book.open(grown) as book, Book.open(proofs["ladder"]) as proof:
        merged = Book.from_bytes(merge([proof, book]).to_bytes())
        assert (verify(merged)["ok"], merged.about.type) == (True, "drop-out")
        both = Contents.read(book).entries | Contents.read(proof).entries
        assert Contents.read(merged).entries.keys() == both.keys()
        for entry in list(proof.entries())[::20]:
            position = proof.game.parse_position(entry.position)
            assert merged.probe(position)["proved"] == proof.probe(position)["proved"]


def test_two_proofs_merge_into_a_proof_and_other_rules_do_not_merge(rig, proofs):
    with Book.open(proofs["ladder"]) as ladder, Book.open(proofs["official"]) as official:
        merged = merge([ladder, rig.build("kamisado", moves="d1d7", proof=True)])
        assert verify(Book.from_bytes(merged.to_bytes()))["wins"] == {"1": 1, "2": 1}
        with pytest.raises(InputError, match=r"under the official rules, and not .* ladder"):
            merge([ladder, official])


def test_json_lines_hold_what_probes_give(grown):
    with Book.open(grown) as book:
        lines = [json.loads(line) for line in exports.json_lines(book)]
        assert len(lines) == 300
        for line in lines[:30]:
            found = book.probe(book.game.parse_position(line["position"]))
            assert line == {"format": 1} | {name: found[name] for name in list(line)[1:]}


def test_a_suite_has_distinct_openings_with_the_most_even_first(grown):
    with Book.open(grown) as book:
        suite = opening_suite(book, 30)
        reached = [reach(book.game.start(), it.moves) for it in suite]
    assert [it.text for it in reached] == [it.position for it in suite]
    assert len(set(map(position_key, reached))) == 30
    assert not any(it.proved for it in suite)
    leads = [abs(it.score) for it in suite]
    assert leads == sorted(leads)


def test_where_all_are_decided_a_suite_has_the_longest_wins(proofs):
    with Book.open(proofs["official"]) as book:
        suite = opening_suite(book, 10)
        lengths = [book.probe(book.game.parse_position(it.position))["plies"] for it in suite]
        assert lengths == [it.plies for it in suite] == sorted(lengths, reverse=True)
        assert len(suite) == 10
        with pytest.raises(InputError, match="no undecided position"):
            opening_suite(book, 10, choice="balanced")


def test_one_lost_seat_of_three_makes_a_position_neither_balanced_nor_won(rig):
    root = "Q@a3+S@b6/M@e2+N1@d8/R@d7 c7d8e7f6h8/b2c4e56/a7f67h57 2 12 2/2/2"
    with rig.build("specdescent", position=root, positions=1, depth=2, proof_nodes=30_000) as book:
        assert len(opening_suite(book, 1, plies=0)) == 1
        for choice, lacking in (("balanced", "undecided"), ("hardest", "won")):
            with pytest.raises(InputError, match=f"has no {lacking} position"):
                opening_suite(book, 1, plies=0, choice=choice)


def test_a_file_is_saved_in_a_folder_that_cannot_be_synced(tmp_path, monkeypatch):
    def refuse(folder):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("atomicwrites._sync_directory", refuse)
    save([b"whole"], tmp_path / "new.book", overwrite=False)
    assert [(it.name, it.read_bytes()) for it in tmp_path.iterdir()] == [("new.book", b"whole")]


def test_a_rename_that_fails_is_an_error_and_keeps_the_old_file(tmp_path, monkeypatch):
    def refuse(source, target):
        raise OSError(errno.EBUSY, "Device or resource busy")

    (tmp_path / "old.book").write_bytes(b"old")
    monkeypatch.setattr("os.rename", refuse)
    with pytest.raises(InputError, match="busy"):
        save([b"new"], tmp_path / "old.book", overwrite=True)
    assert [(it.name, it.read_bytes()) for it in tmp_path.iterdir()] == [("old.book", b"old")]
