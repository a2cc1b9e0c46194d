"""A default book values a few moves deeply, bounds the rest, and takes up what has been proved."""

from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks.books.contents import merge
from plyworks.books.exports import entry_documents, opening_suite
from plyworks.books.summary import summarise_file
from plyworks.books.verification import verify
from plyworks.present.analysts import book_value
from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import PROVED, WIN
from plyworks_workers.books.entry import Budget, Entry, Survey
from plyworks_workers.books.values import describe, for_first_seat, is_proved
from plyworks_workers.protocol.proofs import ProofMemory, Subject
from plyworks_workers.queue.task_store import RedisTaskStore
from tests.books.helpers import reach

KAMISADO = open_game(Variant("kamisado"))
SHALLOW = {"position_nodes": 50, "proof_nodes": 1}


def surveyed(backed_up, seat=1):
    """The search valued the first two moves at 30 and 20. The values are the mover's."""
    searched, values = (
        [array("h", [it if seat == 1 else -it for it in row])]
        for row in ([30, 20, 20, 20], backed_up)
    )
    fields = array("q", [1, 2, 3, 4]), searched, values, [], [None], 5, 0, False, Budget(9, None, 1)
    return Entry("", seat, "a b c d", *fields, 0, Survey([0, 1], bytes([0, 5, 9, 7])))


@pytest.mark.parametrize("seat", [1, 2])
@pytest.mark.parametrize(
    ("values", "ranking", "bounded"),
    [
        ([30, 20, 20, 20], "abdc", "cd"),
        ([-90, -80, 20, 20], "badc", "cd"),  # A bound is no reason to play a move.
        ([30, 20, 35, 20], "acbd", "d"),  # Nor is a lead within the noise.
        ([30, 20, 45, 20], "cabd", "d"),
        ([-PROVED, 5 - WIN, 20, 20], "dcab", "cd"),
        ([-PROVED] * 4, "abdc", ""),
    ],
)
def test_the_books_move_is_a_valued_one_unless_all_of_those_lose(seat, values, ranking, bounded):
    entry = surveyed(values, seat)
    assert "".join(entry.moves[it] for it in entry.ranking()) == ranking
    assert "".join(move for it, move in enumerate(entry.moves) if entry.is_bound(it)) == bounded
    assert entry.value() == [entry.values[0][entry.best_index()]]


def test_a_refuted_move_has_no_grounds_while_a_bounded_one_may_be_better():
    assert surveyed([-5, -80, 20, 20]).grounds() == (5, 4)
    assert surveyed([-90, -80, 20, 20]).grounds() == (0, 0)
    assert surveyed([-90, -80, -99, -99]).grounds() == (5, 4)


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(2 - PROVED, PROVED - 2) | st.sampled_from([0, PROVED, -PROVED, WIN - 3]))
def test_the_second_seats_value_reads_back_as_it_was(value):
    assert describe([for_first_seat(value, 2)], 2) == describe([value], 1)


def test_a_bounded_move_is_marked_and_makes_no_opening(rig):
    with rig.build("specdescent", armies="RRN/MNS", positions=1, proof_nodes=1) as book:
        moves = book.probe(book.roots()[0])["moves"]
        [exported] = entry_documents(book)
        openings = opening_suite(book, plies=1)
        main_lines = summarise_file(book)["main_lines"]
    valued = [it for it in moves if "bound" not in it]
    assert valued == moves[: len(valued)] and 2 <= len(valued) <= 4  # With their mirror images.
    assert {(it["bound"], it["score"]) for it in moves[len(valued) :]} == {
        ("upper", valued[-1]["score"])
    }
    assert [it.get("bound") for it in exported["moves"]] == [it.get("bound") for it in moves]
    assert [it.get("bound") for it in main_lines] == [None, None, "upper", "upper", "upper"]
    assert {it.moves[0] for it in openings} <= {it["move"] for it in valued}
    assert book_value(moves[-1], False)["text"].startswith("at most")


def test_what_a_survey_proves_of_each_move_is_what_the_solver_finds(rig):
    engine, checked = Engine(16), set()
    with rig.build("kamisado", moves="g1g7 h8h5", positions=40) as book:
        assert verify(book)["ok"]
        for entry in book.entries():
            position = book.game.parse_position(entry.position)
            found = book.probe(position)
            claims = [(found, None), *((it, [it["move"]]) for it in found["moves"])]
            for claim, moves in (it for it in claims if it[0]["proved"]):
                solved = engine.analyse(position, "solve", moves=moves)
                assert claim["proved"] == solved.proved and claim["plies"] in (None, solved.plies)
                checked.add((claim["proved"], claim["plies"] is None))
    assert checked >= {("win", False), ("loss", False), ("loss", True)}


def test_a_surveyed_book_merges_with_one_of_every_move_and_is_extended_alike(rig, tmp_path):
    deep = rig.build("kamisado", positions=8, proof_nodes=1)
    merged = merge([deep, rig.build("kamisado", positions=8, depth=2, proof_nodes=1)])
    (tmp_path / "book").write_bytes(merged.to_bytes())
    with rig.build("kamisado", base=tmp_path / "book", positions=30) as book:
        assert verify(book)["ok"]
        assert all(it.survey for it in book.entries() if it.key not in merged.entries)
        assert book.find(KAMISADO.start()).entry.survey == deep.find(KAMISADO.start()).entry.survey


def test_three_seats_have_every_move_searched(rig):
    with rig.build("specdescent", armies="RN/MS/QS", positions=1, proof_nodes=1) as book:
        assert verify(book)["ok"]
        assert not any("bound" in it for it in book.probe(book.roots()[0])["moves"])
        assert "position_nodes" not in summarise_file(book)["budget"]
    with pytest.raises(InputError, match="position_nodes needs two seats"):
        rig.start("specdescent", armies="RN/MS/QS", position_nodes=100)


def test_position_nodes_are_refused_where_there_is_no_compiled_search(rig):
    with pytest.raises(InputError, match="needs a compiled search"):
        rig.start("chess", position_nodes=100)


@pytest.mark.parametrize("line", ["g1g7 h8h5", "g1g7 h8h5 d1d5"])
def test_a_book_that_is_built_or_extended_takes_up_a_proof(rig, tmp_path, line):
    position, before = reach(KAMISADO.start(), line), line.rsplit(" ", 1)[0]
    with rig.build("kamisado", games=[line], **SHALLOW) as book:
        assert not is_proved(book.find(position).entry.value()[0])
        (tmp_path / "early").write_bytes(merge([book]).to_bytes())
        size = book.about.positions

    solved = Engine(16).analyse(position, "solve", Limits())
    memory = ProofMemory(RedisTaskStore(rig.redis))
    memory.remember(Subject(position, position.seat), "solve", solved)
    memory.save()

    built = rig.build("kamisado", games=[line], **SHALLOW)
    extended = rig.build("kamisado", base=tmp_path / "early", positions=size + 1)
    for book in (built, extended):
        found = book.probe(position)
        assert verify(book)["ok"]
        assert (found["score"], found["best_move"]) == (solved.score, solved.pv[0])
    with rig.build("kamisado", moves=before, positions=1, **SHALLOW) as parent:
        moves = {it["move"]: it for it in parent.probe(parent.roots()[0])["moves"]}
    assert moves[line.split()[-1]]["plies"] == solved.plies + 1
