"""The rules of chess and Chess960, as the referee applies them."""

from random import Random

import chess
import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.errors import (
    IllegalMoveError,
    ImpossiblePositionError,
    UnreadableMoveError,
    UnreadablePositionError,
)
from plyworks_engine.games import open_game
from plyworks_workers.players.referee import RepetitionCounter

STANDARD, CHESS960 = (open_game(Variant("chess", it)) for it in ("standard", "chess960"))
CASTLES = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"

# The usual test positions, with their published counts for depths 3 and 4.
PERFT = {
    (STANDARD, "startpos"): (8902, 197_281),
    (STANDARD, KIWIPETE): (97_862, 4_085_603),
    (STANDARD, "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"): (2812, 43_238),
    (STANDARD, "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1"): (9467, 422_333),
    (STANDARD, "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8"): (62_379, 2_103_487),
    (CHESS960, "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9"): (
        12_189,
        326_672,
    ),
    (CHESS960, "2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe - 1 9"): (18_002, 667_366),
    (CHESS960, "b1q1rrkb/pppppppp/3nn3/8/P7/1PPP4/4PPPP/BQNNRKRB w GE - 1 9"): (10_471, 273_318),
    (CHESS960, "qbbnnrkr/2pp2pp/p7/1p2pp2/8/P3PP2/1PPP1KPP/QBBNNR1R w hf - 0 9"): (13_440, 382_958),
}


def perft(position, depth):
    moves = position.legal_moves()
    return len(moves) if depth == 1 else sum(perft(position.after(it), depth - 1) for it in moves)


def positions(fen, moves, game=STANDARD):
    line = [game.parse_position(fen)]
    for move in moves.split():
        line.append(line[-1].after(line[-1].parse_move(move)))
    return line


@pytest.mark.parametrize(("game", "fen"), PERFT)
def test_perft_gives_the_published_counts(game, fen):
    assert perft(game.parse_position(fen), 3) == PERFT[game, fen][0]


@pytest.mark.extended
@pytest.mark.parametrize(("game", "fen"), [it for it in PERFT if PERFT[it][1] < 500_000])
def test_perft_holds_one_ply_deeper(game, fen):
    assert perft(game.parse_position(fen), 4) == PERFT[game, fen][1]


@pytest.mark.parametrize(
    ("fen", "moves", "winner", "reason"),
    [
        ("startpos", "f3 e5 g4 Qh4#", 2, "checkmate"),
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "Qf7", None, "stalemate"),
        ("kb5R/p7/P7/8/8/8/8/1R5K w - - 0 1", "Kg1", None, "stalemate"),
        ("7k/8/8/8/8/8/1r6/KN6 w - - 0 1", "Kxb2", None, "insufficient material"),
        ("5b1k/8/8/8/8/8/1r6/K1B5 w - - 0 1", "Kxb2", None, "insufficient material"),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra2", None, "fifty moves"),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8#", 1, "checkmate"),
    ],
)
def test_endings(fen, moves, winner, reason):
    *earlier, last = positions(fen, moves)
    assert not any(it.outcome for it in earlier)
    assert (last.outcome.winner, last.outcome.reason, last.legal_moves()) == (winner, reason, [])
    for move in ("h8g8", "a2a3", "h8h7"):
        with pytest.raises(IllegalMoveError, match="the game is over"):
            last.parse_move(move)


@pytest.mark.parametrize(
    "fen", ["7k/8/8/8/8/8/8/KNN5 w - - 0 1", "4b2k/8/8/8/8/8/8/K1B5 w - - 0 1"]
)
def test_a_game_goes_on_while_a_mate_is_possible(fen):
    assert STANDARD.parse_position(fen).outcome is None


@pytest.mark.parametrize(
    ("fen", "moves", "ply"),
    [
        ("startpos", "Nf3 Nf6 Ng1 Ng8 " * 3, 8),
        # A double step that no pawn can take makes no other position.
        ("startpos", "e4 " + "Nf6 Nf3 Ng8 Ng1 " * 3, 9),
        ("startpos", "e4 a6 e5 d5 " + "Nf3 Nf6 Ng1 Ng8 " * 3, 13),
        # The first position had rights to castle, and does not come again.
        (CASTLES, "Rg1 Rg8 Rh1 Rh8 " * 3, 10),
    ],
)
def test_the_third_repetition_draws_whatever_the_counters_say(fen, moves, ply):
    counter = RepetitionCounter()
    outcomes = [counter.outcome(it) for it in positions(fen, moves)]
    assert not any(outcomes[:ply]) and outcomes[ply].reason == "repetition"


@pytest.mark.parametrize(
    ("game", "fen", "typed", "move"),
    [
        *((STANDARD, "startpos", it, "g1f3") for it in ("Nf3", "nf3", "G1F3", "Ng1-f3", " Nf3!? ")),
        *((STANDARD, CASTLES, it, "e1g1") for it in ("O-O", "0-0", "o-o", "e1g1", "e1h1")),
        *((CHESS960, CASTLES, it, "e1a1") for it in ("O-O-O", "e1a1", "e1c1")),
        *(
            (STANDARD, "7k/P7/8/8/8/8/8/K7 w - - 0 1", it, "a7a8n")
            for it in ("a8=N", "a8N", "a7a8N")
        ),
        (STANDARD, "7k/8/8/3pP3/8/8/8/K7 w - d6 0 2", "exd6", "e5d6"),
    ],
)
def test_a_move_has_one_notation_however_it_is_typed(game, fen, typed, move):
    assert game.parse_position(fen).parse_move(typed) == move


@pytest.mark.parametrize(
    ("fen", "typed", "error", "cause"),
    [
        ("startpos", "e2e5", IllegalMoveError, "no piece can move so"),
        ("startpos", "O-O", IllegalMoveError, "no piece can move so"),
        ("startpos", "0000", IllegalMoveError, "no pass"),
        ("startpos", "--", IllegalMoveError, "no pass"),
        ("7k/P7/8/8/8/8/8/K7 w - - 0 1", "a7a8", IllegalMoveError, "promot"),
        ("7k/P7/8/8/8/8/8/K7 w - - 0 1", "a8", IllegalMoveError, "promot"),
        ("7k/8/8/8/8/8/7P/K6r w - - 0 1", "h3", IllegalMoveError, "in check"),
        ("k7/5b2/8/3pP3/8/8/K7/8 w - d6 0 2", "e5d6", IllegalMoveError, "no piece can move so"),
        ("k3r3/8/8/8/8/8/4N3/4K3 w - - 0 1", "e2c3", IllegalMoveError, "no piece can move so"),
        ("7k/8/8/8/8/R7/8/R5K1 w - - 0 1", "Ra2", IllegalMoveError, "two pieces"),
        *(
            ("startpos", it, UnreadableMoveError, "write it as")
            for it in ("", "e9", "(none)", "\u2658f3", "e2e4" * 500)
        ),
    ],
)
def test_a_bad_move_is_refused_with_its_cause(fen, typed, error, cause):
    with pytest.raises(error, match=cause):
        STANDARD.parse_position(fen).parse_move(typed)


@pytest.mark.parametrize(
    ("fen", "error", "cause"),
    [
        ("rnbqkbnr/pppppppp/8/8 w - - 0 1", UnreadablePositionError, "4 ranks"),
        ("7k/8/8/8/8/8/8/K7 x - - 0 1", UnreadablePositionError, "w or b"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", ImpossiblePositionError, "king is missing"),
        ("P6k/8/8/8/8/8/8/K7 w - - 0 1", ImpossiblePositionError, "first or last rank"),
        ("R6k/8/8/8/8/8/8/K7 w - - 0 1", ImpossiblePositionError, "not to move is in check"),
        ("7k/8/8/8/8/8/8/K7 w - e6 0 1", ImpossiblePositionError, "en passant"),
        ("1rk4r/8/8/8/8/8/8/1RK4R w HBhb - 0 1", ImpossiblePositionError, "rules chess960"),
    ],
)
def test_a_bad_fen_is_refused_with_its_cause(fen, error, cause):
    with pytest.raises(error, match=cause):
        STANDARD.parse_position(fen)


@pytest.mark.parametrize("game", [STANDARD, CHESS960], ids=["standard", "chess960"])
def test_random_games_keep_to_the_library(game):
    random = Random(1)
    every_move = [a + b for a in chess.SQUARE_NAMES for b in chess.SQUARE_NAMES]
    for _ in range(4):
        position = game.random_setup(random)
        board = chess.Board(position.text, chess960=game is CHESS960)
        while moves := position.legal_moves():
            assert position.text == board.fen() == game.parse_position(position.text).text
            move = random.choice(moves)
            assert position.players_notation(move) == board.san(board.parse_uci(move))
            assert position.parse_move(position.players_notation(move)) == move
            unsafe = {it.uci() for it in board.pseudo_legal_moves} - set(moves)
            for typed in (move, *unsafe, *random.sample(every_move, 5)):
                try:
                    assert position.parse_move(typed) in moves
                except (IllegalMoveError, UnreadableMoveError):
                    assert typed not in moves
            position = position.after(move)
            board.push_uci(move)
        assert position.outcome.winner == (1 + board.turn if board.is_checkmate() else None)
