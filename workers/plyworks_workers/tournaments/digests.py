"""What two runs of one game or search must agree on, as a few bytes for each."""

import hashlib
from collections.abc import Mapping
from typing import Any

from plyworks_workers.protocol import records
from plyworks_workers.tournaments.stored import StoredGame, unpack_run

# The extras of a game that depend on the machine or the moment.
OF_THE_HOST = frozenset({"host", "host_speed", "time_scale", "times", "log", "versions"})


def game_digest(game: StoredGame) -> bytes:
    extras = sorted(it for it in game.extras.items() if it[0] not in OF_THE_HOST)
    return _digest([*game[:-1], extras])


def answer_digest(answer: Mapping[str, Any]) -> bytes:
    return _digest([answer["number"], answer["finding"], answer["outran"]])


def as_digests(result: Mapping[str, Any]) -> dict[str, Any]:
    """All that a task returns if it only repeats a guest's games or searches."""
    games = (game for run in result.get("runs", ()) for game in unpack_run(run["packed"]))
    digests = [*map(game_digest, games), *map(answer_digest, result.get("answers", ()))]
    return {key: result[key] for key in ("nodes", "failure") if key in result} | {
        "digests": digests
    }


def _digest(value: object) -> bytes:
    return hashlib.blake2b(records.pack(value), digest_size=16).digest()
