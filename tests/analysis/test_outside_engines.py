"""UGI and UCI engines that analyse in place of ours."""

import shlex
from random import Random

import chess
import chess.engine
import pytest

from plyworks import InputError, JobFailedError
from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import PROVED
from plyworks_workers.players.ugi.search_output import SearchOutput, read_info
from plyworks_workers.protocol.mate_claims import (
    LARGEST_ESTIMATE,
    claim_score,
    claimed_moves,
    one_ply_longer,
)
from tests.support.analysts import heard, listing, scripted
from tests.support.clusters import PLYWORKS, eventually, is_alive
from tests.support.engines import ETHEREAL, STOCKFISH

CHESS = open_game(Variant("chess"))
NINTH_MOVE = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 9"
MATE_IN_TWO = "6k1/5ppp/8/8/8/8/1r3PPP/R5K1 w - - 0 1"
# Black is a queen down, and Ng8 brings the start for the third time.
REPEATING = {
    "position": "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "moves": "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1",
}


def analysed(cluster, engine, game="chess", **options):
    return cluster.client.analyse(game, engine=engine, **options).result()


def random_fens(count):
    random, fens = Random(3), []
    while len(fens) < count:
        board = chess.Board()
        while len(board.move_stack) < 30 and not board.is_game_over():
            board.push(random.choice(list(board.legal_moves)))
        fens += [] if board.is_game_over() else [board.fen()]
    return fens


def test_a_claim_of_mate_keeps_its_length_and_stays_below_a_proof():
    for moves in (*range(-200, 0), *range(1, 200)):
        assert claimed_moves(claim_score(moves)) == moves
        assert abs(claim_score(moves)) < PROVED - 2
    for moves in range(1, 200):
        assert claim_score(moves) > claim_score(moves + 1) > claim_score(-moves - 1)
        assert one_ply_longer(-claim_score(moves)) == claim_score(-moves)
        assert one_ply_longer(-claim_score(-moves)) == claim_score(moves + 1)
    assert claimed_moves(read_info("info score cp 99999").score) is None


def test_any_words_give_only_legal_lines():
    words = "info depth score cp mate pv multipv nodes string lowerbound e2e4 e7e5 a1h8 2 -3 + ²"
    random = Random(1)
    for _ in range(1_000):
        output = SearchOutput(CHESS.start())
        said = (" ".join(random.choices(words.split(), k=6)) for _ in range(4))
        output.lines += [f"info score cp 5 {it}" for it in said]
        found = output.findings("d2d4", 3)
        assert [it.pv[0] for it in found[:1]] in ([], ["d2d4"])
        for finding in found:
            board = chess.Board()
            for move in finding.pv:
                board.push_uci(move)


def test_the_last_exact_line_counts_unless_the_engine_has_changed_its_move():
    output = SearchOutput(CHESS.start())
    output.lines += [
        "info depth 4 score cp 10 nodes 50 pv e2e4 e7e5 time 3",
        "info depth 5 score cp 80 lowerbound nodes 70 pv e2e4",
        "info depth 5 score cp 90 lowerbound nodes 99 pv d2d4",
    ]
    [kept], [changed] = output.findings("e2e4", 1), output.findings("d2d4", 1)
    assert (kept.score, kept.pv, kept.depth, kept.nodes) == (10, ("e2e4", "e7e5"), 4, 99)
    assert (changed.score, changed.pv, changed.depth) == (90, ("d2d4",), 5)


def test_a_batch_starts_the_engine_once_on_each_worker(any_cluster, tmp_path):
    fens = random_fens(30)
    result = analysed(any_cluster, scripted(tmp_path), positions=fens, nodes=50)
    assert [it["position"] for it in result["positions"]] == fens
    assert (result["nodes"], result["analyst"]["id"]) == (30 * 50, "Scripted 1")
    starts = heard(tmp_path, "started")
    assert len(starts) <= 2 < result["tasks"]
    assert len(heard(tmp_path, "ucinewgame")) >= 30
    eventually(lambda: not any(is_alive(int(it.split()[1])) for it in starts))


def test_a_claimed_mate_is_never_proved(cluster, tmp_path):
    engine = shlex.join(scripted(tmp_path, "claims"))
    [found] = analysed(cluster, engine, position=NINTH_MOVE, all_moves=True, depth=2)["positions"]
    assert (found["proved"], found["plies"], found["mate"]) == (None, None, -3)
    assert {(it["proved"], it["mate"]) for it in found["moves"]} == {(None, -3)}
    shown = cluster.run("analyse", "chess", "--engine", engine, "--depth", 2).stdout
    assert "claims mate in 3" in shown


def test_a_review_sends_each_position_with_its_history(cluster, tmp_path):
    moves = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8"
    result = analysed(cluster, scripted(tmp_path), moves=moves, review=True, depth=2)
    expected = {f"position startpos moves {moves[: 5 * plies - 1]}" for plies in range(1, 8)}
    assert set(heard(tmp_path, "position")) == {"position startpos", *expected}
    last = result["positions"][-1]
    assert (last["played"]["proved"], last["played"]["lost_score"]) == ("draw", last["score"])


def test_a_played_move_that_is_the_best_has_its_value(cluster, tmp_path):
    [found] = analysed(cluster, scripted(tmp_path), moves="h4", review=True, depth=2)["positions"]
    assert (found["score"], found["played"]["score"]) == (chess.H4, chess.H4)


def test_our_engine_sees_the_history_and_forgets_what_depends_on_it(cluster):
    job = cluster.client.analyse("chess", depth=1, **REPEATING)
    [found] = job.result()["positions"]
    assert (found["best_move"], found["score"]) == ("f6g8", 0)
    [deeper] = job.extend(depth=2).result()["positions"]
    assert (deeper["best_move"], deeper["score"], deeper["depth"]) == ("f6g8", 0, 2)

    won = "7k/8/6K1/8/8/8/8/R7 w - - {} {}"
    there_and_back = {"position": won.format(0, 1), "moves": "a1b1 h8g8 b1a1 g8h8 " * 2}
    for where, proved in ((there_and_back, "draw"), ({"position": won.format(8, 5)}, "win")) * 2:
        [found] = cluster.client.analyse("chess", prove=True, **where).result()["positions"]
        assert (found["position"], found["proved"]) == (won.format(8, 5), proved)


def test_a_third_occurrence_is_drawn_with_all_moves_too(cluster, tmp_path):
    where = {"position": "7k/8/6K1/8/8/8/8/R7 w - - 0 1", "moves": "a1b1 h8g8 b1a1 g8h8 " * 2}
    for engine in (None, scripted(tmp_path)):
        [found] = analysed(cluster, engine, all_moves=True, depth=2, **where)["positions"]
        assert (found["proved"], found["best_move"], found["moves"]) == ("draw", None, [])
    assert "a draw (repetition)" in cluster.run("result", "last").stdout


def test_a_deep_search_is_split_by_its_root_moves(any_cluster, tmp_path):
    [found] = analysed(any_cluster, scripted(tmp_path), nodes=9_000, task_nodes=100)["positions"]
    parts = [it.split() for it in heard(tmp_path, "go") if "searchmoves" in it]
    assert [it[:3] for it in parts] == [["go", "nodes", "4500"]] * 2
    assert sorted(parts[0][4:] + parts[1][4:]) == sorted(CHESS.start().legal_moves())
    assert (found["best_move"], found["pending"]) == ("h2h4", False)


def test_lines_without_multipv_come_one_by_one(cluster, tmp_path):
    job = cluster.client.analyse("chess", engine=scripted(tmp_path), nodes=300, lines=3)
    assert [it["move"] for it in job.result()["positions"][0]["lines"]] == ["h2h4", "g2g4", "f2f4"]
    extended = job.extend(nodes=600).result()
    assert extended["fingerprint"] == job.result()["fingerprint"]
    assert [it.split()[2] for it in heard(tmp_path, "go")] == ["100"] * 3 + ["300"] * 3


def test_an_illegal_line_is_cut_short_with_a_warning(cluster, tmp_path):
    result = analysed(cluster, scripted(tmp_path, "illegal-pv"), depth=1)
    assert result["positions"][0]["pv"] == ["h2h4"]
    assert "illegal move 'a1h8'" in result["analyst"]["warnings"][0]


def test_an_engine_that_ignores_its_nodes_is_warned_of(cluster, tmp_path):
    [warning] = analysed(cluster, scripted(tmp_path, "no-nodes"))["analyst"]["warnings"]
    assert "stopped after 7 of 1,000,000 nodes" in warning


def test_a_time_limit_is_split_if_it_comes_to_many_nodes(cluster, tmp_path):
    for task_nodes, parts in ((1_000, 0), (100, 2)):
        analysed(cluster, scripted(tmp_path), time=16, task_nodes=task_nodes)
        assert len(heard(tmp_path, "go movetime 15000 searchmoves")) == parts
    assert heard(tmp_path, "go")[:3] == [f"go movetime {it}" for it in (1000, 15000, 1000)]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crashes", f"(?s)position '{NINTH_MOVE}': it exited with status 1.*out of cheese"),
        ("illegal-move", "answered `bestmove` with 'a1h8'"),
        ("no-score", "gave no `info … score`"),
        ("no-searchmoves", "cannot give several lines"),
        ("silent", "no `bestmove` or `info` within 0.2 s"),
        ("hangs", r"no `bestmove` or `info` within [\d.]+ s"),  # It grows with the time to `info`.
    ],
)
def test_a_faulty_engine_fails_the_job_with_the_cause(cluster, tmp_path, fault, cause):
    timeout = 0.2 if fault in ("silent", "hangs") else 60
    engine = {"command": scripted(tmp_path, fault), "timeout": timeout}
    with pytest.raises(JobFailedError, match=cause):
        analysed(cluster, engine, position=NINTH_MOVE, depth=1, lines=2)


def test_a_long_search_shows_its_line_and_ends_with_its_job(cluster, tmp_path):
    job = cluster.client.analyse("chess", engine=scripted(tmp_path, "hangs"), depth=9)
    eventually(lambda: job.status()["progress"]["detail"] == "depth 9, h2h4")
    job.pause()
    eventually(lambda: not is_alive(int(heard(tmp_path, "started")[0].split()[1])))
    job.resume()
    eventually(lambda: len(heard(tmp_path, "go")) == 2)
    job.cancel()
    eventually(lambda: not is_alive(int(heard(tmp_path, "started")[1].split()[1])))


def test_a_listed_bot_that_has_changed_extends_nothing(cluster, tmp_path):
    with listing(cluster, mine=scripted(tmp_path)):
        job = cluster.client.analyse("chess", engine="mine", depth=1)
        by_command = analysed(cluster, scripted(tmp_path), depth=1)
        assert job.result()["fingerprint"] == by_command["fingerprint"]
    with listing(cluster, mine=scripted(tmp_path, "claims")):
        extended = job.extend(depth=2)
        with pytest.raises(JobFailedError, match="another program or other options"):
            extended.result()
    with listing(cluster, mine=scripted(tmp_path)):
        extended.resume()
        assert extended.result()["positions"][0]["depth"] == 2


def test_a_shipped_engine_travels_with_an_extension(cluster, tmp_path):
    python, script, *arguments = scripted(tmp_path)
    (source := tmp_path / "source").mkdir()
    (source / "engine.py").write_text(open(script).read())  # noqa: PTH123, SIM115
    engine = {"source": source, "command": [python, "engine.py", *arguments], "sandbox": False}
    job = cluster.client.analyse("chess", engine=engine, depth=1)
    assert job.result()["analyst"]["name"] == "engine.py"
    (source / "engine.py").unlink()
    assert job.extend(depth=3).result()["positions"][0]["depth"] == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prove": True}, "engine and prove cannot go together"),
        ({"solve": True}, "engine and solve cannot go together"),
        ({"weights": __file__}, "engine and weights cannot go together"),
        ({"match": "standard"}, "cannot analyse a match"),
        ({"engine": "no-such-program"}, "neither a program on the PATH nor a listed bot"),
        ({"engine": " "}, "give a command"),
        ({"engine": {"command": "sh", "nodes": 5}}, "give the nodes to the job"),
        ({"engine": {"comand": "sh"}}, "did you mean 'command'"),
        ({"engine": {"random": True}}, "must be a UGI or UCI engine"),
        ({"engine": {"address": "8888"}}, "must be a UGI or UCI engine"),
        ({"engine": max}, "must be a UGI or UCI engine"),
    ],
)
def test_bad_options_are_refused(cluster, options, cause):
    with pytest.raises(InputError, match=cause):
        cluster.client.analyse("kamisado", **{"engine": "sh", **options})


@pytest.mark.extended
def test_our_engine_as_a_ugi_program_values_moves_alike(cluster):
    options = {"game": "kamisado", "depth": 2, "all_moves": True}
    [outside] = analysed(cluster, [*PLYWORKS, "engine", "kamisado"], **options)["positions"]
    [own] = cluster.client.analyse(**options).result()["positions"]
    # It writes a loss of unknown length in centipawns, which makes that the lowest estimate.
    expected = {it["move"]: max(it["score"], -LARGEST_ESTIMATE) for it in own["moves"]}
    assert {it["move"]: it["score"] for it in outside["moves"]} == expected
    assert {it["proved"] for it in own["moves"]} == {None, "loss"}
    assert {it["proved"] for it in outside["moves"]} == {None}


@pytest.mark.extended
def test_among_three_seats_a_move_is_valued_for_its_mover(cluster):
    options = {"game": "specdescent", "armies": "RN/MS/RN", "depth": 2, "all_moves": True}
    [outside] = analysed(cluster, [*PLYWORKS, "engine", "specdescent"], **options)["positions"]
    start, engine = open_game(Variant("specdescent")).start("RN/MS/RN"), Engine()
    assert {it["move"]: it["score"] for it in outside["moves"]} == {
        it: engine.analyse(start, "score", Limits(2), moves=[it], keep_tables=False).score
        for it in start.legal_moves()
    }


@pytest.mark.extended
def test_stockfish_answers_as_it_does_to_python_chess(cluster):
    fens, limit = random_fens(20), chess.engine.Limit(depth=7)
    result = analysed(cluster, STOCKFISH, positions=fens, depth=7, lines=3)
    with chess.engine.SimpleEngine.popen_uci(STOCKFISH) as engine:
        for fen, found in zip(fens, result["positions"], strict=True):
            lines = engine.analyse(chess.Board(fen), limit, multipv=3, game=fen)
            assert [(it["move"], it["mate"] or it["score"]) for it in found["lines"]] == [
                (it["pv"][0].uci(), (score := it["score"].relative).mate() or score.score())
                for it in lines
            ]


@pytest.mark.extended
@pytest.mark.parametrize("engine", [STOCKFISH, ETHEREAL])
def test_real_engines_claim_mates_and_see_repetitions(cluster, engine):
    [mate] = analysed(cluster, engine, position=MATE_IN_TWO, depth=9, task_nodes=100)["positions"]
    assert (mate["best_move"], mate["mate"], mate["proved"]) == ("a1a8", 2, None)
    [saved] = analysed(cluster, engine, depth=8, **REPEATING)["positions"]
    assert saved["best_move"] == "f6g8"
    assert abs(saved["score"]) < 10


@pytest.mark.extended
def test_stockfish_reviews_a_pgn(cluster, tmp_path):
    path = tmp_path / "game.pgn"
    path.write_text(
        '[Result "1-0"]\n\n1. e4 e5 2. Bc4 {Aims at f7} Nc6 3. Qh5 Nf6?? 4. Qxf7# 1-0\n'
    )
    options = ["--engine", STOCKFISH, "--depth", 8, "--notation", "san"]
    shown = cluster.run("analyse", "chess", "--review", "--file", path, *options).stdout
    assert "Seat 2 lost its defence against a claimed mate with move 3... Nf6" in shown
