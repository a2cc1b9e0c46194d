"""What plays cleanly under the real PI2C runner plays cleanly under ours."""

import json
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.players.pi2c import networks, wire
from plyworks_workers.players.port_clashes import require_no_clash
from plyworks_workers.players.settings import Address
from plyworks_workers.protocol.context import LocalContext
from tests.players.company import (
    EXAMPLES,
    KAMISADO,
    PYTHON,
    RANDOM,
    bot,
    free_port,
    moves_logged,
    needs_namespaces,
    student,
)
from tests.support.clusters import PLYWORKS

START = KAMISADO.start()
MARKS = ("{port}", "{runner_port}")


def is_clean(record):
    return not record.faults and not record.forfeits


def moves_of(record, seat):
    position, made = START, []
    for move in record.moves:
        if position.seat == seat:
            made.append(KAMISADO.pi2c().write_move(position, move))
        position = position.after(move)
    return made


@needs_namespaces
def test_two_bots_with_one_port_and_one_name_each_play_their_own_moves(tmp_path):
    logs = [tmp_path / "first", tmp_path / "second"]
    players = [bot(student("plain", "Team", it), "pi2c", name=it.name) for it in logs]
    before = set(psutil.Process().children())
    with GameRunner(LocalContext()) as game_runner:
        record = game_runner.play(START, players, 1)
    assert is_clean(record)
    for seat, log in enumerate(logs, start=1):
        assert [it["move"] for it in moves_logged(log)] == moves_of(record, seat)
    assert set(psutil.Process().children()) <= before


@needs_namespaces
@pytest.mark.extended
def test_bots_in_sandboxes_find_localhost(game_runner):
    if sandbox_obstacle():
        pytest.skip(sandbox_obstacle())
    boxed = {"sandbox": True, "cwd": str(EXAMPLES.parent / "class" / "bots")}
    files = ("team_careful.py", "team_sprinter.py")
    players = [bot([*PYTHON, it], "pi2c", name=it, **boxed) for it in files]
    assert is_clean(game_runner.play(START, players, 1))


@needs_namespaces
def test_every_address_is_local_in_a_bots_network():
    network = networks.OwnNetwork()
    try:
        with wire.listen(Address("192.0.2.7", 3000), network.new_socket) as listener:
            assert listener.getsockname() == ("192.0.2.7", 3000)
    finally:
        network.close()


@needs_namespaces
@pytest.mark.extended
def test_a_network_needs_no_privilege(log):
    if not shutil.which("unshare"):
        pytest.skip("needs unshare")
    as_a_user = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
    command = ["check-bot", "kamisado", "--protocol", "pi2c", "--strict", "--"]
    done = subprocess.run([*as_a_user, *PLYWORKS, *command, *student("plain", "Team", log)])
    assert done.returncode == 0 and moves_logged(log)


@needs_namespaces
@pytest.mark.extended
def test_check_bot_warns_where_the_kernel_gives_no_namespace(tmp_path, log):
    forbidding = 'echo 0 > /proc/sys/user/max_net_namespaces && exec "$@"'
    ports = free_port(), free_port()
    entry = f"protocol = 'pi2c', runner_port = {ports[1]}"
    entry += f", command = {student('plain', 'Team', log, *ports)!r}"
    (tmp_path / "t.toml").write_text(
        f"game = 'kamisado'\nrules = 'official'\n"
        f"players = [{{name = 'a', {entry}}}, {{name = 'b', {entry}}}]"
    )
    command = ["unshare", "-Ur", "sh", "-c", forbidding, "-", *PLYWORKS, "check-bot", "--json"]
    done = subprocess.run([*command, tmp_path / "t.toml"], capture_output=True, text=True)
    for checked in json.loads(done.stdout)["bots"]:
        warning, failure = (it for it in checked["checks"] if it["status"] != "passed")
        assert "the kernel refuses a network namespace" in warning["detail"]
        assert f"'a' and 'b' both listen on port {ports[0]}" in failure["detail"]
    assert done.returncode == 1


def test_bots_that_must_share_a_port_are_refused_only_if_they_meet(log):
    shared, runner = free_port(), free_port()
    players = [
        bot(student("plain", name, log, port, runner), "pi2c", name=name)
        | {"runner_port": runner, "isolated": False}
        for name, port in {"a": free_port(), "b": shared, "c": shared}.items()
    ]
    manager = BotManager(LocalContext(), "")
    require_no_clash(manager, players, [[0, 1], [0, 2]])
    with pytest.raises(PlayerError, match=f"'b' and 'c' both listen on port {shared}"):
        require_no_clash(manager, players, [[0, 1, 2]])


def test_a_state_has_the_names_that_the_bots_subscribed_with(game_runner, log):
    names = ["  Les  deux\tZoé ", "x" * 200]
    players = [bot(student("plain", it, log, *MARKS), "pi2c", name=it[:9]) for it in names]
    assert is_clean(game_runner.play(START, players, 1))
    assert {tuple(it["state"]["players"]) for it in moves_logged(log)} == {tuple(names)}


@pytest.mark.parametrize("habit", ["reopens", "reopens late"])
def test_a_bot_may_listen_anew_for_each_request(game_runner, log, habit):
    player = bot(student(habit, "Team", log, *MARKS), "pi2c")
    record = game_runner.play(START, [player, player], 1)
    assert is_clean(record) and len(moves_logged(log)) == len(record.moves)


@pytest.mark.extended
@pytest.mark.parametrize(("habit", "faults"), [("slow", []), ("late", ["time"])])
def test_a_slow_move_costs_what_it_does_under_the_real_runner(game_runner, log, habit, faults):
    player = bot(student(habit, "Team", log, *MARKS), "pi2c", time=3)
    record = game_runner.play(START, [player, RANDOM], 1)
    assert ([it.reason for it in record.faults], record.forfeits) == (faults, [])


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux")
def test_a_bot_that_dies_in_a_check_leaves_its_port_free(own_cluster, tmp_path, log):
    ports = free_port(), free_port()
    entries = [
        f"{{name = '{habit}', protocol = 'pi2c', isolated = false, runner_port = {ports[1]}, "
        f"command = {student(habit, 'Team', log, *ports)!r}}}"
        for habit in ("reads once", "plain")
    ]
    for entry, faults in zip(entries, (2, 1), strict=True):
        players = f"players = [{entry}, {{name = 'other', depth = 1}}]"
        (tmp_path / "t.toml").write_text(f"game = 'kamisado'\nrules = 'official'\n{players}")
        (checked,) = own_cluster.json("check-bot", tmp_path / "t.toml")["bots"]
        assert sum(it["status"] != "passed" for it in checked["checks"]) == faults


def test_a_bot_that_cannot_start_forfeits_if_the_tournament_says_so(game_runner):
    broken = bot([*PYTHON, "-c", "def main(:", "{port}"], "pi2c")
    with pytest.raises(PlayerError, match="SyntaxError"):
        game_runner.play(START, [RANDOM, broken], 1)
    record = game_runner.play(START, [RANDOM, broken | {"forfeits_if_absent": True}], 1)
    assert (record.winner, record.reason) == (1, "crash")
    assert "SyntaxError" in record.forfeits[0].stderr
