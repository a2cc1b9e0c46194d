"""Finding games, naming the broken ones, and `check-game`."""

import os
import re
import subprocess
import sys
from importlib.metadata import entry_points

import pytest

from plyworks.inputs.lists import ListReader
from plyworks_engine.api.game import Variant
from plyworks_engine.conformance import check_game
from plyworks_engine.errors import InputError
from plyworks_engine.games import GROUP, BrokenGameError, game_class, open_game, working_games
from tests.support.plugins import ROOT, install

BUILT_IN = ("kamisado", "specdescent")
# The ladder and the lobby are each made for one game.
LADDER_AND_LOBBY = re.compile(
    r"orchestrator/plyworks/(web/static/)?play/"
    r"(terminal/.*|routes/(__init__|duels|lobby|table_reviews)|commands|pages|rivals|duel.*|kamisado"
    r"|armies|lobby(/.*)?|seating|table.*|kept-duels|piece-guide|refills|rules)\.(py|js)"
)


def failures(name, rules=None):
    verdicts = check_game([open_game(Variant(name, rules)).start()], plies=400)
    return {it.check: it.detail for it in verdicts if it.status == "failed"}


def test_the_built_in_games_are_entry_points_too():
    assert {it.name: it.load() for it in entry_points(group=GROUP) if it.name in BUILT_IN} == {
        name: game_class(name) for name in BUILT_IN
    }


def test_games_import_only_the_public_api():
    games = ROOT / "engine" / "plyworks_engine" / "games"
    for folder in [
        *(games / it for it in BUILT_IN),
        ROOT / "examples" / "four-in-a-row" / "four_in_a_row",
    ]:
        text = "".join(it.read_text() for it in folder.rglob("*.py"))
        modules = re.findall(r"^\s*(?:from|import) (plyworks[\w.]*)", text, re.MULTILINE)
        foreign = {
            it for it in modules if not it.startswith(f"plyworks_engine.games.{folder.name}")
        }
        assert foreign == {"plyworks_engine.referee", "plyworks_engine.kernel"}


def test_nothing_else_names_a_game():
    files = (it for top in ("engine", "workers", "orchestrator") for it in (ROOT / top).rglob("*"))
    naming = [
        name
        for file in files
        if file.suffix in (".py", ".js", ".css", ".html", ".lua")
        and not re.search(r"/games/\w+/", name := str(file.relative_to(ROOT)))
        and not LADDER_AND_LOBBY.fullmatch(name)
        and re.search("kamisado|specdescent|four.?in.?a.?row", file.read_text(), re.IGNORECASE)
    ]
    assert naming == []


def test_a_command_for_one_game_loads_no_other_game():
    code = """
import sys, plyworks.cli.main as cli
cli.app(["position", "kamisado", "--json"], standalone_mode=False)
unwanted = ("numba", "plyworks_engine.games.specdescent")
sys.exit(" ".join(it for it in unwanted if it in sys.modules) or None)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "No module named 'no_such_module'"),
        ("exiting", "it needs a licence"),
        ("stranger", "must name a subclass of Game"),
        ("misnamed", "`name` must be its entry point's"),
        ("unfinished", "abstract method.*parse_position"),
    ],
)
def test_a_broken_plugin_is_named_and_the_others_work(plugins, name, cause):
    with pytest.raises(BrokenGameError, match=f"'{name}' of the package test_games 1.0 .*{cause}"):
        game_class(name)
    names = [it.name for it in working_games()]
    assert (names[:2], "maze" in names, name in names) == (list(BUILT_IN), True, False)


def test_the_commands_need_only_a_referee(plugins):
    shown = plugins.json("position", "maze", "--rules", "7")
    assert plugins.json("perft", "maze", 1, "--rules", "7")["nodes"] == len(shown["legal_moves"])
    board = plugins.run("position", "four-in-a-row", "--rules", "12x10", "--moves", "12").stdout
    assert re.search(r"^10 .*^ 1 .*\[x\]", board, re.MULTILINE | re.DOTALL)
    answers = plugins.run("engine", "maze", input="ugi\nposition startpos\ngo depth 3\n").stdout
    assert "option name Rules type string default 1" in answers
    assert "bestmove to" in answers
    assert "no_such_module" in plugins.run("position", "absent", status=2).stderr
    assert "has no armies" in plugins.run("position", "maze", "--armies", "R/R", status=2).stderr


def test_check_game_gives_a_document_and_a_status(plugins):
    passed = plugins.json("check-game", "maze")
    assert passed["ok"]
    assert len(passed["checks"]) >= 10
    failed = plugins.json("check-game", "absent", status=1)
    assert not failed["ok"]
    assert "no_such_module" in failed["checks"][0]["detail"]
    assert "unknown game" in plugins.run("check-game", "shogi", status=2).stderr


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("circling", "`repeats` must be True"),
        ("mutable", "must make a new position"),
        ("stuck", "either legal moves or an outcome"),
        ("raising", r"ZeroDivisionError.*faulty\.py, line"),
        ("forgetful", "`parse_position` gives"),
        ("lenient", "takes the illegal move"),
        ("fragile", "nonsense.*Error"),
        ("askew", "mirror image"),
        ("colourless", "colours are #rrggbb"),
        ("kernelless", "is broken: its kernel raised.*no_such_kernel"),
    ],
)
def test_check_game_finds_a_broken_referee(plugins, name, complaint):
    assert re.search(complaint, str(failures(name)))


@pytest.mark.extended
@pytest.mark.parametrize(
    ("rules", "checks"),
    [
        ("sound", []),
        ("moves", ["the kernel has the same moves and results"]),
        ("result", ["the kernel has the same moves and results"]),
        ("key", ["only mirror images share a key"]),
        ("shortcut", ["shortcuts in the kernel change no proved value"]),
    ],
)
def test_check_game_finds_a_broken_kernel(plugins, rules, checks):
    assert list(failures("nim", rules)) == checks


def test_any_change_to_a_plugins_package_is_compiled_afresh(tmp_path):
    variables = os.environ | install(tmp_path, {"edited": "edited.rules:Edited"}, package="edited")
    (package := tmp_path / "edited").mkdir()
    (package / "__init__.py").touch()
    source = "from mazes import Maze\nclass Edited(Maze):\n name, kernel = 'edited', 'edited.fast'"
    (package / "rules.py").write_text(source)
    script = (
        "from plyworks_engine.compiler.code_cache import code_folder; print(code_folder('edited'))"
    )
    seen = set()
    for name, text in (("fast.py", "A = 1"), ("fast.py", "A = 2"), ("weights.txt", "3")):
        (package / name).write_text(text)
        seen.add(subprocess.check_output([sys.executable, "-B", "-c", script], env=variables))
    assert len(seen) == 3


def test_a_mistyped_first_line_of_numbers_is_no_title(plugins):
    game = open_game(Variant("four-in-a-row"))
    lines = ["My 3 openings", "4 4 3", "4453", "-/-/-/x/-/-/- 4", "-/-/-/x/-/-/- moves 4, 1"]
    found = [len(line.moves) for _, line in ListReader(game, []).read("\n".join(lines))]
    assert found == [3, 4, 1, 2]
    for mistyped in ("4 4 9", "9 4", "4 four"):
        with pytest.raises(InputError, match="line 1: move"):
            list(ListReader(game, []).read(mistyped))
