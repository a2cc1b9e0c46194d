"""Our engine's side of UGI."""

import json
import os
import queue
import subprocess
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks_engine.api.replay import replay_moves
from plyworks_engine.games import open_game
from plyworks_engine.games.specdescent.roster import default_roster_text
from plyworks_workers.players.own_engine import Style
from plyworks_workers.players.ugi.options import Options
from plyworks_workers.players.ugi.session import Session
from tests.players.company import KAMISADO, SPECDESCENT
from tests.support.clusters import PLYWORKS


class Interface:
    def __init__(self, game=KAMISADO, armies=None):
        self.lines = queue.Queue()
        self.session = Session(Options(game, armies, Style(table_mb=4)), self.lines.put)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session.searches.stop()

    def ask(self, *lines, until):
        for line in lines:
            self.session.obey(line)
        answers = [self.lines.get(timeout=240)]
        while not answers[-1].startswith(until):
            answers.append(self.lines.get(timeout=240))
        return answers

    def query(self, question):
        return self.ask(f"query {question}", until="response")[-1].removeprefix("response ")


@pytest.fixture
def engine():
    with Interface() as interface:
        yield interface


def test_a_piped_script_gets_only_protocol_and_needs_no_cluster(tmp_path):
    script = "\ufeffugi\r\n\r\nisready\r\nposition startpos moves a1a5\r\ngo depth 4\r\n".encode()
    script += b"\xff\x00\n" + b"x" * 3_000_000 + b"\nisready"
    environment = {**os.environ, "PLYWORKS_HOME": str(tmp_path / "home")}
    done = subprocess.run(
        [*PLYWORKS, "engine", "kamisado"], input=script, capture_output=True, env=environment
    )
    words = [line.split()[0] for line in done.stdout.decode().splitlines()]
    assert set(words) == {"id", "option", "ugiok", "readyok", "info", "bestmove"}
    assert (words.count("readyok"), words.count("bestmove"), done.returncode) == (2, 1, 0)
    assert not (tmp_path / "home").exists()


def test_a_win_is_reported_as_a_mate_with_its_line(engine):
    info, best = engine.ask("position startpos moves a1a5 d8d2", "go depth 9", until="bestmove")
    position = KAMISADO.start().after("a1a5").after("d8d2")
    line = info.partition(" pv ")[2]
    *_, (_, end) = replay_moves(position, line)
    plies = len(line.split())
    mate = (plies + 1) // 2 * (1 if end.outcome.winner == position.seat else -1)
    assert f" score mate {mate} " in info
    assert best == f"bestmove {line.split()[0]}"


def test_an_endless_search_reports_each_depth_and_moves_only_at_stop(engine):
    lines = engine.ask("go infinite", until="info depth 5")
    assert [line.split()[2] for line in lines] == ["1", "2", "3", "4", "5"]
    assert not any(it.startswith("bestmove") for it in engine.ask("isready", until="readyok"))
    assert engine.ask("stop", until="bestmove")[-1].split()[1] in KAMISADO.start().legal_moves()
    assert engine.ask("stop", "go depth 6", until="bestmove")[0].startswith("info depth 6 ")


def test_the_rules_option_decides_a_deadlock_and_queries_follow(engine):
    random, position = Random(1), KAMISADO.start()
    ladder = open_game(KAMISADO.variant._replace(rules="ladder"))
    while position.outcome or not ladder.parse_position(position.text).outcome:
        moves = position.legal_moves()
        position = position.after(random.choice(moves)) if moves else KAMISADO.start()
    engine.session.obey(f"position fen {position.text}")
    assert [engine.query(it) for it in ("gameover", "result", "moves")] == ["false", "none", "pass"]
    assert engine.query("p1turn") == str(position.seat == 1).lower()

    engine.session.obey("setoption name rules value Ladder")
    engine.session.obey(f"position fen {position.text}")
    assert [engine.query(it) for it in ("gameover", "result")] == [
        "true",
        f"p{3 - position.seat}win",
    ]
    assert engine.ask("go depth 3", until="bestmove")[-1] == "bestmove none"


def test_the_third_seat_reads_its_own_clock_and_its_roster():
    roster = default_roster_text().replace('"FfW"', '"W"')
    assert roster != default_roster_text()
    with Interface(SPECDESCENT, "RN/MS/QS") as engine:
        engine.session.obey(f"setoption name Roster value {json.dumps(roster)}")
        engine.session.obey("position startpos moves R@a1 M@h8 S@d4 N@a2 S@h7")
        assert engine.query("p3turn") == "true"
        steps = {move for move in engine.query("moves").split() if "@" not in move}
        assert steps == {"d4d3", "d4d5", "d4c4", "d4e4"}
        hours = "p1time 36000000 p2time 36000000"
        best = engine.ask(f"go {hours} p3time 200 p3inc 0", until="bestmove")[-1]
        assert best.split()[1] in engine.query("moves").split()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("position startpos moves a1a5 a8a1", "move 2: illegal move 'a8a1'"),
        ("position fen nonsense", "nonsense"),
        ("position", "write position startpos"),
        ("go depth deep", "go depth needs a number"),
        ("go on", "go needs"),
        ("setoption name Hash value -1", "Hash must be from 1"),
        ("setoption name Book value /no/such/book", "cannot read /no/such/book"),
        ("setoption name Colour value red", "no option 'Colour'"),
        ("query weather", "no query 'weather'"),
        ("uci", "unknown command 'uci'"),
    ],
)
def test_a_bad_line_is_named_and_changes_nothing(engine, line, cause):
    (answer,) = engine.ask("position startpos moves d1d3", line, until="info string error")
    assert cause in answer
    assert engine.query("fen") == KAMISADO.start().after("d1d3").text


_WORDS = st.sampled_from(
    [
        "name",
        "value",
        "Rules",
        "Match",
        "Variety",
        "Seed",
        "Book",
        "ladder",
        "startpos",
        "fen",
        "moves",
        "a1a5",
        "pass",
        "depth",
        "infinite",
        "movetime",
        "p1time",
        "result",
        "1",
        "-1",
        "standard",
        "0-0",
        "obpkyrgn/8/8/8/8/8/8/NGRYKPBO",
        "-",
    ]
)
_LINES = st.builds(
    lambda command, words: " ".join([command, *words]),
    st.sampled_from(["position", "position fen", "go", "setoption name", "query", "stop", ""]),
    st.lists(_WORDS | st.text(max_size=5), max_size=5),
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(_LINES, max_size=6))
def test_no_lines_keep_it_from_playing(lines):
    with Interface() as engine:
        engine.ask(*lines, "stop", "isready", until="readyok")
        engine.session.searches.finish_within(None)
        engine.query("fen")
        again = ("setoption name Match value nonsense", "position startpos", "go depth 1")
        move = engine.ask(*again, until="bestmove")[-1].split()[1]
    assert move in KAMISADO.start().legal_moves()


def last_lines(answers, count):
    """The rank, the score and the first move of the last so many `info` lines."""
    rows = [line.split() for line in answers[-count - 1 : -1]]
    return [
        [row[row.index(it) + 1 + (it == "score")] for it in ("multipv", "score", "pv")]
        for row in rows
    ]


@pytest.mark.parametrize("threads", [1, 3])
def test_multipv_gives_the_best_moves_in_order(threads):
    options = [f"setoption name Threads value {threads}", "setoption name MultiPV value 3"]
    with Interface(SPECDESCENT, "RRN/MNS") as engine:
        answers = engine.ask(*options, "go depth 5", until="bestmove")
    ranks, scores, moves = zip(*last_lines(answers, 3), strict=True)
    assert ranks == ("1", "2", "3")
    assert list(scores) == sorted(scores, key=int, reverse=True)
    assert len(set(moves)) == 3
    assert answers[-1] == f"bestmove {moves[0]}"


def test_searchmoves_limits_the_choice_and_names_a_move_that_is_illegal(engine):
    answers = engine.ask("go searchmoves a1a2 H1H2 a1a8 depth 4", until="bestmove")
    assert "ignored in searchmoves" in answers[0] and "a1a8" in answers[0]
    assert answers[-1] in ("bestmove a1a2", "bestmove h1h2")


def test_threads_find_the_same_mate_and_stop_when_told(engine):
    where, go = "position startpos moves a1a5 d8d2", "go depth 9"
    mate = engine.ask(where, go, until="bestmove")[-2].partition(" nodes ")[0].partition("score")[2]
    assert mate in engine.ask("setoption name Threads value 2", go, until="bestmove")[-2]
    engine.ask("position startpos", "go infinite", until="info depth 6")
    assert engine.ask("stop", until="bestmove")[-1].split()[1] in KAMISADO.start().legal_moves()
