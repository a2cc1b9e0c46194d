"""Packs a Python player that was given as the function or class itself, as in a notebook."""

import base64
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import cloudpickle

from plyworks_engine.errors import InputError
from plyworks_workers.players.outside.python_command import PICKLED
from plyworks_workers.players.shipped.archives import File, pack

_OURS = ("plyworks", "plyworks_engine", "plyworks_workers")
_pickling = threading.Lock()  # cloudpickle has one list of the modules to pickle by value.


def with_its_pickle(entry: dict[str, Any]) -> dict[str, Any]:
    """Replaces the entry's callable by shipped code."""
    player = entry["python"]
    name = entry.get("name", getattr(player, "__name__", type(player).__name__))
    if other := min(entry.keys() & {"source", "git", "rev", "cwd"}, default=None):
        message = f"player {name!r:.70}: a callable travels by itself, so leave out {other}"
        raise InputError(message).at(other)
    try:
        # Its bytecode runs only on this version of Python, which the first line names.
        content = f"{sys.implementation.cache_tag}\n".encode() + _pickle(player)
    except Exception as error:  # An object's own pickling code may raise anything.
        raise InputError(
            f"player {name!r:.70} cannot be sent to the workers ({error}). Make that object in a "
            "class's __init__ and pass the class, or put it in a file and write module:name"
        ).at("python") from None
    archive = base64.b64encode(pack([File(PICKLED, content)])).decode()
    return entry | {"name": name, "python": f"{PICKLED}:player", "source_data": archive}


def _pickle(player: object) -> bytes:
    with _pickling:
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = {it for it in _users_modules() if it.__name__ not in registered}
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(player))
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _users_modules() -> Iterator[ModuleType]:
    """The loaded source files that are not installed, and that a worker could not import."""
    installed = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and name == module.__name__:
            file = str(vars(module).get("__file__"))
            is_own = file.endswith(".py") and not file.startswith(installed)
            if is_own and name.partition(".")[0] not in _OURS:
                yield module
