"""What a guest refuses to run, whatever its server says. The machine's owner need not trust it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from plyworks_engine.errors import PlyworksError
from plyworks_workers.players.settings import Address, Player
from plyworks_workers.players.shipped.archives import leaves_folder
from plyworks_workers.protocol.guests import TASK_NAME, is_for_guests


class Unwelcome(PlyworksError):
    """The server has sent something that no guest runs."""


def vet_task(name: str, task: Mapping[str, Any]) -> None:
    # A job's ID becomes part of files' names.
    if not re.fullmatch(TASK_NAME, name) or task.get("job") != name.partition(":")[0]:
        raise Unwelcome("a guest runs no task that does not name its own job")
    if not is_for_guests(task):
        raise Unwelcome("a guest runs only games and scored searches")


def vet_player(player: Player) -> None:
    """The policy for shipped code decides afterwards, as on any worker, and forces the sandbox."""
    if player["kind"] in ("engine", "random") and "source" not in player:
        return
    if cause := _objection(player):
        raise Unwelcome(f"a guest does not run bot {player['name']!r:.60}, since {cause}")


def _objection(player: Player) -> str:
    if "source" not in player or "bot" in player or not player.keys() & {"command", "python"}:
        return "its code does not travel with the job"
    is_remote = "address" in player and not Address.parse(player["address"]).is_loopback
    if is_remote or not player.get("isolated", True) or player.get("build_network"):
        return "it asks for the network"
    if leaves_folder(player.get("cwd", "")):
        return "its cwd lies outside its own files"
    # The sandbox reads its options from a file, with this character between them.
    if any("\0" in it for it in _texts(player)):
        return "its settings hold a NUL character"
    return ""


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for it in value:
            yield from _texts(it)
    elif isinstance(value, str | bytes):
        yield value if isinstance(value, str) else value.decode(errors="replace")
