"""Which workers can run a job of a plug-in's game, and what to install if none can."""

import socket
from collections.abc import Sequence
from contextlib import suppress

from plyworks.store.errors import UnknownJobError
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.games import fault_of, installed, is_built_in
from plyworks_workers.queue.members import Edition, Member


class GameMissing(Exception):
    """The orchestrator itself cannot open the job's game."""


def edition_for(store: JobStore, job: JobRecord) -> Edition | None:
    """The orchestrator's own version of the game, as with its release."""
    settings = job.settings
    if "job" in settings:  # A job about another job has that one's game.
        with suppress(UnknownJobError):
            settings = store.read(settings["job"]).settings
    game = settings.get("variant", [None])[0]
    if game is None or is_built_in(game):
        return None
    plugin = installed().get(game)
    if plugin and not (fault := fault_of(game)):
        return Edition(game, plugin.version)
    remedy = f"{fault}. Repair it" if plugin else "install the package that has it"
    raise GameMissing(
        f"the job waits, since the orchestrator on {socket.gethostname()} lacks the game "
        f"{game!r}: {remedy} there, and start the orchestrator again"
    )


def what_to_install(edition: Edition, members: Sequence[Member]) -> str:
    """For a game that no worker can run."""
    game, version = edition
    plugin = installed().get(game)
    found = {
        f"on {it.host}, {it.broken_games.get(game) or f'it is version {it.games[game]}'}"
        for it in members
        if game in it.games or game in it.broken_games
    }
    return (
        f"no worker has version {version} of the game {game!r}, so the job waits: install "
        f"{plugin.package if plugin else game}=={version} on a worker's host"
        + "".join(f"; {it}" for it in sorted(found)[:3])
    )
