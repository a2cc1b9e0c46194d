"""Our engine at chess: repetitions wherever it plays, and UCI."""

import json
import subprocess

import chess
import chess.engine
import pytest

from plyworks.inputs.where import Line
from plyworks.play.analysis_board import MoveValuation, review_moves
from plyworks.play.boards import history_of
from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.weights.tuning import AS_SHIPPED
from plyworks_workers.players.base import GameInProgress
from plyworks_workers.players.built_in import EnginePlayer
from plyworks_workers.players.settings import engine_player
from tests.players.test_ugi_engine import Interface
from tests.support.clusters import PLYWORKS

CHESS = open_game(Variant("chess"))
ENGINE = Engine(table_mb=1)

# Black has no queen. After these moves, f6g8 brings the first position for the third time.
ODDS = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1"
# White mates in two with either rook.
LADDER = "7k/8/8/8/8/8/1R6/R3K3 w - - 0 1"


def line_of(fen, moves):
    return Line.play(CHESS.parse_position(fen), moves)


def search(line, limits, mode="score", **question):
    return ENGINE.analyse(line.positions[-1], mode, limits, history=line.positions[:-1], **question)


def test_the_side_that_is_worse_takes_the_draw_but_not_a_second_occurrence():
    found = search(line_of(ODDS, SHUFFLE), Limits(2))
    assert (found.pv, found.score) == (("f6g8",), 0)
    assert search(line_of(ODDS, "g1f3 g8f6 f3g1"), Limits(2)).score < -800


def test_the_side_that_is_better_keeps_out_of_it():
    line = line_of(ODDS, SHUFFLE.removesuffix(" f3g1"))
    assert search(line, Limits(2), moves=["f3g1"]).score == 0
    assert search(line, Limits(2)).score > 800


def test_a_perpetual_check_is_seen_before_it_has_begun():
    line = line_of("6k1/6p1/8/7Q/8/7K/rr6/q7 w - - 0 1", "")
    assert search(line, Limits(3), moves=["h5e8"]).score < -900
    assert search(line, Limits(5), moves=["h5e8"]).score == 0


@pytest.mark.parametrize("mode", ["score", "prove", "solve"])
def test_a_mate_through_a_third_occurrence_is_no_win(mode):
    line = line_of(LADDER, "a1a7 h8g8 a7a1 g8h8 a1a7 h8g8 a7a2 g8h8")
    limits = Limits(3, nodes=3_000)
    assert ENGINE.analyse(line.positions[-1], mode, limits, moves=["a2a7"]).proved == "win"
    found = search(line, limits, mode, moves=["a2a7"])
    assert (found.proved, found.score) == (None if mode == "score" else "draw", 0)
    assert search(line, Limits(3)).pv[0] == "b2b7"


@pytest.mark.parametrize("depth", [1, 3])
def test_it_takes_no_defended_pawn_with_a_knight(depth):
    found = search(line_of(CHESS.start_text, "e4 e5 Nf3 Nc6 Bc4 Nf6"), Limits(depth))
    assert found.pv[0] != "f3e5"
    assert abs(found.score) < 100


@pytest.mark.parametrize("settings", [{}, {"variety": 50}])
def test_a_tournament_player_counts_the_openings_moves(settings):
    entry = engine_player("it", depth=2) | settings
    ongoing = GameInProgress(CHESS.parse_position(ODDS), [entry] * 2, None, SHUFFLE.split())
    for seed in range(3):
        player = EnginePlayer(entry, ENGINE, None, AS_SHIPPED)
        player.begin(ongoing, 2, seed)
        assert player.choose(ongoing) == "f6g8"


def test_the_analysis_board_and_its_review_value_the_repetition_as_a_draw():
    line = line_of(ODDS, SHUFFLE)
    valuation = MoveValuation(ENGINE, line.positions[-1], history_of(line))
    while not (values := [it for it in valuation.document()["moves"] if it["move"] == "f6g8"]):
        valuation.work(0)
    assert (values[0]["proved"], values[0]["score"]) == ("draw", 0)
    [entry] = review_moves(ENGINE, line_of(ODDS, f"{SHUFFLE} f6g8"), skip=7)
    assert entry["played"]["proved"] == "draw"


def test_the_terminal_game_ends_when_the_engine_takes_the_draw(tmp_path):
    place = ["--position", ODDS, "--moves", SHUFFLE, "--seat", "1", "--level", "2", "--json"]
    command = ["env", f"PLYWORKS_HOME={tmp_path}", *PLYWORKS, "play", "chess", *place]
    done = subprocess.run(command, input="n\n", capture_output=True, text=True, check=True)
    document = json.loads(done.stdout)
    assert (document["moves"][-1], document["outcome"]["reason"]) == ("f6g8", "repetition")
    assert "It is a draw by repetition." in done.stderr


@pytest.mark.parametrize(("hello", "no_move"), [("ugi", "none"), ("uci", "(none)")])
def test_either_dialect_sees_the_moves_of_its_position(hello, no_move):
    with Interface(CHESS) as engine:
        assert engine.ask(hello, until=f"{hello}ok")
        for go in ("go depth 2", "go depth 2 searchmoves e7e5 f6g8"):
            answers = engine.ask(f"position fen {ODDS} moves {SHUFFLE}", go, until="bestmove")
            assert (answers[-1], "score cp 0 " in answers[-2]) == ("bestmove f6g8", True)
        # An interface may play on, since a draw by repetition has to be claimed.
        played_on = f"position fen {ODDS} moves {SHUFFLE} f6g8"
        best = engine.ask(played_on, "go depth 1", until="bestmove")[-1].split()[1]
        assert best in set(CHESS.parse_position(ODDS).legal_moves()) - {"g1f3"}
        mated = f"{hello}newgame", "position startpos moves f2f3 e7e5 g2g4 d8h4", "go depth 1"
        assert engine.ask(*mated, until="bestmove")[-1] == f"bestmove {no_move}"


def test_python_chess_runs_it_as_a_uci_engine():
    with chess.engine.SimpleEngine.popen_uci([*PLYWORKS, "engine", "chess"], timeout=240) as engine:
        clocks = chess.engine.Limit(white_clock=1, black_clock=9, white_inc=0, remaining_moves=40)
        assert engine.play(chess.Board(), clocks).move in chess.Board().legal_moves
        found = engine.analyse(chess.Board(LADDER), chess.engine.Limit(mate=2))
        assert found["score"].white().mate() == 2
        board = chess.Board("4rkr1/4p1p1/8/8/8/8/8/1K5R w H - 0 1", chess960=True)
        castling = chess.Move.from_uci("b1h1")
        found = engine.analyse(board, chess.engine.Limit(depth=1), root_moves=[castling])
        assert (found["pv"], found["score"].white().mate()) == ([castling], 1)
