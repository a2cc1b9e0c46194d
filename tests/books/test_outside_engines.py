"""Books that an outside engine builds, and default books of games without a kernel."""

import shlex

import chess
import chess.polyglot
import pytest

from plyworks import InputError, JobFailedError, kinds
from plyworks.books.contents import merge
from plyworks.books.verification import verify
from plyworks_workers.books.file import Book
from tests.support.analysts import listing, scripted
from tests.support.engines import STOCKFISH


def built(cluster, path, engine, **options):
    job = cluster.client.build_book("chess", engine=engine, **{"positions": 3, **options})
    result = job.result()
    job.save_book(path)
    return result


def test_claimed_mates_prove_nothing_in_a_book(any_cluster, tmp_path):
    result = built(any_cluster, tmp_path / "a.book", scripted(tmp_path, "claims"))
    assert (result["positions"], result["proved_positions"]) == (3, 0)
    with Book.open(tmp_path / "a.book") as book:
        assert verify(book)["ok"]
        assert book.fingerprint == result["fingerprint"]
        assert {it["proved"] for it in book.moves(book.game.start())} == {None}
    assert str(tmp_path).encode() not in (tmp_path / "a.book").read_bytes()


def test_only_the_same_engine_extends_a_book_or_is_merged_with_it(cluster, tmp_path):
    first, same, other = (tmp_path / f"{name}.book" for name in ("first", "same", "other"))
    sound, claiming = scripted(tmp_path), scripted(tmp_path, "claims")
    fingerprint = built(cluster, first, sound)["fingerprint"]
    with pytest.raises(InputError, match=r"made by the outside engine 'scripted_analyst\.py'"):
        cluster.client.build_book("chess", base=first)

    with listing(cluster, **{'"scripted_analyst.py"': sound}):
        grown = built(cluster, same, "scripted_analyst.py", base=first, positions=5)
    assert (grown["fingerprint"], grown["base"]["valued_again"]) == (fingerprint, False)
    with (
        listing(cluster, **{'"scripted_analyst.py"': claiming}),
        pytest.raises(JobFailedError, match="another program or other options"),
    ):
        built(cluster, other, "scripted_analyst.py", base=first, positions=5)

    arguments = ["--engine", shlex.join(claiming), "--positions", 3, "--out", other]
    anew = cluster.json("book", "extend", first, *arguments)["result"]
    assert anew["base"]["valued_again"]
    assert "claims to" in cluster.run("book", "info", other).stdout
    with Book.open(first) as one, Book.open(same) as two, Book.open(other) as three:
        assert len(merge([one, two]).entries) == 5
        with pytest.raises(InputError, match="made by different engines"):
            merge([one, three])


@pytest.mark.parametrize("option", ["proof", "prove", "solve"])
def test_an_outside_engine_is_not_asked_for_proofs(option):
    with pytest.raises(InputError, match=f"engine and {option} cannot go together"):
        kinds.prepare("book", {"game": "chess", "engine": "mine", option: True})


def test_an_outside_engine_builds_no_book_for_three():
    with pytest.raises(InputError, match="three seats"):
        kinds.prepare("book", {"game": "specdescent", "armies": "RN/MS/RN", "engine": "mine"})


def test_a_default_book_without_a_kernel_gives_up_a_proof_early(cluster):
    def attempt(game):
        return kinds.prepare("book", {"game": game}).settings["build"]["proof_nodes"]

    assert attempt("chess") == attempt("openspiel") == attempt("kamisado") // 1_000
    result = cluster.client.build_book("openspiel", rules="hex(board_size=5)", positions=2).result()
    assert result["positions"] == 2
    assert result["nodes"] < 500_000


@pytest.mark.extended
def test_python_chess_reads_the_polyglot_book_that_stockfish_built(cluster, tmp_path):
    path, exported = tmp_path / "stockfish.book", tmp_path / "stockfish.bin"
    built(cluster, path, STOCKFISH, positions=25, nodes=1_000)
    cluster.run("book", "export", path, "--out", exported)
    with Book.open(path) as book, chess.polyglot.open_reader(exported) as reader:
        assert verify(book)["ok"]
        best_moves = {}
        for entry in book.entries():
            epd = chess.Board(entry.position).epd()
            best_moves.setdefault(epd, set()).add(entry.moves[entry.best_index()])
        assert len(best_moves) > 20
        for epd, moves in best_moves.items():
            assert reader.find(chess.Board(epd)).move.uci() in moves
