"""Nothing that a bot starts outlives its game, and what befalls a worker is no bot's loss."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from plyworks.players.local_paths import resolve_player_paths
from plyworks.players.specification import PlayerSpecification
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.outside.process import ReaperLost
from plyworks_workers.protocol.context import LocalContext, Stopped
from tests.players.company import KAMISADO, RANDOM, logged, running, ugi_bot
from tests.support.clusters import eventually, is_alive

START = KAMISADO.start()
WORKER = """
import json, sys
from plyworks_engine.games.kamisado.game import Kamisado
from plyworks_workers.protocol.context import LocalContext
from plyworks_workers.players.game_runner import GameRunner
with GameRunner(LocalContext()) as game_runner:
    print(game_runner.play(Kamisado.open("official").start(), json.loads(sys.argv[1]), 1).reason)
"""


def worker(player):
    command = [sys.executable, "-c", WORKER, json.dumps([player, RANDOM])]
    return running(command, stdout=subprocess.PIPE, text=True, start_new_session=True)


def family(log):
    eventually(lambda: logged(log, "hanging"))
    pids = [int(pid) for pid in logged(log, "pid")]
    assert len(pids) == 3 and all(map(is_alive, pids))
    return pids


def play_in(context, player):
    with GameRunner(context) as game_runner:
        return game_runner.play(START, [player, RANDOM], 1)


def test_a_stop_ends_the_bot_and_its_children_and_gives_no_result(log):
    context = LocalContext()
    with ThreadPoolExecutor(1) as thread:
        game = thread.submit(play_in, context, ugi_bot("family", 1, log, time=600))
        pids = family(log)
        context.stop()
        with pytest.raises(Stopped):
            game.result(60)
    eventually(lambda: not any(map(is_alive, pids)))


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_a_killed_worker_takes_its_bot_and_the_bots_children_with_it(log, kill):
    with worker(ugi_bot("family", 1, log, time=600)) as process:
        pids = [*family(log), *(child.pid for child in psutil.Process(process.pid).children())]
        kill(process.pid, signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, pids)))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_bot_that_is_ended_along_with_its_reaper_has_not_lost(log, ending):
    with ThreadPoolExecutor(1) as thread:
        game = thread.submit(play_in, LocalContext(), ugi_bot("gated", 1, log, time=600))
        eventually(lambda: logged(log, "hanging"))
        bot = psutil.Process(int(logged(log, "pid")[0]))
        bot.parent().send_signal(ending)
        with pytest.raises(ReaperLost):
            game.result(60)
    eventually(lambda: not is_alive(bot.pid))


def test_the_time_for_which_a_worker_is_suspended_is_not_charged(log):
    allowed = 2.0
    with worker(ugi_bot("gated", 1, log, time=allowed, margin=0)) as process:
        eventually(lambda: logged(log, "hanging"))
        process.send_signal(signal.SIGSTOP)
        late = time.monotonic() + allowed
        eventually(lambda: time.monotonic() > late)
        process.send_signal(signal.SIGCONT)
        awake = time.monotonic() + 0.1
        eventually(lambda: time.monotonic() > awake)
        log.with_suffix(".log.open").touch()
        assert process.communicate()[0].strip() in ("goal", "deadlock")


def test_a_bot_inherits_none_of_the_clusters_secrets(game_runner, log, monkeypatch):
    for name in ("PLYWORKS_REDIS_URL", "PLYWORKS_TOKEN", "RAY_AUTH_TOKEN", "REDISCLI_AUTH"):
        monkeypatch.setenv(name, "hunter2")
    game_runner.play(START, [ugi_bot("good", 1, log, env={"BOT_THREADS": "ordinary"}), RANDOM], 1)
    (environment,) = logged(log, "environment")
    assert "ordinary" in environment and "hunter2" not in environment


@pytest.mark.parametrize("where", ["on the submitter's path", "beside the file"])
def test_a_command_means_what_it_meant_to_its_submitter(
    game_runner, log, tmp_path, monkeypatch, where
):
    folder, tools = tmp_path / "my évent", tmp_path / "tools"
    folder.mkdir()
    tools.mkdir()
    ((folder if where == "beside the file" else tools) / "snake").symlink_to(sys.executable)
    arguments = ugi_bot("good", 1, log)["command"][1:]
    with monkeypatch.context() as submitter:
        submitter.chdir(tmp_path)
        submitter.setenv("PATH", "tools")
        submitter.setenv("CLOUD_SECRET", "hunter2")
        entry = resolve_player_paths(
            {"name": "mine", "command": ["snake", *arguments]}, folder.name
        )
    assert "hunter2" not in str(entry)
    player, _ = PlayerSpecification.check(entry | {"time": 60}).to_player(KAMISADO)
    assert not game_runner.play(START, [player, RANDOM], 1).forfeits
    assert logged(log, "environment")[0].endswith(f" in {folder}")
