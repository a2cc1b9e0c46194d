"""Starts a bot's process with its own files and variables, in a sandbox if it has one."""

import os
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from plyworks_workers.players.errors import SettingError
from plyworks_workers.players.outside.environment import completed, inherited
from plyworks_workers.players.outside.folders import WorkingCopy
from plyworks_workers.players.outside.limits import ResourceLimits
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.sandbox import WRAPPERS, Sandbox, has_overlays
from plyworks_workers.players.settings import Player


class Built(Protocol):
    """A shipped bot's files on this host."""

    folder: Path
    home: Path

    def working_copy(self) -> WorkingCopy: ...


def raise_if_noexec(player: Player, folder: Path, failure: str) -> None:
    """Fails the job if a noexec mount stopped the bot, since that must not cost the bot a game."""
    is_denied = "Permission denied" in failure or "failed to map segment" in failure
    if is_denied and os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0):
        raise SettingError(
            f"bot {player['name']!r} cannot run on {socket.gethostname()}, where {folder.parent} "
            "is mounted noexec. Start the worker with PLYWORKS_CACHE on another file system, or "
            f"under systemd without DynamicUser. It failed with: {failure.strip()}"
        )


def start_process(
    player: Player,
    build: Built | None,
    command: Sequence[str],
    keeps_lines: bool,
    network: int | None,
) -> BotProcess:
    """Starts the bot. A shipped bot gets a private copy or overlay of its folder to write in."""
    folder, variables = Path(player.get("cwd", "")).absolute(), player.get("env", {})
    is_boxed, copy = player.get("sandbox", False), None
    if is_boxed and not keeps_lines and network is None:
        raise SettingError(
            f"bot {player['name']!r} speaks PI2C, so in a sandbox it needs a network of its own. "
            "Leave out `isolated = false` and any remote `address`, or give it `sandbox = false`"
        )
    if build and not (is_boxed and has_overlays(build.folder.parent)):
        try:
            copy = build.working_copy()
        except OSError as error:
            raise SettingError(f"bot {player['name']!r} cannot be copied: {error}") from None

    if is_boxed:
        if build:
            root = str(build.folder)
            mount = (
                ["--bind", str(copy.folder)] if copy else ["--overlay-src", root, "--tmp-overlay"]
            )
            box = Sandbox(inherited(), root, mount, str(build.home))
        else:
            box = Sandbox(inherited() | variables, str(folder), ["--ro-bind", str(folder)])
        box = box._replace(keeps_network=network is not None)
        process = box.start(command, str(folder), variables, keeps_lines, network)
    else:
        if build and copy:
            folder = copy.folder / folder.relative_to(build.folder)
        environment = completed(inherited() | variables, str(folder))
        process = BotProcess(command, str(folder), environment, keeps_lines, network)
    process.files = copy
    if allowance := ResourceLimits.of(player, WRAPPERS * is_boxed):
        process.enforce(allowance)
    return process
