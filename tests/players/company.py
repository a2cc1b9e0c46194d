"""The games and the bots that these tests share."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from plyworks.inputs.where import Line
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.players.pi2c.networks import why_no_own_network
from plyworks_workers.players.settings import random_player

KAMISADO = open_game(Variant("kamisado", "official"))
SPECDESCENT = open_game(Variant("specdescent"))
RANDOM = random_player("random")
EXAMPLES = Path(__file__).parents[2] / "examples" / "bots"
PYTHON = [sys.executable, "-S"]  # It starts sooner so.

_BOTS = Path(__file__).parent / "bots"


def bot(command, protocol="ugi", **settings):
    """It has ample time, unless the test is about time."""
    limit = {} if settings.keys() & {"clock", "depth"} else {"time": 60}
    about = {"name": "mine", "kind": "bot", "protocol": protocol, "start_timeout": 120}
    started = {"command": [str(word) for word in command]} if command else {}
    return about | started | limit | settings


def ugi_bot(conduct, *arguments, **settings):
    return bot([*PYTHON, _BOTS / "ugi.py", conduct, *arguments], **settings)


def pi2c_command(conduct, count, log, port="{port}", runner_port=0):
    return [*PYTHON, *map(str, (_BOTS / "pi2c.py", conduct, count, port, runner_port, log))]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    """It looks, since connecting would disturb a simple bot."""
    ends = psutil.net_connections("tcp")
    return any(it.status == psutil.CONN_LISTEN and it.laddr.port == port for it in ends)


@contextmanager
def running(command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def logged(log, word):
    """The rest of each line that opens with the word."""
    lines = log.read_text().splitlines() if log.exists() else []
    return [line.removeprefix(word).strip() for line in lines if line.split()[0] == word]


def final_position(start, moves, forfeits=()):
    return Line.play(start, moves, forfeits, across_rounds=True).positions[-1]


def student(habit, name, log, *ports):
    """Without ports it has 8888 and 3000, so it is for a network of its own."""
    return [*PYTHON, *map(str, (_BOTS / "student.py", habit, name, log, *ports))]


def moves_logged(log):
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


needs_namespaces = pytest.mark.skipif(bool(why_no_own_network()), reason="needs network namespaces")
needs_sandbox = pytest.mark.skipif(bool(sandbox_obstacle()), reason="needs bubblewrap")
