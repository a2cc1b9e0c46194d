"""Turns a shipped player into one whose command can run on this host."""

import hashlib
import json
import os
import socket
import sys
from pathlib import Path

from plyworks_engine.errors import InputError
from plyworks_workers.players.errors import SettingError
from plyworks_workers.players.outside.environment import completed, inherited
from plyworks_workers.players.outside.launching import raise_if_noexec
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.python_command import python_command
from plyworks_workers.players.outside.sandbox import Sandbox
from plyworks_workers.players.settings import Player
from plyworks_workers.players.shipped import archives, cache
from plyworks_workers.players.shipped.commands import WITH_ONE_STREAM, Output, run_to_end
from plyworks_workers.players.shipped.retention import user_name
from plyworks_workers.protocol.context import Context, TaskContext
from plyworks_workers.protocol.files import InputReader, input_reader, read_file

DEFAULT_BUILD_TIMEOUT = 600.0

_RECIPE = ("source", "build", "env", "sandbox", "build_network")


class BuildFailed(SettingError):
    pass


def built(
    player: Player, context: Context, job_id: str, read_input: InputReader | None = None
) -> tuple[Player, cache.Build]:
    """Builds the player, or takes its cached build.

    Outside a cluster, `read_input` has the source.
    """
    # The host is part of the key, since hosts with different processors may share a home folder.
    recipe = [socket.gethostname(), *map(player.get, _RECIPE)]
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    player = player | {"env": {"PATH": path} | player.get("env", {})}
    if "python" in player:  # This host's Python, in place of the submitter's.
        player["command"] = python_command(player["python"])
    user = None
    if isinstance(context, TaskContext):
        user, read_input = user_name(context.store, job_id), input_reader(context.store, job_id)

    def make(folder: Path) -> None:
        assert read_input is not None
        (folder / cache.HOME).mkdir()
        archives.unpack(read_file(player["source"], read_input), folder / cache.SOURCE)
        if "build" in player:
            _run_build(player, folder, context)

    try:
        build = cache.obtain(_key(recipe), make, context, user)
        # Outside a sandbox, a program that remembers where it was built can still write there.
        if not player.get("sandbox") and "build" in player and not build.is_as_built:
            build = cache.obtain(_key([*recipe, job_id]), make, context, user)
    except (OSError, InputError) as error:
        place = f"bot {player['name']!r} cannot be unpacked on {socket.gethostname()}"
        raise SettingError(f"{place}: {error}") from None
    return player | {"cwd": str(build.folder / cache.SOURCE / player.get("cwd", ""))}, build


def _key(recipe: list[object]) -> str:
    return hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:32]


def _run_build(player: Player, root: Path, context: Context) -> None:
    command, variables = [*WITH_ONE_STREAM, "build", *player["build"]], player["env"]
    folder, hint = str(root / cache.SOURCE), ""
    if player.get("sandbox"):
        is_online = player.get("build_network", False)
        box = Sandbox(
            inherited(), str(root), ["--bind", str(root)], str(root / cache.HOME), is_online
        )
        process = box.start(command, folder, variables, keeps_lines=False)
        hint = " It ran in a sandbox" + (
            "."
            if is_online
            else " with no network: one that downloads needs `build_network = true`."
        )
    else:
        environment = completed(inherited() | variables, folder)
        process = BotProcess(command, folder, environment, keeps_lines=False)
    process.listener = output = Output()
    seconds = player.get("build_timeout", DEFAULT_BUILD_TIMEOUT)
    if failure := run_to_end(process, seconds, context, f"building {player['name']}"):
        if "not a git repository" in str(output).lower():
            hint += " Only a whole repository, given as `git`, brings its commits and tags."
        raise_if_noexec(player, root, str(output))
        raise BuildFailed(
            f"the build of bot {player['name']!r} failed on {socket.gethostname()}: "
            f"{failure}.{hint} Its output:\n{output}"
        )
