"""Plans the one task of a replay, from the other job's input and its stored game."""

from typing import Any

from plyworks.jobs.planner import JobFailure, Planner, Progress
from plyworks.kinds.tournament.stored import document, read_one
from plyworks.store.jobs import JobStore
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.errors import InputError
from plyworks_workers.players.settings import is_timed
from plyworks_workers.protocol import records
from plyworks_workers.tasks.games import GamesTask, Run
from plyworks_workers.tournaments.schedule import SETUP, Schedule, Setup
from plyworks_workers.tournaments.stored import unpack_run


class ReplayPlanner(Planner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._store = JobStore(ledger.redis)
        self._job_id, self._index = ledger.settings["job"], ledger.settings["index"]
        self._is_done = False
        try:
            job = self._store.read(self._job_id)
            self._original = read_one(self._store, job, self._index)
            setup: Setup = self._store.read_part(job.id, "input", SETUP)
        except InputError as error:
            raise JobFailure(str(error)) from None
        if "tuning" in setup:
            raise JobFailure("a tune's games cannot be played again: their records have the values")
        self._settings = job.settings
        players = [setup["players"][it] for it in self._original.contestants]
        if not ledger.settings["command"] and any(
            p.keys() & {"command", "address"} for p in players
        ):
            raise JobFailure("this game's bot has a command or an address, which HTTP cannot use")
        self.is_timed = any(map(is_timed, players))

    def open_task(self, slots: int) -> str | None:
        if self.ledger.open_tasks or self._is_done:
            return None
        table = sorted(self._original.contestants)
        task = GamesTask(
            type="games",
            variant=self._settings["variant"],
            job=self._job_id,
            games=[self._index],
            slice_seconds=0,
            tables=[table] * Schedule(*self._settings["schedule"]).tables,
            have_played=[],
            anew=True,
        )
        return self.ledger.open_task(task)

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        if "failure" in result:
            raise JobFailure(result["failure"])
        (replayed,) = unpack_run(records.load(Run, result["runs"][0]).packed)
        games = [document(self._settings, self._index, it) for it in (self._original, replayed)]
        if self._settings["has_own_roster"]:
            games = [it | {"roster_text": self._settings["variant"][2]} for it in games]
        self.ledger.save_output("games", games)
        self._is_done = True

    def take_apart(self, task: Task) -> bool:
        return False

    def describe(self, task: Task) -> str:
        return f"game {self._index} of job {self._job_id}"

    def save(self) -> Progress:
        return Progress(int(self._is_done), 1, self._is_done)
