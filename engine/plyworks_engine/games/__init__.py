"""The installed games: each is an entry point in `plyworks.games` that names a `Game` class."""

import inspect
import re
from collections.abc import Callable
from functools import cache, lru_cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from plyworks_engine.errors import InputError
from plyworks_engine.game import Game, Variant
from plyworks_engine.move_lists import excerpt
from plyworks_engine.source_files import content_hash, files_in, with_imports

GROUP = "plyworks.games"

_FOLDER = Path(__file__).parent
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_NOT_RULES = (".md", ".rst", ".log", ".pyc", ".orig", ".bak", "~", "#")

# Raise this when the rules of a built-in game change. A hash of their source would part users
# from their stored values at every release.
_REVISION_OF_OUR_RULES = "1"

_loaded_code: dict[str, str] = {}  # By plug-in. Python cannot import a package anew.


class BrokenGameError(InputError):
    """A plug-in does not import, or does not keep to the contract."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.at("game")


class Plugin(NamedTuple):
    target: str  # As "module:Class".
    package: str
    version: str


def installed() -> dict[str, Plugin]:
    """By name, ours first. It imports no game, and looks afresh each time."""
    from importlib.metadata import entry_points

    points = sorted(entry_points(group=GROUP), key=lambda it: (not _is_ours(it.value), it.name))
    plugins: dict[str, Plugin] = {}
    for point in points:
        if point.dist is not None:
            plugins.setdefault(point.name, Plugin(point.value, point.dist.name, point.dist.version))
    return plugins


def loaded_code(name: str) -> str:
    """A hash of the game's code as this process imported it."""
    if is_built_in(name):
        return _REVISION_OF_OUR_RULES
    game_class(name)
    return _loaded_code[name]


def is_outdated(name: str) -> bool:
    """Whether a plug-in has been edited, upgraded or removed since this process imported it."""
    if name not in _loaded_code:
        return False
    plugin = installed().get(name)
    try:
        return plugin is None or _code_on_disk(plugin, game_class(name)) != _loaded_code[name]
    except OSError:  # An editor or an installer is half way through.
        return True


def plugin_files(plugin: Plugin, game: type[Game]) -> list[Path]:
    """Its whole package, whose code may read any file there, and its modules beside that."""
    from importlib.metadata import files

    modules = plugin.target, game.__module__, game.kernel
    places: list[Path] = []
    for module in sorted({re.split("[.:]", it)[0] for it in modules if it}):
        if spec := find_spec(module):
            places += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    own = [
        it
        for place in places
        for it in files_in(place)
        if it.parent.name != "page" and not it.name.endswith(_NOT_RULES)
    ]
    beside = {it for place in places for it in place.parent.iterdir()}
    recorded = {it.parts[0] for it in files(plugin.package) or ()}
    if any(place.name in recorded for place in places):  # Other packages lie beside it too.
        beside = {it for it in beside if it.name in recorded}
    return with_imports(own, beside.difference(places))


def _code_on_disk(plugin: Plugin, game: type[Game]) -> str:
    content = content_hash(plugin_files(plugin, game))
    return sha256(f"{plugin.version} {content}".encode()).hexdigest()[:12]


@cache
def version_of(name: str) -> str:
    """Of the plug-in as this process first saw it. Empty for our own games, whose rules stay."""
    plugin = None if is_built_in(name) else installed().get(name)
    return plugin.version if plugin else ""


def is_built_in(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and (_FOLDER / name / "game.py").is_file()


@cache
def game_class(name: str) -> type[Game]:
    if is_built_in(name):  # Their entry points say the same, but take 30 ms to read.
        ours: type[Game] = resolve_name(f"{__name__}.{name}.game:GAME")
        return ours
    plugins = installed()
    if name not in plugins:
        raise InputError(
            f"unknown game {excerpt(name)}: choose {' or '.join(plugins)}, or install the "
            "package that has it"
        ).at("game")
    try:
        found: type[Game] = resolve_name(plugins[name].target)
        fault = _breach(found, name)
        if not fault:
            _loaded_code.setdefault(name, _code_on_disk(plugins[name], found))
    except (Exception, SystemExit) as error:
        fault = f"{type(error).__name__}: {error}"
    if fault:
        raise broken(name, fault)
    return found


def broken(name: str, cause: str) -> BrokenGameError:
    plugin = installed().get(name)
    origin = f" of the package {plugin.package} {plugin.version}" if plugin else ""
    return BrokenGameError(f"the game {name!r}{origin} is broken: {cause}")


@lru_cache(maxsize=64)
def open_game(variant: Variant) -> Game:
    return game_class(variant.game).open(variant.rules, variant.roster)


def working_games() -> list[type[Game]]:
    return [game_class(name) for name in installed() if fault_of(name) is None]


def fault_of(name: str) -> str | None:
    try:
        game_class(name)
    except InputError as error:
        return str(error)
    return None


def titles(is_wanted: Callable[[type[Game]], object]) -> str:
    """For a message that says which games have some feature."""
    return " and ".join(game.title for game in working_games() if is_wanted(game))


def folder_of(game: type[Game]) -> Path:
    return Path(inspect.getfile(game)).parent


def _is_ours(target: str) -> bool:
    return target.startswith(f"{__name__}.")


def _breach(game: object, name: str) -> str | None:
    """What is quick to find wrong with a plug-in. `plyworks check-game` finds the rest."""
    if not (isinstance(game, type) and issubclass(game, Game)):
        return f"its entry point must name a subclass of Game, not {game!r:.60}"
    if not _NAME.fullmatch(name) or getattr(game, "name", None) != name:
        return "its `name` must be its entry point's, in lower-case letters, digits, - and _"
    if not isinstance(getattr(game, "title", None), str):
        return "it has no `title`"
    if not game.seat_counts or not set(game.seat_counts) <= {2, 3}:
        return f"its `seat_counts` must be 2, 3 or both, not {game.seat_counts!r}"
    opened = game.open()
    start = opened.start(game.example_armies)
    moves = start.legal_moves()
    if not moves or not all(isinstance(it, str) and it.split() == [it] for it in moves):
        return f"the start must have legal moves, each one word of text, not {moves!r:.60}"
    if opened.parse_position(start.text) != start:
        return f"`parse_position` does not give the start back from {start.text!r}"
    return None
