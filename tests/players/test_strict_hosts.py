"""Bots on hosts that forbid things: noexec mounts, containers, and reading a process's memory."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from plyworks_workers.host.environment import cache_folder
from plyworks_workers.players.outside.sandbox import has_overlays, sandbox_obstacle
from tests.players.company import EXAMPLES, needs_sandbox
from tests.support.clusters import PLYWORKS

needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")


def on_a_host(preparation, *command):
    """Runs it in a mount namespace of its own, after the shell commands that prepare that."""
    done = subprocess.run(
        ["unshare", "--mount", "sh", "-ec", f'{preparation}; exec "$@"', "host", *command],
        capture_output=True,
        text=True,
    )
    assert done.stdout, done.stderr
    return done.stdout


@pytest.mark.extended
@needs_root
@needs_sandbox
@pytest.mark.parametrize(
    ("preparation", "remedy"),
    [("true", None), ("mount --bind /dev/null /proc/uptime", "parts of /proc are hidden")],
)
def test_a_container_without_capabilities_needs_all_of_proc(preparation, remedy):
    asking = (
        "import os; from plyworks_workers.players.outside.sandbox import sandbox_obstacle\n"
        "os.chdir('/'); os.setgid(10001); os.setuid(10001); print(sandbox_obstacle())"
    )
    confined = ["setpriv", "--no-new-privs", "--bounding-set", "-all,+setuid,+setgid,+dac_override"]
    answer = on_a_host(preparation, *confined, sys.executable, "-c", asking)
    assert remedy in answer if remedy else answer == "None\n"


@pytest.mark.parametrize(
    ("message", "remedy"),
    [
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_restrict"),
        ("setting up uid map: Permission denied", "apparmor_restrict"),
        ("No permissions to create new namespace", "max_user_namespaces"),
        ("Creating new namespace failed: Operation not permitted", "a container needs"),
        ("Failed to make / slave: Permission denied", "a container needs"),
        ("Can't mkdir parents for /tmp: Function not implemented", "DynamicUser"),
    ],
)
def test_what_bubblewrap_says_elsewhere_comes_with_a_remedy(tmp_path, monkeypatch, message, remedy):
    (tmp_path / "bwrap").write_text(f'#!/bin/sh\necho "bwrap: {message}" >&2; exit 1')
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    obstacle = sandbox_obstacle.__wrapped__()
    assert message in obstacle and remedy in obstacle


SECRETIVE_FAMILY = """
import ctypes, os
import psutil
from plyworks_workers.players.outside.limits import ResourceLimits, LimitMonitor

if os.geteuid() == 0:  # Root may read every process.
    os.setuid(65534)
hear, tell = os.pipe()
wait, hold = os.pipe()
for _ in range(2):
    if not (child := os.fork()):
        os.close(hold)
        if psutil.LINUX:
            ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)  # PR_SET_DUMPABLE
        hoard = b"x" * 75 * 2**20
        os.write(tell, b".")
        os.read(wait, 1)
        os._exit(0)
    os.read(hear, 1)
try:
    psutil.Process(child).memory_full_info()
except psutil.AccessDenied:
    for limit in (100, 1000):
        monitor = LimitMonitor(os.getpid(), ResourceLimits(limit, None, None), lambda: None)
        monitor.inspect()
        print(monitor.breach)
"""


def test_memory_counts_even_where_its_details_are_denied():
    done = subprocess.run([sys.executable, "-c", SECRETIVE_FAMILY], capture_output=True, text=True)
    assert done.stdout.endswith("MB of memory, and its limit is 100\nNone\n"), done


LAUNCHER = "#include <unistd.h>\nint main(int count, char **words) { execvp(words[1], words + 1); }"


@pytest.mark.extended
@needs_root
@needs_sandbox
@pytest.mark.parametrize(
    ("mount", "build", "command", "sandbox", "plays"),
    [
        ("exec", "cc start.c -o start", "./start python bot.py", True, True),
        ("noexec", "cc start.c -o start", "./start python bot.py", True, "on an overlay"),
        ("noexec", "true", "python bot.py", True, True),
        ("noexec", "cc start.c -o start", "./start python bot.py", False, False),
        ("noexec", "cc start.c -o start", "sh -c './start python bot.py'", False, False),
        ("noexec", "cc start.c -o start && ./start true", "python bot.py", True, False),
    ],
)
def test_a_cache_that_is_mounted_noexec_is_named(tmp_path, mount, build, command, sandbox, plays):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "start.c").write_text(LAUNCHER)
    (tmp_path / "mine" / "bot.py").write_text((EXAMPLES / "ugi_bot.py").read_text())
    (tmp_path / "field.toml").write_text(
        f'game = "kamisado"\n[[players]]\nname = "other"\ndepth = 1\n'
        f'[[players]]\nname = "mine"\nsource = "mine"\ndepth = 1\nsandbox = {json.dumps(sandbox)}\n'
        f'build = ["sh", "-c", "{build}"]\ncommand = "{command}"\n'
    )
    builds = cache_folder() / "builds"
    builds.mkdir(parents=True, exist_ok=True)
    if plays == "on an overlay":  # That is a new mount, which does not inherit noexec.
        plays = has_overlays(builds)
    preparation = f"mount -t tmpfs -o {mount} tmpfs {shlex.quote(str(builds))}"
    answer = on_a_host(preparation, *PLYWORKS, "check-bot", tmp_path / "field.toml", "--json")
    assert json.loads(answer)["ok"] == plays, answer
    assert ("is mounted noexec" in answer) != plays, answer
