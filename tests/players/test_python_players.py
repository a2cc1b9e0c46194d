"""Functions and classes as players: named in a file, shipped, listed, or passed from a notebook."""

import re
import sys
import threading
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

import plyworks
from plyworks import InputError, JobFailedError, kinds
from plyworks.api.errors import Refusal
from plyworks.players.conformance import can_play
from plyworks.players.local_paths import resolve_player_paths
from plyworks.players.specification import PlayerSpecification
from plyworks.submitting.bot_checks import check_tournament_bots
from plyworks.web.local_keys import refuse_local_keys
from plyworks_workers.players.outside.permission import read_bots
from plyworks_workers.players.outside.python_command import python_target

ROOT = Path(__file__).parents[2]
RANDOM = {"name": "random", "random": True}
BOTS = """
import os
import random
import time


def nth(position, place=0):
    print("thinking")
    return position.legal_moves[place]


def any_move(position):
    return random.choice(position.legal_moves)


def in_a_match(position):
    assert position.match["target"] == 3
    return position.legal_moves[-1]


class Counted:
    def __init__(self):
        with open("loads", "a") as file:
            print(os.getppid(), file=file)

    def __call__(self, position):
        return position.legal_moves[0]


def raising(position):
    return position.after("z9z9")


def silent(position):
    pass


def slow(position):
    time.sleep(60)


class Mute:
    pass


NUMBER = 3
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text(BOTS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def against_random(cluster, player, **keys):
    players = [{"name": "mine", "time": 60} | player, RANDOM]
    return cluster.client.tournament({"game": "kamisado", "pairs": 1, "players": players} | keys)


def own_choices(job, game_name="kamisado", **where):
    """For each of the player's moves, its place among the legal ones, counted from the end."""
    for game in job.games():
        position = plyworks.position(game_name, position=game["start"], **where)
        for ply, move in enumerate(game["moves"]):
            if game["players"][position.seat - 1] == "mine" and ply >= game["opening_plies"]:
                yield position.legal_moves.index(move) - len(position.legal_moves)
            position = position.after(move)


def test_a_function_in_a_file_plays_with_its_options_and_may_print(cluster, folder):
    file = folder / "t.toml"
    file.write_text(
        'game = "chess"\npairs = 1\ndepth = 2\nadjudication = {max_plies = 20}\n'
        '[[players]]\nname = "mine"\npython = "bots:nth"\noptions = {place = -1}\nclock = "600+1"\n'
        '[[players]]\nname = "random"\nrandom = true\n'
    )
    job = cluster.client.job(cluster.json("tournament", file, cwd="/")["id"])
    assert set(own_choices(job, "chess")) == {-1}
    described = next(it for it in job.result()["players"] if it["name"] == "mine")
    assert described == {"name": "mine", "type": "python", "clock": "600s+1s"}


def test_a_class_is_made_once_for_each_worker(cluster, folder):
    result = against_random(cluster, {"python": "bots:Counted"}, pairs=20).result()
    assert result["games"] == 40 and "crash" not in result["reasons"]
    assert 1 <= len((folder / "loads").read_text().split()) <= 2


def test_a_shipped_player_repeats_by_the_seed_with_three_seats_and_a_roster(cluster, folder):
    players = [{"name": "mine", "python": "bots:any_move", "source": ".", "time": 60}]
    players += [RANDOM, RANDOM | {"name": "other"}]
    fields = {"game": "specdescent", "seats": 3, "pairs": 1, "players": players}
    fields |= {"roster": ROOT / "examples" / "rosters" / "unusual.toml"}
    first, second = (cluster.client.tournament(fields) for _ in range(2))
    assert not [it for it in first.result()["warnings"] if "forfeited" in it or "roster" in it]
    second.wait()
    assert [it["moves"] for it in first.games()] == [it["moves"] for it in second.games()]


def test_in_a_match_the_position_has_the_points_and_the_player_chooses_the_refill(cluster, folder):
    job = against_random(cluster, {"python": "bots:in_a_match"}, match="standard", pairs=4)
    assert job.result()["reasons"] == {"match": 8}


def test_a_callable_takes_its_own_modules_along(any_cluster, folder, monkeypatch):
    (folder / "own_helper.py").write_text("def last(moves):\n    return moves[-1]\n")
    monkeypatch.syspath_prepend(folder)
    import own_helper

    job = against_random(any_cluster, {"python": lambda it: own_helper.last(it.legal_moves)})
    del sys.modules["own_helper"]
    job.wait()
    assert set(own_choices(job)) == {-1}


@pytest.mark.parametrize(
    ("name", "more", "warning"),
    [
        ("raising", {}, r"crash 2.*game 0 .*MoveError in raising \(bots.py, line 31\).*z9z9"),
        ("silent", {}, "crash 2.*it returned None"),
        ("slow", {"time": 0.01}, r"\(time 2\)"),
    ],
)
def test_a_faulty_function_loses_and_the_result_says_why(cluster, folder, name, more, warning):
    result = against_random(cluster, {"python": f"bots:{name}"} | more, openings="start").result()
    assert re.search(warning, " ".join(result["warnings"]))


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("absent:choose", "ModuleNotFoundError, loading absent:choose from .*: No module named"),
        ("bots:absent", "has no attribute 'absent'"),
        ("bots:NUMBER", "bots:NUMBER must be a function or a class, not 3"),
        ("bots:Mute", r"the class Mute needs a method __call__"),
        ("broken:choose", r"SyntaxError.*broken.py, line 2"),
    ],
)
def test_a_player_that_cannot_be_loaded_fails_the_job_with_the_cause(
    cluster, folder, target, cause
):
    (folder / "broken.py").write_text("import os\ndef choose(:\n")
    with pytest.raises(JobFailedError, match=cause):
        against_random(cluster, {"python": target}).result()


@pytest.mark.parametrize(
    ("target", "file"),
    [("bots:nth", "bots.py"), ("bots:engine", "bots.py"), ("agents.js:nth", "agents/js.py")],
)
def test_an_edit_makes_another_version(folder, target, file):
    """Neither a program with the function's name nor a name like a script's is taken for it."""
    (folder / "engine").touch(mode=0o755)
    (folder / "agents").mkdir()
    (folder / file).write_text(BOTS)

    def fingerprint():
        player = resolve_player_paths({"name": "mine", "python": target}, folder)
        fields = {"game": "kamisado", "players": [player, RANDOM]}
        return kinds.prepare("tournament", fields).settings["fingerprint"]

    before = fingerprint()
    assert fingerprint() == before
    (folder / file).write_text(BOTS + "\nMORE = 1")
    assert fingerprint() != before


@pytest.mark.parametrize("typed", ["a.b:c", " a.b : c ", "a/b.py:c", ".\\a\\b.py:c"])
def test_a_target_reads_as_people_write_it(typed):
    assert python_target(typed) == "a.b:c"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"python": "bots"}, "write module:name"),
        ({"python": "../bots.py:nth"}, "give cwd"),
        ({"python": "bots:nth", "depth": 3}, "a Python player, which takes no 'depth'"),
        ({"python": "bots:nth", "command": "x"}, "takes no 'command'"),
        ({"python": "bots:nth", "protocol": "uci"}, "leave out its protocol"),
        ({"python": len, "source": "."}, "leave out source"),
        ({"python": threading.Lock().acquire}, "cannot be sent to the workers.*lock"),
    ],
)
def test_a_bad_entry_is_refused(entry, cause):
    with pytest.raises(InputError, match=cause):
        PlayerSpecification.check(resolve_player_paths({"name": "mine"} | entry, "."))


def test_check_bot_asks_a_python_player_no_queries(folder):
    (folder / "t.toml").write_text(
        'game = "kamisado"\n'
        'players = [{name = "mine", python = "bots:nth", time = 60}, {name = "r", random = true}]'
    )
    verdicts = check_tournament_bots(folder / "t.toml", {}, print)["mine"]
    assert can_play(verdicts) and "answers queries" not in [it.check for it in verdicts]


def test_http_takes_no_function_of_the_servers():
    for may_ship_code in (False, True):
        with pytest.raises((Refusal, InputError), match="python"):
            refuse_local_keys({"players": [{"name": "x", "python": "os:abort"}]}, may_ship_code)


def test_a_worker_may_list_a_python_player(folder):
    (folder / "list.toml").write_text('[bots.mine]\npython = "bots.py:nth"')
    entry = read_bots(folder / "list.toml")["mine"]
    assert (entry["protocol"], entry["command"][-2:]) == ("ugi", ["bots", "nth"])


@pytest.mark.extended
def test_the_notebook_from_a_function_to_its_rating(any_cluster, tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "notebook" / "rating.ipynb", as_version=4)
    kernel = AsyncKernelManager(transport="ipc", ip=str(tmp_path / "kernel"))
    client = NotebookClient(notebook, km=kernel, resources={"metadata": {"path": tmp_path}})
    client.execute(env=any_cluster.environment, cleanup_kc=True)
    printed = "".join(it["text"] for it in notebook.cells[-1]["outputs"]).splitlines()
    assert [it.partition(":")[0] for it in printed] == ["depth 4", "careful", "greedy", "random"]
    assert "forfeited" not in str(notebook.cells[-2]["outputs"])
