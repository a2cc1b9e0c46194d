"""The installed games: each is an entry point in `plyworks.games` that names a `Game` class."""

import inspect
import re
import site
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from plyworks_engine.api.game import Game, Variant
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError
from plyworks_engine.games.plugin_code import PluginCode

GROUP = "plyworks.games"

_FOLDER = Path(__file__).parent
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")

# Raise this when the rules of a built-in game change. A hash of their source would part users
# from their stored values at every release.
_REVISION_OF_OUR_RULES = "1"

# Our optional games, each with its library's module and name. An extra has its game's name.
_LIBRARIES = {"chess": ("chess", "python-chess"), "openspiel": ("pyspiel", "OpenSpiel")}

_imported: dict[str, PluginCode] = {}  # Python cannot import a package anew.
_broken: set[str] = set()


class BrokenGameError(InputError):
    """A plug-in does not import, or does not keep to the contract."""

    key = ("game",)


class Plugin(NamedTuple):
    target: str  # As "module:Class".
    package: str
    version: str


def installed() -> dict[str, Plugin]:
    """By name, our usual ones first. It imports no game, and looks afresh each time."""
    from importlib.metadata import EntryPoint, entry_points

    def rank(point: EntryPoint) -> tuple[int, str]:
        """A plug-in may take the name of an optional game, but not of another of ours."""
        return 1 if not _is_ours(point.value) else 2 * (point.name in _LIBRARIES), point.name

    plugins: dict[str, Plugin] = {}
    for point in sorted(entry_points(group=GROUP), key=rank):
        if point.dist is not None and not (_is_ours(point.value) and _lacks_library(point.name)):
            plugins.setdefault(point.name, Plugin(point.value, point.dist.name, point.dist.version))
    return plugins


def loaded_code(name: str) -> str:
    """A hash of the game's code as this process imported it."""
    if not is_built_in(name):
        return plugin_code(name).hash
    return _REVISION_OF_OUR_RULES + _library_release(name)


@cache
def _library_release(name: str) -> str:
    """The rules of chess are settled, but a release of OpenSpiel may change a game's."""
    if name != "openspiel":
        return ""
    from importlib.metadata import version

    return f"-{version('open-spiel')}"


def plugin_code(name: str) -> PluginCode:
    game_class(name)
    return _imported[name]


def is_outdated(name: str) -> bool:
    """Whether a plug-in has been edited, upgraded or removed since this process imported it."""
    return name in _imported and _imported[name].has_changed()


@lru_cache(maxsize=64)
def is_built_in(name: str) -> bool:
    if name in _LIBRARIES:
        plugin = installed().get(name)
        return plugin is None or _is_ours(plugin.target)
    return bool(_NAME.fullmatch(name)) and (_FOLDER / name / "game.py").is_file()


def is_everywhere(name: str) -> bool:
    """Whether every installation of Plyworks has the game, so that any worker can play it."""
    return name not in _LIBRARIES and is_built_in(name)


def _lacks_library(name: str) -> bool:
    return name in _LIBRARIES and find_spec(_LIBRARIES[name][0]) is None


def how_to_install(name: str) -> str | None:
    """For one of our optional games."""
    if name not in _LIBRARIES or not is_built_in(name):
        return None
    return (
        f"install the extra plyworks[{name}], with `uv tool install '.[{name}]'` or "
        f"`pip install '.[{name}]'` in Plyworks's folder"
    )


@cache
def game_class(name: str) -> type[Game]:
    if is_built_in(name):  # Their entry points say the same, but take 30 ms to read.
        if _lacks_library(name):
            message = f"the game {name!r} needs {_LIBRARIES[name][1]}: {how_to_install(name)}"
            raise InputError(message, code="missing_extra", extra=name).at("game")
        ours: type[Game] = resolve_name(f"{__name__}.{name}.game:GAME")
        return ours
    plugins = installed()
    if name not in plugins:
        raise InputError(
            f"unknown game {excerpt(name)}: choose {' or '.join(plugins)}, or install the "
            "package that has it"
        ).at("game")
    target, package, version = plugins[name]
    modules = [target]
    try:
        try:
            _put_within_reach(target)
            found: type[Game] = resolve_name(target)
            if not (fault := _breach(found, name)):
                modules += filter(None, [found.__module__, found.kernel])
        finally:
            # A broken game is recorded too, so that its repair is noticed. That record may lack
            # files, and is replaced unless old code from it may still be loaded.
            if not is_outdated(name):
                _imported[name] = PluginCode(package, version, modules)
    except (Exception, SystemExit) as error:
        fault = f"{type(error).__name__}: {error}"
    if fault:
        _broken.add(name)
        raise broken(name, fault)
    return found


def has_met_a_broken_game() -> bool:
    return bool(_broken)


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


def _put_within_reach(target: str) -> None:
    """An editable install is a .pth file, and Python reads those only as it starts."""
    invalidate_caches()
    if not find_spec(re.split("[.:]", target)[0]):
        for folder in (*site.getsitepackages(), site.getusersitepackages()):
            if folder in sys.path:
                site.addsitedir(folder)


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
