"""Trees of variations, puzzles, and books in a match."""

import re

import pytest

import plyworks
from plyworks import Book, InputError
from tests.support.reference import DATA, cases


@pytest.mark.parametrize("notation", ["squares", "players"])
def test_a_proofs_tree_answers_every_reply_to_the_end(proofs, notation):
    with Book(proofs["official"]) as book:
        first = book.probe()["best_move"]
        start = plyworks.position("kamisado", rules="official", moves=first)
        start = start.after(book.probe(start)["moves"][0]["move"])
        text = book.tree(start, notation=notation)
    ends, replies, path = {}, {}, [start]
    for indent, number, moves, remark in re.findall(r"^( *)\[(\d+)\] (.*)  \((.*)\)$", text, re.M):
        del path[len(indent) // 2 + 1 :]
        before = path[-1]
        replies.setdefault(before, set()).add(before.after(re.split(r" \d+\. ", moves)[0]))
        path.append(before.after(moves))
        ends[number] = path[-1], remark
    assert len(ends) > 10
    for number, (end, remark) in ends.items():
        if earlier := re.search(r"(?:as|image of) \[(\d+)\]", remark):
            assert int(earlier[1]) < int(number)
        elif end.outcome:
            assert end.outcome["winner"] == 1 and "seat 1 has won" in remark
        else:
            assert end.seat == 2 and len(replies[end]) == len(end.legal_moves)


def test_a_tree_stops_at_its_depth(grown):
    text = Book(grown).tree(plies=2)
    assert " 2. " in text and " 3. " not in text and "; …)" in text


def test_puzzles_are_right_and_their_solutions_are_whole(cluster, proofs):
    puzzles = Book(proofs["ladder"]).puzzles(8)
    assert len({it["position"] for it in puzzles}) == 8 and len({it["plies"] for it in puzzles}) > 2
    texts = [it["position"] for it in puzzles]
    job = cluster.client.analyse("kamisado", positions=texts, solve=True, all_moves=True)
    for puzzle, entry in zip(puzzles, job.result()["positions"], strict=True):
        wins = [it["move"] for it in entry["moves"] if it["proved"] == "win"]
        assert (puzzle["winning_moves"], puzzle["is_complete"]) == (wins, True) and len(wins) == 1
        assert puzzle["plies"] == entry["plies"] == len(puzzle["lines"][0])
        start = plyworks.position("kamisado", position=puzzle["position"])
        assert {start.after(it).outcome["winner"] for it in puzzle["lines"]} == {puzzle["seat"]}


def test_the_command_and_the_job_write_the_same(cluster, tmp_path):
    job = cluster.client.build_book("kamisado", moves="d1d5 a8a3", positions=30)
    job.wait()
    job.save_book(path := tmp_path / "small.book")
    printed = cluster.run("book", "export", path, "--tree", "--notation", "players").stdout
    assert printed.encode() == b"".join(job.download("tree.txt", notation="players"))
    cluster.run("book", "export", path, "--puzzles", 2, "--out", tmp_path / "sheet.html")
    page = (tmp_path / "sheet.html").read_bytes()
    assert page == b"".join(job.download("puzzles.html", count=2)) and page.count(b"<svg") == 2
    text = b"".join(job.download("puzzles.txt", count=1)).decode()
    assert re.search(r"to move and win in \d+ plies.*  a +b +c.*Solutions", text, re.S)
    refusal = cluster.run("book", "export", path, "--tree", "--puzzles", 1, status=2).stderr
    assert "cannot go together" in refusal


def test_a_released_specdescent_proof_gives_a_tree():
    assert "has won" in Book(DATA / "samples" / "specdescent-proof.book").tree()


def test_a_book_of_a_match_gives_points_and_advises_on_the_fill(cluster, tmp_path):
    case = next(it for it in cases("kamisado_match_points") if 2 in it["points"].values())
    ended = plyworks.position("kamisado", position=case["position"])
    while ended.legal_moves != ["left", "right"]:
        ended = ended.after(ended.legal_moves[0])
    roots = [case["position"], ended.text]
    job = cluster.client.build_book(
        "kamisado", roots=roots, positions=3, nodes=5000, winners_only=True
    )
    assert job.result()["roots"]["count"] == 3
    job.save_book(tmp_path / "match.book")
    book = Book(tmp_path / "match.book")
    found = book.probe(case["position"])
    assert {it["move"]: it["points"] for it in found["moves"]} == case["points"]
    assert (found["points"], case["points"][found["best_move"]]) == (2, 2)
    fills = book.probe(ended)
    assert {it["move"] for it in fills["moves"]} == {"left", "right"} and fills[
        "seat"
    ] == ended.seat
    for fill in fills["moves"]:
        assert fill["score"] == -book.probe(ended.after(fill["move"]))["score"]
    with pytest.raises(InputError, match="not for kamisado under the ladder rules"):
        book.probe(plyworks.position("kamisado"))
