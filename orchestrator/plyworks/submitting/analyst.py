"""Decides on the submitter's machine whether a job's `engine` is a command or a listed bot."""

import os
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from plyworks.gateway.gateway import Gateway
from plyworks.gateway.service import Service
from plyworks.players.local_paths import resolve_player_paths, shell_environment
from plyworks_engine.errors import InputError, placed
from plyworks_workers.host.environment import BOTS_VARIABLE, expanded
from plyworks_workers.players.outside.permission import read_bots

_LONGEST_NAME = 60


def resolve_engine(engine: Any, gateway: Gateway) -> Any:
    """Returns a listed bot's name, or a player's table. Mistakes are left for the specification."""
    if isinstance(engine, str) and _names_a_bot(engine.strip(), gateway):
        return engine.strip()
    if isinstance(engine, os.PathLike):
        engine = [str(expanded(engine).absolute())]
    if isinstance(engine, str | list | tuple):
        engine = {"command": engine}
    if callable(engine):
        raise InputError("engine: it must be a UGI or UCI engine, not a function").at("engine")
    if not isinstance(engine, Mapping):
        return engine
    with placed("engine"):
        return resolve_player_paths({"name": _name_of(engine), **engine}, Path.cwd())


def _names_a_bot(text: str, gateway: Gateway) -> bool:
    """A listed bot comes before a program of the same name."""
    if not text:
        raise InputError("engine: give a command, or a listed bot's name").at("engine")
    is_one_word = len(text.split()) == 1 and "/" not in text
    if not isinstance(gateway, Service):  # A server runs no command.
        return "/" not in text
    listed = _listed_bots(gateway)
    if text in listed or not is_one_word:
        return text in listed
    path = os.pathsep.join([shell_environment()["PATH"], str(Path.cwd())])
    is_program = shutil.which(text, path=path) is not None
    if not is_program and gateway.access.local:
        known = f" (the list has {', '.join(sorted(listed))})" if listed else ""
        raise InputError(
            f"engine: {text!r:.60} is neither a program on the PATH nor a listed bot{known}"
        ).at("engine")
    return not is_program


def _listed_bots(service: Service) -> set[str]:
    if (local := service.access.local) is None:
        return {name for it in service.cluster()["workers"] for name in it["bots"] or ()}
    path = Path(os.environ.get(BOTS_VARIABLE) or local.home.path / "bots.toml")
    return set(read_bots(path)) if path.exists() else set()


def _name_of(table: Mapping[str, Any]) -> str:
    """The bot's name, or else that of its script or program."""
    words = table.get("command")
    with suppress(ValueError):
        words = shlex.split(words) if isinstance(words, str) else words
    if not (isinstance(words, list | tuple) and words):
        return str(table.get("bot") or "engine")
    scripts = (it for it in words[1:2] if str(it).endswith((".py", ".js", ".sh")))
    return Path(str(next(scripts, words[0]))).name[:_LONGEST_NAME] or "engine"
