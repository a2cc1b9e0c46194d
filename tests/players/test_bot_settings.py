"""What a job may ask of a UGI bot: options, limits, a sandbox, restarts and clocks."""

import json
import shutil
import socket
import threading

import pytest

from plyworks.players.local_paths import resolve_player_paths
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_workers.players.clocks import Clock, TimeControl, parse_players_clock
from plyworks_workers.players.errors import PlayerError, SettingError
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.players.record import MAX_CHARACTERS, Transcript
from plyworks_workers.players.ugi.declarations import (
    folded,
    objection_to,
    read_declaration,
    untold_rules,
)
from plyworks_workers.protocol.context import LocalContext
from tests.players.company import EXAMPLES, KAMISADO, PYTHON, RANDOM, bot, logged, ugi_bot

START = KAMISADO.start()
DECLARED = {
    folded(it.name): it
    for it in map(
        read_declaration,
        [
            "name Search  Width type spin default 3 min 1 max 9",
            "name Hash type spin default 16 min 1",
            "name Ponder type check default false",
            "name Style type combo default Very calm var Very calm var Wild",
            "name Book type string default <empty>",
        ],
    )
}


@pytest.mark.parametrize(
    ("options", "objection"),
    [
        ({"search width": "9", "Ponder": "True", "Style": "very calm", "Book": "x"}, None),
        ({"Serch Width": "5"}, "it has no option 'Serch Width': did you mean 'Search Width'?"),
        ({"Z": "5"}, "it has no option 'Z': it declares Search Width, Hash, Ponder, Style, Book"),
        ({"Hash": "-16"}, "its option 'Hash' must be a whole number from 1, not '-16'"),
        ({"Hash": "1.5"}, "its option 'Hash' must be a whole number from 1, not '1.5'"),
        (
            {"Search Width": "10"},
            "its option 'Search Width' must be a whole number from 1 to 9, not '10'",
        ),
        ({"Ponder": "yes"}, "its option 'Ponder' must be true or false, not 'yes'"),
        ({"Style": "calm"}, "its option 'Style' must be one of Very calm, Wild, not 'calm'"),
    ],
)
def test_options_are_held_to_their_declarations(options, objection):
    assert objection_to(options, DECLARED) == objection


def test_a_wrong_option_plays_no_move(game_runner, log):
    with pytest.raises(SettingError, match="did you mean 'Skill Level'"):
        game_runner.play(START, [ugi_bot("good", 1, log, options={"Skil Level": "3"}), RANDOM], 1)
    assert not logged(log, "go")


def test_rules_that_a_bot_cannot_be_told_are_named(game_runner):
    roster = (EXAMPLES.parent / "designer" / "roster.toml").read_text()
    game = open_game(Variant("specdescent", None, roster))
    assert "Roster" in "".join(untold_rules(game, False, {}, DECLARED))
    assert not list(untold_rules(open_game(Variant("kamisado")), False, {}, DECLARED))
    own = {"rules": read_declaration("name Rules type combo var ladder")}
    assert "only one of ladder" in "".join(untold_rules(KAMISADO, False, {}, own))
    assert "set to 'ladder'" in "".join(untold_rules(KAMISADO, False, {"Rules": "ladder"}, own))
    game_runner.play(START, [ugi_bot("good"), RANDOM], 1, target=1)
    assert [it.split()[4] for it in game_runner.notices] == ["Match,", "Rules,"]


@pytest.mark.parametrize("text", ["engines/bot 2", "python engines/bot 2 --fast"])
def test_a_command_that_may_name_a_file_with_a_space_is_ambiguous(tmp_path, text):
    (tmp_path / "engines").mkdir()
    (tmp_path / "engines" / "bot").touch()
    assert resolve_player_paths({"command": text}, tmp_path)["command"] == text
    (tmp_path / "engines" / "bot 2").touch()
    with pytest.raises(InputError, match=r'ambiguous.*"engines/bot 2".*"engines/bot", "2"'):
        resolve_player_paths({"command": text}, tmp_path)
    assert resolve_player_paths({"command": "'engines/bot 2'"}, tmp_path)


@pytest.mark.parametrize(("settings", "saves"), [({}, 1), ({"quit_timeout": 0.05}, 0)])
def test_a_bot_has_time_to_save_after_quit(log, settings, saves):
    with GameRunner(LocalContext()) as game_runner:
        game_runner.play(START, [ugi_bot("saving", 0, log, **settings), RANDOM], 1)
    assert len(logged(log, "saved")) == saves


def test_restart_gives_each_game_its_own_process(game_runner, log):
    for seed in range(3):
        game_runner.play(START, [ugi_bot("good", 1, log, restart=True), RANDOM], seed)
    assert len(set(logged(log, "pid"))) == len(logged(log, "quit")) == 3


def test_a_bot_is_awaited_while_it_is_rebuilt_and_its_versions_differ(game_runner, tmp_path):
    file = shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "bot.py")
    players = [bot([*PYTHON, file], restart=True), RANDOM]
    before = game_runner.play(START, players, 1)
    text = file.read_text()
    file.unlink()
    threading.Timer(0.7, file.write_text, [text + "# Rebuilt."]).start()
    after = game_runner.play(START, players, 1)
    assert after.moves == before.moves
    assert None is not before.versions[0] != after.versions[0] is not None


def test_a_file_that_stays_missing_is_no_loss(game_runner, tmp_path, monkeypatch):
    monkeypatch.setattr("plyworks_workers.players.outside.bot._SECONDS_TO_START_AGAIN", 0)
    file = shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "bot.py")
    players = [bot([*PYTHON, file], restart=True), RANDOM]
    game_runner.play(START, players, 1)
    file.unlink()
    with pytest.raises(PlayerError, match="did not start"):
        game_runner.play(START, players, 1)


def test_a_running_bot_keeps_its_version(game_runner, tmp_path):
    file = shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "bot.py")
    before = game_runner.play(START, [bot([*PYTHON, file]), RANDOM], 1)
    file.write_text("broken")
    assert game_runner.play(START, [bot([*PYTHON, file]), RANDOM], 1).versions == before.versions


LIMITS = {"memory_mb": 100, "threads": 4, "processes": 2}


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.extended)])
@pytest.mark.parametrize(
    ("conduct", "detail"),
    [
        ("hungry", "MB of memory, and its limit is 100"),
        ("threads", "threads, and its limit is 4"),
        ("forks", "processes, and its limit is 2"),
        ("good", None),
    ],
)
def test_a_bot_over_its_limit_loses(game_runner, conduct, detail, sandbox):
    if sandbox and sandbox_obstacle():
        pytest.skip(sandbox_obstacle())
    limits = LIMITS if detail else LIMITS | {"threads": 1, "processes": 1}
    player = ugi_bot(conduct, sandbox=sandbox, cwd=str(EXAMPLES.parents[1]), **limits)
    record = game_runner.play(START, [player, RANDOM], 1)
    assert [(it.reason, detail in it.detail) for it in record.forfeits] == [
        ("over limit", True)
    ] * bool(detail)


_SURVEY = """
import glob, json, os, socket, sys
def can(do):
    try:
        return bool(do())
    except OSError:
        return False
seen = {
    "network": can(lambda: socket.create_connection(("127.0.0.1", int(sys.argv[1])))),
    "files": can(lambda: open(sys.argv[2]).read()),
    "data folder": can(lambda: open("home/password").read()),
    "writing": can(lambda: open("written", "w")),
    "variables": "A_SECRET" in os.environ,
    "own variables": "OWN" in os.environ,
    "processes": len(glob.glob("/proc/[0-9]*")) > 2,
}
sys.exit(json.dumps(seen))
"""


@pytest.mark.extended
@pytest.mark.parametrize("sandbox", [False, True])
def test_a_sandbox_hides_the_network_and_the_workers_files(
    game_runner, tmp_path, monkeypatch, sandbox
):
    if sandbox_obstacle():
        pytest.skip(sandbox_obstacle())
    folder = tmp_path / "bot"
    (folder / "home").mkdir(parents=True)
    for file in (folder / "home" / "password", tmp_path / "private"):
        file.write_text("secret")
    monkeypatch.setenv("PLYWORKS_OWNER_HOME", str(folder / "home"))
    monkeypatch.setenv("A_SECRET", "secret")
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(PlayerError) as caught:
        command = [*PYTHON, "-c", _SURVEY, server.getsockname()[1], tmp_path / "private"]
        player = bot(command, cwd=str(folder), env={"OWN": "1"}, sandbox=sandbox)
        game_runner.play(START, [player, RANDOM], 1)
    seen = json.loads(str(caught.value).splitlines()[-1])
    assert seen.pop("own variables") and not seen.pop("variables")
    assert seen == dict.fromkeys(seen, not sandbox)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("40/60", "40/60s"),
        (" 40 / 60 + 0.5", "40/60s+0.5s"),
        ("40/2m", "40/120s"),
        ("40/1:30", "40/90s"),
        ("10/0,5+100ms", "10/0.5s+0.1s"),
        ("3+2", "3+2"),
    ],
)
def test_a_clock_may_have_a_number_of_moves(text, written):
    assert str(parse_players_clock(text)) == written
    assert parse_players_clock(written) == parse_players_clock(text)


@pytest.mark.parametrize("text", ["0/60", "40/", "/60", "40/0", "40/60/3", "40/99999", "40/x"])
def test_a_bad_clock_of_moves_is_refused(text):
    with pytest.raises(InputError, match="cannot read the clock"):
        parse_players_clock(text)


def test_such_a_clock_is_refilled_and_the_bot_is_told_when(game_runner, log):
    clock = Clock(TimeControl(60, 0), 2)
    assert [clock.charge(10) or clock.remaining for _ in range(4)] == [50, 100, 90, 140]
    game_runner.play(START, [ugi_bot("good", 0, log, clock=[60, 0], clock_moves=2), RANDOM], 1, 7)
    assert [line.split()[9] for line in logged(log, "go")[:2]] == ["2", "1"]


def test_a_long_transcript_keeps_both_ends():
    transcript = Transcript()
    for number in range(50_000):
        for piece in ("line ", f"{number}\n"):
            transcript.add(1, "err", piece)
    texts = [line.text for line in transcript.lines()]
    assert (texts[0], texts[-1]) == ("line 0", "line 49999")
    assert f"{50_001 - len(texts):,} lines are left out" in texts
    assert sum(map(len, texts)) < MAX_CHARACTERS


def test_a_listed_bot_may_state_its_version(game_runner, tmp_path, monkeypatch):
    command = json.dumps([*PYTHON, str(EXAMPLES / "ugi_bot.py")])
    (tmp_path / "bots.toml").write_text(f"[bots.v2]\ncommand = {command}\nversion = '2.1'")
    monkeypatch.setenv("PLYWORKS_BOTS", str(tmp_path / "bots.toml"))
    assert "2.1" in game_runner.play(START, [bot(None, bot="v2"), RANDOM], 1).versions
