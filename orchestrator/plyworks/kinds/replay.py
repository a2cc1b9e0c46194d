"""The kind `replay`: one game of another job, played again from the same opening and seed."""

from collections.abc import Callable
from itertools import takewhile
from typing import Annotated, Any

from pydantic import Field

from plyworks.jobs.kind import JobKind, totals
from plyworks.jobs.planner import JobFailure, Planner, Progress
from plyworks.jobs.specification import Specification, option
from plyworks.kinds.tournament.games_view import Document, ending, heading
from plyworks.kinds.tournament.specification import MAX_GAMES
from plyworks.kinds.tournament.stored import document, read_one, require_games
from plyworks.present.blocks import Block, Board, details, note, section, span, where_of
from plyworks.present.words import counted
from plyworks.results import ReplayResult
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.errors import InputError
from plyworks_workers.players.settings import Player, is_timed
from plyworks_workers.tournaments.schedule import SETUP, Schedule, Setup
from plyworks_workers.tournaments.stored import unpack_run


class ReplaySpecification(Specification):
    job: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")] = option("The job that played it.", ...)
    index: Annotated[int, Field(ge=0, lt=MAX_GAMES)] = option("The game's, counted from 0.", ...)
    command: bool = option("It may run that job's commands and reach its bots.", False, local=True)


def players_to_replay(store: JobStore, job: JobRecord) -> list[Player]:
    """The job's players. It raises if the job has no games that can be played again."""
    require_games(job)
    setup: Setup = store.read_part(job.id, "input", SETUP)
    if "tuning" in setup:
        raise InputError("a tune's games cannot be played again: their records have the values")
    return setup["players"]


def needs_local_access(player: Player) -> bool:
    return bool(player.keys() & {"command", "address"})


class ReplayPlanner(Planner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._store = JobStore(ledger.redis)
        self._job_id, self._index = ledger.settings["job"], ledger.settings["index"]
        self._is_done = False
        try:
            job = self._store.read(self._job_id)
            self._original = read_one(self._store, job, self._index)
            everybody = players_to_replay(self._store, job)
        except InputError as error:
            raise JobFailure(str(error)) from None
        self._settings = job.settings
        players = [everybody[it] for it in self._original.contestants]
        if not ledger.settings["command"] and any(map(needs_local_access, players)):
            raise JobFailure("this game's bot has a command or an address, which HTTP cannot use")
        self.is_timed = any(map(is_timed, players))

    def open_task(self, slots: int) -> str | None:
        from plyworks_workers.tasks.games import GamesTask  # It loads NumPy, which is slow.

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
        from plyworks_workers.tasks.games import Run

        if "failure" in result:
            raise JobFailure(result["failure"])
        (replayed,) = unpack_run(Run(**result["runs"][0]).packed)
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


class ReplayKind(JobKind[ReplaySpecification, ReplayResult]):
    specification = ReplaySpecification
    task_types = ("games",)
    result = ReplayResult

    def prepare(self, spec: ReplaySpecification) -> Submission:
        return Submission(
            "replay", f"game {spec.index} of job {spec.job}", 1, spec.model_dump(), {}
        )

    def admit(self, store: JobStore, submission: Submission) -> None:
        players_to_replay(store, store.read(submission.settings["job"]))

    def planner(self) -> Callable[[Ledger], Planner]:
        return ReplayPlanner

    def report(self, store: JobStore, job: JobRecord) -> ReplayResult:
        stored, replayed = store.read_part(job.id, "output", "games") or (None, None)
        identical = shared = None
        if stored and replayed:
            identical = all(stored[key] == replayed[key] for key in ("moves", "points", "reason"))
            both = zip(stored["moves"], replayed["moves"], strict=False)
            shared = len(list(takewhile(lambda moves: moves[0] == moves[1], both)))
        return {
            "job": job.settings["job"],
            "index": job.settings["index"],
            "identical": identical,
            "shared_plies": shared,
            "stored": stored,
            "replayed": replayed,
            **totals(job),
        }

    def present(self, result: Document) -> list[Block]:
        game, stored = result["replayed"], result["stored"]
        origin = f"The stored game is game {result['index']} of job {result['job']}."
        back = details(note(span(origin, link={"job": result["job"], "game": result["index"]})))
        if game is None:
            return [note("The game has not been played again yet."), back]
        told = [heading(game), " ".join(game["moves"]), *ending(game)]
        again = section("Played again", *map(note, told), details(_board(game)))
        if result["identical"]:
            return [again, note("It is identical to the stored game.", tone="good"), back]
        shared = counted(result["shared_plies"], "ply", "plies")
        return [
            again,
            note(f"It differs from the stored game after {shared}.", tone="warn"),
            section("As stored", _board(stored), *map(note, ending(stored)), detail=True),
            back,
        ]


def _board(game: Document) -> Board:
    where = where_of(game, game["start"])
    where["moves"] = game["moves"]
    if "match" in game:
        where["match"] = game["match"]
    where["forfeits"] = [
        {key: it[key] for key in ("ply", "seat", "reason")} for it in game.get("forfeits", ())
    ]
    return {"type": "board", "where": where, "players": game["players"]}


KIND = ReplayKind()
