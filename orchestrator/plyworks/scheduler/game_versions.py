"""Which workers can run a plug-in's game or an optional one, and what to install if none can."""

import socket
from collections.abc import Sequence
from contextlib import suppress

from plyworks.jobs.planner import JobFailure
from plyworks.jobs.submission import change_since
from plyworks.store.books import why_frozen
from plyworks.store.errors import UnknownJobError
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.games import (
    fault_of,
    how_to_install,
    installed,
    is_everywhere,
    is_outdated,
    loaded_code,
)
from plyworks_workers.queue.members import GameVersion, Member


class GameMissing(Exception):
    """The orchestrator itself cannot open the job's game."""


class GameOutdated(Exception):
    """The orchestrator has imported code that is no longer the game's, and must start afresh."""


def required_version(store: JobStore, job: JobRecord) -> GameVersion | None:
    """The orchestrator's own version of the game, which must be the job's too."""
    settings = job.settings
    if "job" in settings:  # A job about another job has that one's game.
        with suppress(UnknownJobError):
            settings = store.read(settings["job"]).settings
    game = settings.get("variant", [None])[0]
    if game is None:
        return None
    if not is_everywhere(game):
        _require_plugin(game)
    if change := change_since(settings):
        if job.name:
            raise JobFailure(why_frozen(job.name, change))
        raise JobFailure(
            f"it was submitted with {change}. Submit it again, or put that version on the "
            f"orchestrator's host, {socket.gethostname()}, and resume it"
        )
    return None if is_everywhere(game) else GameVersion(game, loaded_code(game))


def _require_plugin(game: str) -> None:
    if is_outdated(game):
        raise GameOutdated(f"the game {game!r} has changed")
    plugin = installed().get(game)
    if plugin and not (fault := fault_of(game)):
        return
    missing = how_to_install(game) or "install the package that has it"
    remedy = f"{fault}. Repair it" if plugin else missing
    raise GameMissing(
        f"the job waits, since the orchestrator on {socket.gethostname()} lacks the game "
        f"{game!r}: {remedy} there"
    )


def what_to_install(game_version: GameVersion, members: Sequence[Member]) -> str:
    """For a game that no worker can run."""
    game = game_version.game
    _, package, version = installed().get(game) or ("", game, "")

    def instead(it: Member) -> str:
        if game in it.broken_games:
            return it.broken_games[game]
        return (
            "its code differs" if it.games[game] == version else f"it is version {it.games[game]}"
        )

    found = {
        f"on {it.host}, {instead(it)}" for it in members if game in {*it.games, *it.broken_games}
    }
    remedy = how_to_install(game) or f"install {package}=={version}"
    return (
        f"no worker has version {version} of the game {game!r}, so the job waits: {remedy} "
        "on a worker's host" + "".join(f"; {it}" for it in sorted(found)[:3])
    )
