"""Keys that would have a server run a program, connect somewhere or touch a file."""

from plyworks.api.bodies import levels
from plyworks.tournaments.players.specification import PlayerSpecification
from plyworks_engine.errors import InputError

_BOTS = 'name a bot from the workers\' own list with "bot", or submit straight to Redis'
_FILES = "send a file's content instead"

LOCAL_KEYS = {
    **dict.fromkeys((*PlayerSpecification.having("local"), "subscribed", "subscription"), _BOTS),
    **dict.fromkeys(("book", "file", "out", "path"), _FILES),
}


def refuse_local_keys(specification: object) -> None:
    """At any depth, so that a new kind of job is closed to them from its first day."""
    objects = (it for level in levels(specification) for it in level if isinstance(it, dict))
    for fields in objects:
        for key, value in fields.items():
            if value is not None and (remedy := LOCAL_KEYS.get(key.strip().lower())):
                raise InputError(
                    f"{key.strip()!r} is not accepted over HTTP, which never takes a command, a "
                    f"bot's address or a path: {remedy}"
                )
