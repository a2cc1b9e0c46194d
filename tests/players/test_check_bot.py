"""`plyworks check-bot`, as a bot's author runs it."""

import json

import pytest

from tests.players.company import EXAMPLES, PYTHON, pi2c_command, ugi_bot
from tests.support.clusters import PLYWORKS

AMPLE = ["--time", 30, "--start-timeout", 120]


@pytest.fixture
def check(own_cluster):
    def run(*arguments, status=0):
        done = own_cluster.run("check-bot", "--json", *arguments, status=status, cwd=EXAMPLES)
        report = json.loads(done.stdout)
        assert report["ok"] == (status == 0)
        return {it["check"]: it for it in report["checks"] if it["status"] != "passed"}

    return run


def test_the_pi2c_example_passes_every_check(check):
    command = ["python", "pi2c_bot.py", "{port}", "{runner_port}"]
    assert check("kamisado", *AMPLE, "--protocol", "pi2c", "--strict", "--", *command) == {}


@pytest.mark.extended
@pytest.mark.parametrize("game", ["kamisado", "specdescent"])
def test_the_ugi_example_lacks_only_queries(check, game):
    found = check(game, *AMPLE, "--", *PYTHON, "ugi_bot.py")
    assert {name: it["status"] for name, it in found.items()} == {"answers queries": "warning"}


@pytest.mark.extended
@pytest.mark.parametrize("where", [["kamisado"], ["specdescent", "--armies", "RN/MS/QS"]])
def test_our_engine_passes_every_check(check, where):
    assert (
        check(*where, "--strict", "--start-timeout", 240, "--", *PLYWORKS, "engine", where[0]) == {}
    )


@pytest.mark.extended
def test_a_fault_later_in_a_game_fails_a_ugi_bot(check):
    found = check("kamisado", *AMPLE, "--", *ugi_bot("illegal", 5)["command"], status=1)
    failed = [it for it in found.values() if it["status"] == "failed"]
    assert failed[0]["check"] == "plays a game from seat 1"
    assert "illegal move 'a1a8'" in failed[0]["detail"] and "last words" in failed[0]["stderr"]


def test_a_pi2c_bot_fails_on_a_move_that_a_game_would_forgive(check, log):
    command = pi2c_command("unreadable", 1, log)
    found = check("kamisado", *AMPLE, "--protocol", "pi2c", "--", *command, status=1)
    assert "[[row, column], [row, column]]" in found["makes the first move in time"]["detail"]


def test_a_bot_that_fails_a_check_and_makes_legal_moves_counts_as_able_to_play(
    own_cluster, tmp_path
):
    bots = {"sound": ("plain",), "slips": ("illegal", 3), "never moves": ("illegal", 1)}
    commands = {name: ugi_bot(*it)["command"] for name, it in bots.items()}
    commands["absent"] = [*PYTHON, "-c", "pass"]
    players = "".join(
        f'[[players]]\nname = "{name}"\ncommand = {json.dumps(it)}\n'
        for name, it in commands.items()
    )
    (tmp_path / "t.toml").write_text(f'game = "kamisado"\n{players}')
    printed = own_cluster.run("check-bot", tmp_path / "t.toml", status=1).stdout
    assert "2 of 4 bots can play in the tournament. Of those, 1 did not pass" in printed
