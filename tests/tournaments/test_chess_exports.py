"""Chess jobs: their openings, and their games as standard PGN and as training rows."""

import io
import json
import re
import sys

import chess
import chess.pgn
import pytest
from pyarrow import parquet

from plyworks.inputs.where import Where
from plyworks.kinds.tournament.exported_games import read_exported
from plyworks.kinds.tournament.games_view import present_game
from plyworks.records import pgn, standard_pgn
from plyworks.records.documents import line_of
from plyworks.records.notation import read_notation, spell_line
from plyworks.records.reading import recorded_lines
from plyworks.store.jobs import JobStore
from tests.tournaments.stage import Played, engines, movers, tournament

CHESS = Where("chess").open_game()
ROSTER = ["Event", "Site", "Date", "Round", "White", "Black", "Result"]
BLACK_TO_MOVE = "r3k2r/pppq1ppp/8/3pP3/8/8/PPPQ1PPP/R3K2R b KQkq - 4 12"
ODD_NAME = 'Réti "the\\best" {1-0} [x]'
SHORT = {"adjudication": {"max_plies": 6}}
BOT = """
import sys
for line in sys.stdin:
    word = line.split()[0]
    if word == "go" and sys.argv[1] == "crash":
        sys.exit("} 1-0 [oops]")
    answers = {"uci": "uciok", "isready": "readyok", "go": "bestmove " + sys.argv[1]}
    if word in answers:
        print(answers[word], flush=True)
"""


def checked_pgn(played):
    """The games as python-chess reads them, which must agree with their JSON and our own reader."""
    assert played.job.state == "done", played.job.error
    text, documents = played.download("games.pgn").decode(), played.games()
    game = Where("chess", documents[0]["rules"]).open_game()
    file, read = io.StringIO(text), []
    for document, (_, ours) in zip(documents, recorded_lines(game, text), strict=True):
        read.append(theirs := chess.pgn.read_game(file))
        tags, line = theirs.headers, line_of(game, document)
        assert theirs.errors == []
        assert [tags["White"], tags["Black"]] == document["players"]
        assert tags["Result"] == {1: "1-0", 2: "0-1", None: "1/2-1/2"}[document["winner"]]
        assert [it.uci() for it in theirs.mainline_moves()] == document["moves"]
        assert theirs.end().board().fen() == line.positions[-1].text
        assert ours == line
    assert chess.pgn.read_game(file) is None
    assert re.findall(r"^\[(\w+)", text, re.MULTILINE)[:7] == ROSTER
    return read


@pytest.mark.parametrize("rules", ["standard", "chess960"])
def test_python_chess_reads_whole_games(stage, rules):
    players = [{"name": ODD_NAME, "random": True}, *movers(1)]
    played = stage.play(tournament(game="chess", rules=rules, players=players, pairs=3))
    for game in checked_pgn(played):
        assert game.headers["Termination"] == "normal"
        assert game.headers.get("Variant") == ("Chess960" if rules == "chess960" else None)
        assert ("FEN" in game.headers) == ("SetUp" in game.headers) == (rules == "chess960")
        assert game.end().board().result(claim_draw=True) == game.headers["Result"]
    reason = played.games()[0]["reason"]
    assert played.games(reason=reason) == [it for it in played.games() if it["reason"] == reason]


def test_black_may_move_first_and_a_game_be_adjudicated(stage, tmp_path):
    job = tournament(game="chess", pairs=1, openings=[f"{BLACK_TO_MOVE} O-O-O O-O"], **SHORT)
    played = stage.play(job)
    first, _ = checked_pgn(played)
    assert first.headers["Termination"] == "adjudication"
    text = played.download("games.pgn").decode()
    assert "\n12... O-O-O {book} 13. O-O {book} 13... " in text

    again = stage.play(job | {"openings": text})
    assert [it["moves"] for it in again.games()] == [it["moves"] for it in played.games()]
    (tmp_path / "games.pgn").write_text(text)
    replayed, original = read_exported(tmp_path / "games.pgn", 1, None), played.games()[1]
    for key in ("players", "start", "moves", "opening_plies", "winner", "reason"):
        assert replayed[key] == original[key]
    assert "12... depth 1 (seat 2): O-O-O (opening)" in str(present_game(replayed))


@pytest.mark.parametrize(
    ("answer", "termination"), [("crash", "abandoned"), ("a1a8", "rules infraction")]
)
def test_a_forfeit_has_the_standards_termination(cluster, tmp_path, answer, termination):
    (tmp_path / "bot.py").write_text(BOT)
    bot = {"name": "bot", "command": [sys.executable, str(tmp_path / "bot.py"), answer]}
    job = tournament(game="chess", pairs=1, openings="start", players=[bot, *movers(1)])
    submitted = cluster.client.submit(job)
    submitted.result(timeout=200)
    games = checked_pgn(Played(JobStore(cluster.redis()), submitted.id))
    assert [it.headers["Result"] for it in games] == ["0-1", "1-0"]
    assert [it.headers["PlyCount"] for it in games] == ["0", "1"]
    assert {it.headers["Termination"] for it in games} == {termination}


def test_comments_and_clocks_are_written_as_fastchess_writes_them():
    document = {
        "index": 3,
        "pair": 1,
        "players": ["new\nline", "old"],
        "start": chess.STARTING_FEN,
        "moves": ["f2f3", "e7e5", "g2g4"],
        "opening_plies": 1,
        "winner": 1,
        "reason": "time",
        "forfeits": [{"detail": "late } by 1 s"}],
        "time_control": ["10s+0.1s", "40/60s, 500 nodes"],
        "scores": [None, 31, -29_998],
        "depths": [None, 12, 5],
        "times": [None, 0.25, 0.0004],
        "nodes": [None, 51_200, None],
    }
    text = b"".join(standard_pgn.write(CHESS, [document], "Test", 86_400)).decode()
    assert text.startswith('[Event "Test"]\n[Site "?"]\n[Date "1970.01.02"]\n[Round "2"]\n')
    assert '[White "new line"]' in text
    assert '[Termination "time forfeit"]' in text
    assert '[WhiteTimeControl "10+0.1"]\n[BlackTimeControl "40/60"]' in text
    assert " ".join(text.split("\n\n")[1].split()) == (
        "1. f3 {book} 1... e5 {+0.31/12 0.250s, n=51200} "
        "2. g4 {-M2/5 0.000s, White wins: time: late ) by 1 s} 1-0"
    )


def test_a_game_from_the_terminal_is_standard_pgn_too():
    text = pgn.bare_record(CHESS.start(), ["f2f3", "e7e5", "g2g4", "d8h4"], ["you", "engine"])
    assert text.endswith('[Black "engine"]\n[Result "0-1"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n')


def test_san_is_numbered_as_on_a_score_sheet():
    position, moves = CHESS.parse_position(BLACK_TO_MOVE), ["e8g8", "e5e6", "d7e6"]
    assert spell_line(position, moves, read_notation("SAN")) == "12... O-O 13. e6 Qxe6+"
    assert spell_line(position, moves, "squares") == "e8g8 e5e6 d7e6"


@pytest.mark.parametrize(("rules", "plies"), [("standard", 4), ("chess960", 0)])
def test_random_openings_differ_in_more_than_their_counters(stage, rules, plies):
    job = tournament(game="chess", rules=rules, players=movers(2), pairs=60)
    games = stage.play(job | {"adjudication": {"max_plies": 1}}).games()[::2]
    assert {it["opening_plies"] for it in games} == {plies}
    game = Where("chess", rules).open_game()
    assert len({line_of(game, it).positions[plies].board.epd() for it in games}) == 60


@pytest.mark.parametrize(("rules", "setups"), [("standard", 1), ("chess960", 2)])
def test_self_play_gives_every_format(stage, rules, setups):
    played = stage.play(
        {"kind": "selfplay", "game": "chess", "rules": rules, "games": 2, "nodes": 20}
    )
    games = checked_pgn(played)
    assert len({it.board().fen() for it in games}) == setups
    rows = [json.loads(it) for it in played.download("positions.jsonl").splitlines()]
    assert parquet.read_table(io.BytesIO(played.download("positions.parquet"))).to_pylist() == rows
    assert len(rows) == sum(len(it["moves"]) - it["opening_plies"] for it in played.games())
    for row in rows:
        board = chess.Board(row["position"], chess960=rules == "chess960")
        assert board.is_legal(chess.Move.from_uci(row["move"]))


def test_pgn_goes_out_and_comes_back_for_a_review(cluster, tmp_path):
    job = cluster.client.submit(tournament(game="chess", pairs=1, players=engines(1, 2), **SHORT))
    job.result(timeout=200)
    cluster.run("games", job.id, "--index", 0, "--out", tmp_path / "game.pgn")
    text = (tmp_path / "game.pgn").read_text()
    assert text.encode() == b"".join(job.download("games.pgn", index=0))
    review = cluster.client.analyse("chess", file=tmp_path / "game.pgn", review=True, nodes=50)
    moves = [it.uci() for it in chess.pgn.read_game(io.StringIO(text)).mainline_moves()]
    assert [it["played"]["move"] for it in review.result(timeout=200)["positions"]] == moves
