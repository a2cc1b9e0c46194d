"""Decides which bots this worker may run or connect to, since a job's command is arbitrary code."""

import json
import os
import re
import socket
import sys
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

from plyworks_engine.api.toml_text import parse_toml
from plyworks_engine.errors import InputError
from plyworks_workers.host.approvals import Approvals, bot_subject
from plyworks_workers.host.environment import (
    BOTS_VARIABLE,
    OWNER_HOME_VARIABLE,
    SHIPPED_CODE_VARIABLE,
    shipped_code_policy,
)
from plyworks_workers.players.errors import PlayerError, SettingError
from plyworks_workers.players.outside.python_command import python_command, python_target
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.players.settings import Address, Player, folded

_MAX_FILE_BYTES = 2**20
_ALLOWING = f"start the cluster or the worker with {SHIPPED_CODE_VARIABLE}=allow"
_FORMS = {
    "protocol": (str, '"ugi", "uci" or "pi2c"'),
    "command": (list, 'a list of texts, such as ["python", "bot.py"]'),
    "python": (str, 'a text, such as "my_bot:choose"'),
    "address": (str, 'a text, such as "127.0.0.1:8888"'),
    "cwd": (str, "a text"),
    "version": (str, 'a text, such as "1.2"'),
    "env": (dict, "a table"),
    "options": (dict, "a table"),
    "tunable": (list, "a list of its options' names"),
    "runner_port": (int, "a port from 1 to 65535"),
    "isolated": (bool, "true or false"),
}


def permitted(player: Player, is_owners: bool) -> Player:
    """Returns the player as this worker will run it, or raises if it is not allowed.

    Everything but its limits may come from the worker's list of bots.
    """
    if "source" in player:
        return _permitted_shipped(player, is_owners)
    if is_owners and "bot" not in player:
        return player
    name, path = player["name"], _list_path()
    try:
        listed = read_bots(path) if path else {}
    except InputError as error:
        raise PlayerError(f"bot {name!r} cannot be run: {error}") from None
    usual = {"protocol": "uci" if player.get("protocol") == "uci" else "ugi"}
    for bot_name, written in listed.items():
        entry = usual | written
        if player["bot"] == bot_name if "bot" in player else _is_same_program(player, entry):
            _require_tunable(player, entry, is_owners)
            return cast(Player, {k: v for k, v in player.items() if k not in _FORMS} | entry)

    known = f"it has {', '.join(map(repr, listed))}" if listed else "it has none"
    if is_owners:
        known += f"; add it to {path or _owners_list()}"
    if "bot" in player:
        raise PlayerError(f"bot {name!r}: the worker has no bot named {player['bot']!r} ({known})")
    raise PlayerError(
        f"bot {name!r} is not allowed: a deployed worker runs, or connects to, only the bots named "
        f'in its own --bots file ({known}). Choose one with `bot = "NAME"`, or send it '
        "along with `source` or `git`"
    )


def _require_tunable(player: Player, entry: dict[str, Any], is_owners: bool) -> None:
    """Refuses to tune an option that the worker's owner has not listed as tunable."""
    free, fixed = (set(map(folded, entry.get(key, ()))) for key in ("tunable", "options"))
    for name in player.get("ranges", {}):
        is_free = is_owners or folded(name) in free
        if entry["protocol"] == "pi2c":
            cause = "it speaks PI2C, which has no options"
        elif folded(name) in fixed:
            cause = "the worker's list of bots fixes that option"
        elif not is_free:
            cause = "it is not among that bot's `tunable` in the worker's --bots file"
        else:
            continue
        raise SettingError(f"bot {player['name']!r} cannot have {name!r} tuned: {cause}")


def _permitted_shipped(player: Player, is_owners: bool) -> Player:
    """Applies the policy for shipped code.

    Such code gets a sandbox, unless the policy lets it run without one.
    """
    policy, is_chosen = shipped_code_policy(), bool(os.environ.get(SHIPPED_CODE_VARIABLE))
    if policy == "refuse" and (not is_owners or is_chosen):
        raise SettingError(
            f"bot {player['name']!r} is shipped code, which the worker on {socket.gethostname()} "
            "does not allow: its owner can start it with `--shipped-code allow`, or `sandbox`"
        )
    who, origin = f"bot {player['name']!r}", player.get("origin")
    is_strict = policy == "sandbox" or (origin == "http" and not is_chosen)
    if is_strict and player.get("build_network"):
        raise SettingError(
            f"{who} has build_network, which the worker on {socket.gethostname()} does not give "
            f"it. Ship what its build downloads, or {_ALLOWING}"
        )
    if not is_strict and player.get("sandbox") is False:
        return player
    obstacle = sandbox_obstacle()
    if obstacle and not is_strict and not player.get("sandbox") and (is_chosen or not origin):
        return player | {"sandbox": False}
    if obstacle:
        cause = {"url": "comes from a URL", "http": "was sent over HTTP"}.get(origin or "")
        remedy = _ALLOWING if is_strict else "give the player `sandbox = false`"
        raise SettingError(
            f"{who} {f'{cause}, so it ' if cause else ''}needs a sandbox, and "
            f"{socket.gethostname()} cannot make one: {obstacle}. Use Linux with bubblewrap and "
            f"user namespaces. Or, to let it run with all the worker's rights, {remedy}"
        )
    return player | {"sandbox": True}


def is_from_the_owner(player: Player) -> bool:
    """Whether this is a local cluster's worker, and its owner has asked for the player.

    Anybody else may only name a listed bot.
    """
    if not is_owners_worker():
        return False
    if Approvals(Path(os.environ[OWNER_HOME_VARIABLE])).allow(bot_subject(player)):
        return True
    if "bot" in player and "source" not in player:
        return False
    raise SettingError(
        f"bot {player['name']!r} was not submitted on {socket.gethostname()}, so it may not run "
        "there. Other machines have joined that one, and it runs only the bots that its own "
        "commands or its `plyworks serve` submitted, and those in its bots.toml. Submit the job "
        "there, or through that server"
    )


def is_owners_worker() -> bool:
    return bool(os.environ.get(OWNER_HOME_VARIABLE))


def listed_names() -> list[str] | None:
    """The names of this worker's bots, or None if its list cannot be read.

    A job that needs the list reports the error.
    """
    try:
        return list(read_bots(path)) if (path := _list_path()) else []
    except InputError:
        return None


def read_bots(path: Path) -> dict[str, dict[str, Any]]:
    """Reads a worker's list of `[bots.NAME]` tables. Paths are relative to the file's folder."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {_MAX_FILE_BYTES:,} bytes")
        text = data.decode(json.detect_encoding(data))  # It knows UTF-16, and every BOM.
        document = parse_toml(re.sub(r"\r\n?", "\n", text).replace("\xa0", " "))
        version = document.pop("version", 1)
        if version not in (1, "1"):
            raise ValueError(f"it has version {version!r}, and this release reads version 1")
        tables = document.pop("bots", {})
        if document or not isinstance(tables, dict):
            raise ValueError("write a [bots.NAME] table for each bot, and nothing else")
        return {name: _entry(name, table, path.absolute().parent) for name, table in tables.items()}
    except OSError as error:
        raise InputError(f"cannot read the list of bots {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"in the list of bots {path}: {error}") from None


def _entry(name: str, table: object, folder: Path) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"write bot {name!r} as a table, [bots.{name}]")
    for key, value in table.items():
        if key not in _FORMS:
            close = get_close_matches(key, list(_FORMS), n=1)
            hint = f": did you mean {close[0]!r}?" if close else ""
            raise ValueError(f"bot {name!r} has an unknown key {key!r}{hint}")
        if type(value) is not _FORMS[key][0] or not _is_sound(key, value):
            raise ValueError(f"bot {name!r}: {key} must be {_FORMS[key][1]}")
    if not table.keys() & {"command", "python", "address"}:
        raise ValueError(f"bot {name!r} needs a command or an address")
    entry = dict(table)
    if "python" in table:
        if other := min(table.keys() & {"command", "address", "protocol"}, default=None):
            raise ValueError(f"bot {name!r} is a Python player, so it takes no {other}")
        target = python_target(table["python"])
        entry |= {"python": target, "protocol": "ugi", "command": python_command(target)}
    if "address" in entry:
        entry["address"] = str(Address.parse(entry["address"]))
        if (spoken := entry.setdefault("protocol", "pi2c")) != "pi2c":
            raise ValueError(
                f"bot {name!r} speaks {spoken.upper()}, so it takes a command and no address"
            )
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    return entry | {
        "cwd": str(folder / table.get("cwd", ".")),
        "env": {"PATH": path} | as_texts(table.get("env", {})),
        "options": as_texts(table.get("options", {})),
    }


def as_texts(table: dict[str, Any]) -> dict[str, Any]:
    """Converts TOML's numbers and booleans to the strings that a bot is given."""
    return {k: str(v).lower() if isinstance(v, int | float) else v for k, v in table.items()}


def _is_sound(key: str, value: Any) -> bool:
    if key in ("command", "tunable"):
        return bool(value) and all(isinstance(word, str) for word in value)
    if isinstance(value, dict):
        return all(isinstance(each, str) for each in as_texts(value).values())
    if key == "version":
        return bool(0 < len(value) <= 100 and value.isprintable())
    if key == "runner_port":
        return bool(0 < value < 2**16)
    return key != "protocol" or value in ("ugi", "uci", "pi2c")


def _list_path() -> Path | None:
    if named := os.environ.get(BOTS_VARIABLE):
        return Path(named)
    return _owners_list() if is_owners_worker() and _owners_list().exists() else None


def _owners_list() -> Path:
    return Path(os.environ.get(OWNER_HOME_VARIABLE, ""), "bots.toml")


def _is_same_program(player: Player, entry: dict[str, Any]) -> bool:
    """Whether a player matches a listed bot by its command.

    One tournament file then works both on a laptop and on a deployment that lists its bots.
    """
    keys = ("python",) if "python" in player else ("protocol", "command", "address")
    same = all(player.get(key) == entry.get(key) for key in keys)
    return same and player.get("options", {}) == entry["options"]
