"""The outside engine of an analysis or a book, as the job's input holds it."""

from contextlib import AbstractContextManager
from functools import lru_cache

from plyworks_workers.players.settings import Player
from plyworks_workers.players.ugi.analyst import Analyst, analyst_for
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import Stopped, TaskContext
from plyworks_workers.protocol.store import TaskStore
from plyworks_workers.tournaments.schedule import SETUP


def job_analyst(context: TaskContext) -> AbstractContextManager[Analyst]:
    return analyst_for(_player(context.store, context.job_id), context)


@lru_cache(maxsize=4)
def _player(store: TaskStore, job_id: str) -> Player:
    [record] = store.read(job_id, "input", [SETUP])
    if record is None:  # The job has been deleted.
        raise Stopped
    player: Player = records.unpack(record)["players"][0]
    return player
