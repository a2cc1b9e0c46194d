"""`plyworks play`, through pipes and on a terminal."""

import json
import os
import pty
import shlex
import signal
import subprocess
import time
from io import StringIO
from random import Random

import pytest

from plyworks.inputs.where import Where
from plyworks.play.terminal.keyboard import Keyboard
from plyworks.records.reading import read_records, recorded_lines
from tests.play.helpers import winning_move
from tests.support.clusters import Cluster


@pytest.fixture
def home(tmp_path):
    yield (home := Cluster(tmp_path / "home"))
    assert not home.home.redis_data.exists()  # Playing starts no cluster.


def converse(process, answer):
    """Answers each prompt for a move from the last position shown, until `answer` gives None."""
    transcript = ""
    while piece := os.read(process.stdout.fileno(), 65536).decode():
        transcript += piece
        if transcript.endswith("Your move: "):
            position = transcript.rsplit("Position: ", 1)[1].splitlines()[0]
            if (line := answer(position, transcript)) is None:
                process.stdin.close()
            else:
                print(line, file=process.stdin, flush=True)
    assert process.wait() == 0
    return transcript


def test_a_beaten_rival_counts_and_best_is_there_next_time(home, engine):
    winning_move(engine, Where("kamisado").reached().text)

    def answer(position, transcript):
        return None if "Rival 2" in transcript else winning_move(engine, position)

    with home.start("play", stdin=subprocess.PIPE) as process:
        assert converse(process, answer).endswith("Score: 1  Best: 1\n")
    typed = "help\r\nnonsense\r\n\r\n# a remark\r\nYellow Forward 3\r\nresign\r\ny\r\n"
    done = home.run("play", "--json", input="\ufeff" + typed)
    assert json.loads(done.stdout) == {"game": "kamisado", "score": 0, "best": 1}
    for said in ("Legal moves: a1a2", "cannot read move 'nonsense'", "d1d4, threw the win away"):
        assert said in done.stderr


def test_specdescent_is_played_to_its_end(home):
    random = Random(1)

    def answer(position, transcript):
        return random.choice(Where("specdescent", position=position).reached().legal_moves())

    command = ("play", "specdescent", "--army", "S1SS", "--level", 2, "--seed", 1)
    with home.start(*command, stdin=subprocess.PIPE) as process:
        transcript = converse(process, answer)
    assert "lost the last piece" in transcript and transcript.endswith("You have lost.\n")


def test_an_army_and_its_supers_are_asked_for_until_they_are_right(home):
    typed = "QQ\nrn\nR9N\nR2N1\nresign\n"
    done = home.run("play", "specdescent", "--players", 3, "--level", 1, "--json", input=typed)
    game = json.loads(done.stdout)
    assert "costs 18" in done.stderr and "no Super of level 9" in done.stderr
    assert game["armies"].split("/")[game["seat"] - 1] == "R2N1"
    assert (game["exits"][0]["seat"], game["exits"][0]["reason"]) == (game["seat"], "resignation")


def test_a_match_has_hints_and_undo_and_leaves_a_record(home, tmp_path):
    start = "standard 1-2 4 8/2K5/4rgn+1/3yP+3/4O2o+/kGN1BRbY/4p3/8 1 n"
    typed = "undo\nhint\nc3c4\nundo\nBrown Forward 3\nb3b8\nc3c4\nleft\nresign\nn\n"
    record = tmp_path / "game.pgn"
    done = home.run("play", "--position", start, "--out", record, "--json", input=typed)
    game = json.loads(done.stdout)
    assert game["moves"][:5] == ["c3c6", "h4h3", "e6f5", "b3b8", "left"]
    assert (game["match"]["points"], game["resigned"]) == ([2, 2], True)
    for said in ("no move of yours", "Hint: c3", "Took back c3c4", "a push", "left or right"):
        assert said in done.stderr
    [(_, line)] = recorded_lines(Where("kamisado", "official").open_game(), record.read_text())
    assert (line.positions[0].text, line.moves) == (start, game["moves"])


@pytest.mark.parametrize("options", [(), ("--untimed",)], ids=["ladder", "free"])
def test_a_record_says_that_its_player_resigned(home, tmp_path, options):
    record = tmp_path / "game.pgn"
    home.run("play", *options, "--out", record, input="a1a2\nresign\nn\n")
    [forfeit] = next(read_records(record.read_text())).about.forfeits
    assert (forfeit["ply"], forfeit["seat"], forfeit["reason"]) == (2, 1, "resignation")


def test_an_untimed_game_of_three_ends_with_the_command_that_reviews_it(home):
    options = ("--players", 3, "--army", "R2N", "--seat", 2, "--level", 1, "--seed", 1)
    done = home.run("play", "specdescent", *options, "--json", input="N@a1\nundo\nR2@h8\n")
    game = json.loads(done.stdout)
    assert len(game["moves"]) == 4 and game["moves"][1] == "R2@h8"
    command = shlex.split(done.stderr.split("Every move: ")[1].splitlines()[0])
    assert command[3:] == [
        "--review",
        "--position",
        game["start"],
        "--moves",
        " ".join(game["moves"]),
    ]


def test_ctrl_c_on_a_terminal_leaves_cleanly(home):
    ours, theirs = pty.openpty()
    with home.start("play", stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        screen = b""
        while b"Your move:" not in screen:
            screen += os.read(ours, 65536)
        process.send_signal(signal.SIGINT)
        while b"Score: 0" not in screen:
            screen += os.read(ours, 65536)
    os.close(ours)
    assert process.returncode == 130 and b"Traceback" not in screen


def test_half_a_line_does_not_hold_the_clock_up(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as typing:
        monkeypatch.setattr("sys.stdin", stdin)
        keyboard = Keyboard(StringIO())
        typing.write("d1d4\r\na1".encode("utf-16"))
        assert keyboard.ask("Move:", time.monotonic() + 60) == "d1d4"
        assert keyboard.ask("Move:", time.monotonic() + 0.05) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shogi"], "unknown game"),
        (["--army", "RRN"], "are for `plyworks play specdescent`"),
        (["--match", "long", "--rules", "ladder"], "ladder rules have no matches"),
        (["specdescent", "--match", "long"], "has no matches"),
        (["--seat", 3], "no seat 3"),
        (["specdescent", "--clock", "9:0"], "one of 2:0 2:1"),
        (["specdescent", "--army", "QQQ"], "costs 27"),
    ],
)
def test_bad_options_are_refused_before_play(home, arguments, cause):
    assert cause in home.run("play", *arguments, status=2, input="").stderr
