"""Keys that would have a server run a program, connect somewhere or touch a file."""

from collections.abc import Iterable
from typing import Any

from plyworks.gateway.caller import lacks_code_right
from plyworks.inputs.book_names import is_book_name
from plyworks.players.specification import PlayerSpecification
from plyworks.web.guards import levels
from plyworks_engine.errors import InputError

_BOTS = 'name a bot from the workers\' own list with "bot", or submit straight to Redis'
_FILES = "send a file's content instead"
_PLAYER_LISTS = ("players", "add")

LOCAL_KEYS = {
    **dict.fromkeys((*PlayerSpecification.having("local"), "subscribed", "subscription"), _BOTS),
    **dict.fromkeys(("book", "file", "out", "path"), _FILES),
}


# They act only within a shipped bot's own copy of its files, or do what its code could.
_SHIPPED_KEYS = (
    "source_data",
    "commit",
    "origin",
    "build",
    "build_network",
    "bench",
    "command",
    "python",
    "cwd",
    "env",
    "options",
    "runner_port",
    "isolated",
)


def refuse_local_keys(specification: dict[str, Any], may_ship_code: bool = False) -> None:
    """Looks at every depth, so that a new kind of job needs no check of its own."""
    specification = dict(specification)
    for key in _PLAYER_LISTS:
        if isinstance(players := specification.get(key), list):
            specification[key] = [_without_shipped_keys(it, may_ship_code) for it in players]
    objects = (it for level in levels(specification) for it in level if isinstance(it, dict))
    for fields in objects:
        for key, value in fields.items():
            if value is not None and (remedy := LOCAL_KEYS.get(key.strip().lower())):
                raise InputError(
                    f"{key.strip()!r} is not accepted over HTTP, which never takes a command, a "
                    f"bot's address or a path: {remedy}"
                )


def ships_code(specification: dict[str, Any]) -> bool:
    objects = (it for level in levels(specification) for it in level if isinstance(it, dict))
    return any(it.get("source_data") is not None for it in objects)


def marked_as_sent(specification: dict[str, Any]) -> dict[str, Any]:
    """Workers trust code that came over HTTP less than their owner's, whatever it claims."""

    def marked(player: object) -> object:
        if isinstance(player, dict) and player.get("source_data") is not None:
            return player | {"origin": "http"}
        return player

    return {
        key: list(map(marked, it)) if key in _PLAYER_LISTS and isinstance(it, list) else it
        for key, it in specification.items()
    }


def refuse_to_run_again(players: Iterable[dict[str, Any]], may_ship_code: bool) -> None:
    """Extending a job starts its bots once more."""
    for player in players:
        if "source" in player:
            _require_right(may_ship_code)
        elif player.keys() & {"command", "address"}:
            raise InputError(
                f"bot {player['name']!r} has a command or an address, which HTTP cannot use: "
                "extend this job straight on Redis"
            )


def _without_shipped_keys(player: object, may_ship_code: bool) -> object:
    if not isinstance(player, dict):
        return player
    if player.get("source_data") is None:
        # Our engine's options are numbers that steer its search. A bot's may name its host's files.
        is_ours = all(player.get(it) is None for it in ("bot", "command", "address"))
        harmless = {"options": is_ours, "book": is_book_name(player.get("book"))}
        return {key: it for key, it in player.items() if not harmless.get(key)}
    _require_right(may_ship_code)
    return {key: value for key, value in player.items() if key not in _SHIPPED_KEYS}


def _require_right(may_ship_code: bool) -> None:
    if not may_ship_code:
        raise lacks_code_right("running a bot's own code")
