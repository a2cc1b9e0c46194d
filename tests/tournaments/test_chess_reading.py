"""EPD and PGN as people save them, and what is said of a bad one."""

from random import Random

import chess
import chess.pgn
import pytest

from plyworks import InputError, kinds
from plyworks.inputs.lists import ListReader
from plyworks.inputs.text_files import read_text
from plyworks.inputs.where import Where
from plyworks.kinds.tournament.openings import open_where, read_starts
from plyworks.kinds.tournament.specification import TournamentSpecification
from plyworks.records.reading import recorded_lines, recorded_openings, recorded_rules
from plyworks.submitting.openings import games_request
from tests.tournaments.stage import movers

CHESS, CHESS960 = (Where("chess", it).open_game() for it in ("standard", "chess960"))
EPD = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -"
SHUFFLED = "bqnbnrkr/pppppppp/8/8/8/8/PPPPPPPP/BQNBNRKR w HFhf - 0 1"
SPANISH = ["e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "g8f6", "e1g1"]
TAGS = '[Event "Club"]\n[White "Réti"]\n[Black "N.N."]\n[Result "1-0"]\n\n'
CLEAN = TAGS + "1. e4 e5 2. Nf3 Nc6 3. Bb5 Nf6 4. O-O 1-0\n\n"
ANNOTATED = [
    "1.e4 e5 2.Nf3 Nc6 3.Bb5 Nf6 4.0-0 1-0",
    "1. e4 {best (by test); 1-0 #1} 1... e5 2. Nf3! $1 Nc6?! 3. Bb5 += Nf6 N 4. O-O +/- 1-0",
    "1. e4 e5 (1... c5 {a )} 2. Nf3 (2. c3 d5) d6 *) 2. Nf3 Nc6 3. Bb5 (3. Bc4) Nf6 4. O-O 1-0",
    "{So.\n\n[%clk 0:03:00]\n} 1. e4 e5 ; so {far\n2. Nf3 Nc6\n% skip (\n\n3. Bb5 Nf6 4. O-O 1-0",
    "1. e2-e4 1… e7-e5 2. ♘f3 ♞c6 3. ♗b5 3. ... ♞f6 4. O–O 1–0 {White resigns.}",
    "1 e4 e5 2 Nf3 Nc6 3 Bb5 Nf6 4 O-O 1-0",
    "1. e4 e5 2. Nf3 Nc6 3. Bb5 Nf6 4. O-O*",
]


def listed(text, game=CHESS):
    return [line.positions[-1].text for _, line in ListReader(game, []).read(text)]


def games_in(text, game=CHESS):
    return [line.moves for _, line in recorded_lines(game, text)]


def starts(**fields):
    spec = TournamentSpecification.check({"game": "chess", "players": movers(2), **fields})
    return read_starts(spec, *open_where(spec), default="start")


def random_board(random, is_960):
    board = chess.Board.from_chess960_pos(random.randrange(960)) if is_960 else chess.Board()
    for _ in range(random.randrange(60)):
        board.push(random.choice(list(board.legal_moves)))
        if board.is_game_over():
            board.pop()
    return board


@pytest.mark.parametrize(
    ("line", "counters"),
    [
        (EPD, "0 1"),
        (f"{EPD} 3 7", "3 7"),
        (f"{EPD} 3 7;", "3 7"),
        (f'{EPD} bm Nf3 Bc4; id "BK.01";', "0 1"),
        (f'{EPD} bm Qh5#; c0 "no. #3; hmvc 9;"; hmvc 3; fmvn 7;', "3 7"),
        (f'{EPD} c4 "a comment, not a move";', "0 1"),
        (f"{EPD} 3 7 ;D1 29 ;D2 835", "3 7"),
        (f'{EPD} 3 7 id "x";  # Ours.', "3 7"),
        (f"\ufeff% By hand\r\n{EPD.replace(' ', chr(9))}\r\n\r\n", "0 1"),
        (f"FEN,Rating\n{EPD} 3 7,1500", "3 7"),
        (f"position fen {EPD} 3 7", "3 7"),
        ("position startpos moves e2e4 e7e5", "0 2"),
        ("1. e4 {#1} e5 *", "0 2"),
    ],
)
def test_a_line_gives_its_position_whatever_else_it_holds(line, counters):
    assert listed(line + "\n") == [f"{EPD} {counters}"]


def test_moves_after_a_position_are_not_taken_for_operations():
    board = chess.Board(EPD)
    board.push_san("c4"), board.push_san("c5")
    assert (
        listed([f"{EPD} c4 c5", f"{EPD} 0 1 1. c4 c5", f"{EPD} moves c2c4 c7c5"])
        == [board.fen()] * 3
    )


@pytest.mark.parametrize("game", [CHESS, CHESS960])
def test_a_fen_reads_as_in_python_chess_even_when_it_is_damaged(game):
    random, refused = Random(1), 0
    allowed = chess.Status.TOO_MUCH_MATERIAL | chess.Status.IMPOSSIBLE_CHECK
    for _ in range(40):
        board = random_board(random, game.is_960)
        fen = board.fen(en_passant="fen", shredder=game.is_960)
        assert game.parse_position(fen).board == board
        for _ in range(25):
            place = random.randrange(len(fen) - 6)
            damaged = fen[:place] + random.choice("pPkKrRq18/wb-") + fen[place + 1 :]
            try:
                theirs = chess.Board(damaged, chess960=game.is_960)
                expected = None if theirs.status() & ~allowed else theirs.fen()
            except ValueError:
                expected = None
            try:
                assert game.parse_position(damaged).text == expected
            except InputError:
                refused += 1
                assert expected is None
    assert 100 < refused < 950


@pytest.mark.parametrize("movetext", ANNOTATED)
def test_annotated_moves_read_like_clean_ones(movetext):
    text = f"A title\n\n{TAGS}{movetext}\n{CLEAN}"
    assert games_in(text) == games_in(text.split("\n")) == [SPANISH] * 2
    assert [it.moves for it in starts(openings=text).lines] == [" ".join(SPANISH)] * 2
    for pasted in (movetext, TAGS + movetext):
        assert Where("chess", moves=pasted).line().moves == SPANISH


@pytest.mark.parametrize("typed", ["e4; e5; Nf3", "1) e4 e5 2) Nf3", "e2e4,e7e5,g1f3"])
def test_a_typed_list_is_not_taken_for_comments_or_variations(typed):
    assert Where("chess", moves=typed).line().moves == SPANISH[:3]


def test_a_mistyped_move_after_a_semicolon_is_no_comment():
    with pytest.raises(InputError, match="White's move 2: cannot read the move 'Nf9'"):
        Where("chess", moves="e4; e5; Nf9").line()


def test_a_game_without_tags_may_span_lines():
    text = "1. e4 e5 {An open\ngame.} 2. Nf3 (2. f4\nexf4) Nc6 3. Bb5 Nf6 4.\nO-O\n1-0\n"
    assert [line.moves for _, line in ListReader(CHESS, []).read(text)] == [SPANISH]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. e4 e5\n2. Nf3 Nc6\n", ["e2e4 e7e5 g1f3 b8c6"]),
        ("1. e4 e5\n2. Nf3 *\n\n1. d4 d5\n2. c4 *\n", ["e2e4 e7e5 g1f3", "d2d4 d7d5 c2c4"]),
        ("1. e4 e5\n1. Nf3 Nc6\n", ["e2e4 e7e5", "g1f3 b8c6"]),
        ("e4 e5\nNf3 Nc6\n", ["e2e4 e7e5", "g1f3 b8c6"]),
    ],
)
def test_move_numbers_tell_one_games_lines_from_a_list(text, expected):
    assert [it.moves for it in starts(openings=text).lines] == expected


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_a_pgn_reads_in_any_usual_encoding(tmp_path, encoding):
    (tmp_path / "games").write_text(CLEAN * 2, encoding=encoding, newline="\r\n")
    assert read_text(tmp_path / "games") == CLEAN * 2


def test_games_without_tags_or_line_breaks_are_not_lost():
    text = '1. d4 d5 *\n\n[White "a "b" [c]"] [Black "d"] 1. e4 1-0\n\n1. c4 *\n[Event "?"]\n1. f4'
    assert games_in(text) == [["d2d4", "d7d5"], ["e2e4"], ["c2c4"], ["f2f4"]]


@pytest.mark.parametrize("game", [CHESS, CHESS960])
def test_what_python_chess_writes_is_read_back(game):
    random, texts, boards = Random(2), [], []
    for _ in range(12):
        boards.append(random_board(random, game.is_960))
        written = chess.pgn.Game.from_board(boards[-1])
        for node in list(written.mainline())[::3]:
            node.nags.add(2)
            node.parent.add_variation(next(iter(node.parent.board().legal_moves)), comment="(;")
        texts.append(written.accept(chess.pgn.StringExporter()))
    text = "\n\n".join(texts * 3)
    assert recorded_rules(text) == ("chess960" if game.is_960 else None)
    expected = [([it.uci() for it in board.move_stack], board.fen()) for board in boards] * 3
    for lines in (recorded_lines(game, text), recorded_openings(game, text, [])):
        assert [(it.moves, it.positions[-1].text) for _, it in lines] == expected


def test_a_game_that_people_played_on_ends_where_the_rules_end_it():
    text = '[FEN "7k/8/8/8/8/8/8/KR6 w - - 99 80"]\n\n80. Rb2 Kh7 81. Rb3 *'
    assert games_in(text) == [["b1b2"]]


def test_opening_plies_cuts_every_listed_opening():
    for text in (CLEAN, " ".join(SPANISH) + "\n"):
        assert [it.moves for it in starts(openings=text, opening_plies=2).lines] == ["e2e4 e7e5"]
    mate = TAGS + "1. e4 f6 2. d4 g5 3. Qh5# 1-0\n"
    assert [it.moves for it in starts(openings=mate, opening_plies=1).lines] == ["e2e4"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CLEAN + TAGS + "1. e4 {a\nb} e5 (1... c5\n2. c3)\n2. Nf3 Nc5 1-0",
            "line 16: game 2: Black's move 2: illegal move 'Nc5'",
        ),
        (CLEAN + TAGS + "1. e4 e5\n2. Nf9 1-0", "line 14: game 2: White's move 2: cannot read"),
        (TAGS + "1. e4 -- 1-0", "line 6: game 1: Black's move 1: .* no pass"),
        (TAGS + "1. e4\ne5 {a 1-0\n\n" + TAGS + "1. d4 {b} 1-0", "line 7: game 1: this comment"),
        (TAGS + "1. e4 (1. d4\nd5 1-0", "line 6: game 1: this variation has no closing"),
        (CLEAN + TAGS + "1. e4 e5", "line 8: game 2: .* cut short"),
        (CLEAN + "[Event Club]\n", "line 8: game 2: cannot read the tag"),
        (CLEAN + '[FEN "8/8/8/8/8/8/8/K7 w - - 0 1"]\n*', "line 8: game 2: .* a king is missing"),
        ('[SetUp "1"]\n\n1. e4 *', "line 1: game 1: it has the tag SetUp, but no FEN"),
        ('[Variant "Atomic"]\n\n1. e4 *', "line 1: game 1: it has the variant 'Atomic'"),
        (f'[Variant "fischerandom"]\n[FEN "{SHUFFLED}"]\n*', "line 1: game 1: .* 'chess960'"),
        (TAGS + "1. e4 f6 2. d4 g5 3. Qh5# 1-0", "line 1: the game is already over"),
        (f"{EPD}\n{SHUFFLED}", "line 2: impossible position .* give the rules chess960"),
        (f"{EPD}\n{EPD.replace('4p3', '4p4')}", "line 2: .* '4p4' is not a rank of 8 squares"),
        (f"{EPD}\n{EPD.replace('/8', '', 1)}", "line 2: .* it has 7 ranks"),
        (f"{EPD}\n{EPD.replace(' w', ' x')}", "line 2: .* expected w or b .* found 'x'"),
        (f"{EPD}\n{EPD} hmvc x;", "line 2: .* hmvc must be a whole number"),
        (f"{EPD}\n{EPD} Nff e5", "line 2: White's move 1: cannot read the move 'Nff'"),
        ('[Event "?"]\n*\n' * 200_001, "the limit is 200,000"),
    ],
    ids=lambda it: it[-30:],
)
def test_a_bad_file_is_refused_with_the_cause_and_the_place(tmp_path, text, message):
    (tmp_path / "suite").write_text(text)
    fields = {"game": "chess", "players": movers(2), "openings": "suite"}
    with pytest.raises(InputError, match=f"suite.*{message}"):
        games_request("tournament", fields, tmp_path).send(
            lambda it: kinds.prepare(it.pop("kind"), it)
        )


@pytest.mark.parametrize("text", [f'{EPD} bm Nf3; fmvn 2; id "a";\n', TAGS + "1. e4 e5 1-0\n"])
def test_a_books_roots_come_from_either_format(text):
    book = {"game": "chess", "depth": 1}
    expected = kinds.prepare("book", book | {"roots": "e2e4 e7e5\n"})
    assert kinds.prepare("book", book | {"roots": text}).inputs == expected.inputs
