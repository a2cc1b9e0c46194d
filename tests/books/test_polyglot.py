"""Chess books as Polyglot files, which python-chess must read back."""

import chess
import chess.polyglot
import pytest

import plyworks
from plyworks import InputError
from plyworks.inputs.where import Where

CASTLES = "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq - 0 1"
PROMOTES = "7k/P7/8/8/8/8/8/K7 w - - 0 1"


def test_python_chess_reads_the_book_back(cluster, tmp_path):
    book, out = tmp_path / "chess.book", tmp_path / "chess.bin"
    roots = [chess.STARTING_FEN, chess.STARTING_FEN.replace("0 1", "4 3"), CASTLES, PROMOTES]
    job = cluster.client.submit(
        {"kind": "book", "game": "chess", "roots": roots, "positions": 8, "depth": 1}
    )
    job.result(timeout=200)
    job.save_book(book)
    written = cluster.json("book", "export", book, "--out", out)
    with plyworks.Book(book) as opened:
        entries = list(opened.entries())
        opened.save_polyglot(tmp_path / "again.bin")
        with pytest.raises(InputError, match="the book itself"):
            opened.save_polyglot(book, overwrite=True)
    assert out.read_bytes() == (tmp_path / "again.bin").read_bytes()
    assert out.read_bytes() == b"".join(job.download("book.bin"))

    alike = {}
    for entry in entries:
        alike.setdefault(chess.Board(entry["position"]).epd(), []).append(entry)
    assert written["positions"] == len(alike) < len(entries)
    with chess.polyglot.open_reader(out) as reader:
        rows = [(it.key, it.raw_move) for it in reader]
        assert [key for key, _ in rows] == sorted(key for key, _ in rows)
        assert len(set(rows)) == len(rows)
        legal = 0
        for epd, same in alike.items():
            found = {it.move.uci(): it.weight for it in reader.find_all(chess.Board(epd))}
            legal += len(found)
            assert reader.find(chess.Board(epd)).move.uci() in [it["best_move"] for it in same]
            if len(same) == 1:
                near = [
                    it["move"] for it in same[0]["moves"] if same[0]["score"] - it["score"] < 30
                ]
                assert list(found) == near
                assert list(found.values()) == sorted(found.values(), reverse=True)
        assert legal == len(rows)
        assert reader.find(chess.Board(PROMOTES)).move.uci() == "a7a8q"

    cluster.run("book", "export", book, "--openings", 2, "--out", tmp_path / "suite.epd")
    suite = [chess.Board.from_epd(it) for it in (tmp_path / "suite.epd").read_text().splitlines()]
    assert [(board.is_valid(), "ce" in it) for board, it in suite] == [(True, True)] * 2


@pytest.mark.parametrize(
    ("fen", "move", "raw"),
    [
        (CASTLES, "e1g1", 0x0107),
        (CASTLES, "e1c1", 0x0100),
        (CASTLES.replace(" w", " b"), "e8g8", 0x0F3F),
        (PROMOTES, "a7a8n", 0x1C38),
        (PROMOTES, "a7a8q", 0x4C38),
    ],
)
@pytest.mark.parametrize("rules", ["standard", "chess960"])
def test_castling_and_promotion_have_polyglots_encoding(rules, fen, move, raw):
    game = Where("chess", rules).open_game()
    position = game.parse_position(fen)
    written = {"e1g1": "O-O", "e1c1": "O-O-O", "e8g8": "O-O"}.get(move, move)
    assert game.polyglot_move(position, position.parse_move(written)) == raw
    assert game.polyglot_key(game.start()) == 0x463B96181691FC9C  # From the format's description.


def test_another_games_book_is_refused(cluster, grown, tmp_path):
    done = cluster.run("book", "export", grown, "--out", tmp_path / "book.bin", status=2)
    assert "Polyglot books hold only chess positions" in done.stderr
    assert list(tmp_path.glob("*.bin")) == []
