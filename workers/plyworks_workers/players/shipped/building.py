"""Turns a shipped player into one whose command can run on this host."""

import hashlib
import json
import os
import socket
import sys
from pathlib import Path

from plyworks_engine.errors import InputError
from plyworks_workers.players.bench import Bench
from plyworks_workers.players.errors import Misconduct, SettingError
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.sandbox import sandboxed
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.settings import Player
from plyworks_workers.players.shipped import archives, cache
from plyworks_workers.players.transcript import Stream
from plyworks_workers.queue.files import cached_file, fetch_file
from plyworks_workers.workbench import Workbench

DEFAULT_BUILD_TIMEOUT = 600.0

_KEPT_OUTPUT = 3_000  # Characters from each end: a compiler's first error is the telling one.
_WITH_ONE_STREAM = ("/bin/sh", "-c", 'exec "$@" </dev/null >&2', "build")


class BuildFailed(SettingError):
    pass


def built(player: Player, bench: Bench, job_id: str) -> tuple[Player, cache.Build]:
    # Hosts may share a home folder, and not a kind of processor.
    recipe = [socket.gethostname(), *map(player.get, ("source", "build", "env", "sandbox"))]
    key = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:32]
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    player = player | {"env": {"PATH": path} | player.get("env", {})}

    def make(folder: Path) -> None:
        if isinstance(bench, Workbench):
            archive = fetch_file(bench.redis, job_id, player["source"])
        else:
            archive = cached_file(player["source"])
        archives.unpack(archive.read_bytes(), folder)
        if "build" in player:
            _run_build(player, str(folder), bench)

    try:
        build = cache.obtain(key, make, bench)
    except (OSError, InputError) as error:
        place = f"bot {player['name']!r} cannot be unpacked on {socket.gethostname()}"
        raise SettingError(f"{place}: {error}") from None
    folder = build.folder
    return player | {"cwd": str(folder / player.get("cwd", "")), "root": str(folder)}, build


def _run_build(player: Player, folder: str, bench: Bench) -> None:
    command, variables = [*_WITH_ONE_STREAM, *player["build"]], player["env"]
    if is_boxed := player.get("sandbox"):
        command = sandboxed(command, folder, variables, may_write=True)
    process = BotProcess(command, folder, None if is_boxed else variables, keeps_lines=False)
    process.listener = output = _Output()
    wait = Wait(player.get("build_timeout", DEFAULT_BUILD_TIMEOUT), "end", bench, process)
    try:
        _tell(bench, f"building {player['name']}")
        while True:
            process.begin_turn()  # A build may write any amount.
            process.raise_if_ended()
            wait.step()
    except Misconduct as ending:
        if process.exit_status != 0:
            raise BuildFailed(
                f"the build of bot {player['name']!r} failed on {socket.gethostname()}: "
                f"{ending}. Its output:\n{output}"
            ) from None
    finally:
        _tell(bench, "")
        process.end()


def _tell(bench: Bench, activity: str) -> None:
    if isinstance(bench, Workbench):
        bench.activity = activity


class _Output:
    def __init__(self) -> None:
        self._text = ""

    def __call__(self, stream: Stream, text: str) -> None:
        self._text += text
        if len(self._text) > 2 * _KEPT_OUTPUT + 3:
            self._text = f"{self._text[:_KEPT_OUTPUT]}\n…\n{self._text[-_KEPT_OUTPUT:]}"

    def __str__(self) -> str:
        return self._text.strip()
