"""The task that plays some of a job's games, one after another."""

import time
from collections import deque
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from plyworks_engine.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.lineup import Lineup
from plyworks_workers.players.port_clashes import require_no_clash
from plyworks_workers.players.record import GameRecord
from plyworks_workers.players.stable import Stable
from plyworks_workers.queue import keys, records
from plyworks_workers.queue.connection import Redis
from plyworks_workers.tournaments.openings import Opening, Openings
from plyworks_workers.tournaments.plain_games import plain_limits, play_plain
from plyworks_workers.tournaments.schedule import Schedule, seated
from plyworks_workers.tournaments.setup import SETUP, Setup
from plyworks_workers.tournaments.stored import StoredGame, pack_run
from plyworks_workers.workbench import Stopped, Workbench

_WITHOUT_CLASHES: deque[str] = deque(maxlen=100)  # The IDs of jobs.


class GamesTask(TypedDict):
    type: Literal["games"]
    variant: Variant
    job: str  # Whose input holds the setup.
    games: list[int]
    slice_seconds: float  # After this long it starts no further game.
    tables: list[list[int]] | None  # Instead of the setup's.
    have_played: list[int]  # The bots that have a game in this job.


class Run(NamedTuple):
    """Games with consecutive indexes, packed as they will be stored."""

    first: int
    packed: bytes


class GamesResult(TypedDict):
    nodes: int
    runs: list[records.Fields]  # Each a `Run`. They hold the first so many games.
    played: int
    failure: NotRequired[str]  # Of a player that cannot play at all, which ends the job.


def run(task: GamesTask, workbench: Workbench) -> GamesResult:
    deadline = time.monotonic() + task["slice_seconds"]
    setup = _setup(workbench.redis, task["job"])
    schedule, tables = Schedule(*setup["schedule"]), task["tables"] or setup["tables"]
    read_input = partial(_read_input, workbench.redis, task["job"])
    openings = Openings(open_game(Variant(*task["variant"])), setup, read_input)
    players = list(setup["players"])
    for contestant in task["have_played"]:
        players[contestant] = players[contestant] | {"has_played": True}
    target, keeps_scores = setup["target"], setup["keeps_scores"]
    plain = [None if target else plain_limits(player) for player in players]

    if clash := _port_clash(workbench, task["job"]):
        return {"nodes": 0, "runs": [], "played": 0, "failure": clash}

    runs: list[tuple[int, list[StoredGame]]] = []
    nodes = 0
    with Lineup(workbench, task["job"]) as lineup:
        for index in task["games"]:
            if runs and time.monotonic() > deadline:
                break
            fixture = schedule.fixture(index)
            contestants = seated(tables[fixture.table], fixture.seating)
            opening = openings.get(fixture.opening, contestants)
            limits = [found for it in contestants if (found := plain[it])]
            if len(limits) == len(contestants):
                record, searched = play_plain(workbench, opening.position, limits, keeps_scores)
                nodes += searched
            else:
                by_seat, seed = [players[it] for it in contestants], setup["seed"] << 40 | index
                try:
                    record = lineup.play(opening.position, by_seat, seed, target, keeps_scores)
                except PlayerError as error:
                    return {"nodes": 0, "runs": [], "played": 0, "failure": str(error)}
            if not runs or runs[-1][0] + len(runs[-1][1]) != index:
                runs.append((index, []))
            runs[-1][1].append(_stored(contestants, opening, record))
        nodes += lineup.nodes
    workbench.raise_if_stopped()
    packed: list[records.Fields] = [Run(first, pack_run(games))._asdict() for first, games in runs]
    return {"nodes": nodes, "runs": packed, "played": sum(len(games) for _, games in runs)}


def _stored(contestants: list[int], opening: Opening, record: GameRecord) -> StoredGame:
    before = len(opening.moves)
    extras: dict[str, Any] = {}
    for name, faults in (("forfeits", record.forfeits), ("faults", record.faults)):
        if faults:
            extras[name] = [fault._replace(ply=before + fault.ply) for fault in faults]
    if record.points:
        extras["match_points"] = record.points
    if record.values is not None:
        extras["scores"] = [None] * before + [value and value.score for value in record.values]
    scoring_seats = (record.winner,) if record.winner else record.drawn_seats
    scorers = sum(1 << (seat - 1) for seat in scoring_seats)
    moves = " ".join(opening.moves + record.moves)
    return StoredGame(contestants, opening.start, moves, before, scorers, record.reason, extras)


def _port_clash(workbench: Workbench, job_id: str) -> str:
    """Each worker makes sure before its first game of a job."""
    setup = _setup(workbench.redis, job_id)
    if job_id not in _WITHOUT_CLASHES:
        tables = setup["tables"] or [list(range(len(setup["players"])))]
        try:
            require_no_clash(Stable(workbench, job_id), setup["players"], tables)
        except PlayerError as error:
            return str(error)
        _WITHOUT_CLASHES.append(job_id)
    return ""


@lru_cache(maxsize=4)
def _setup(redis: Redis, job_id: str) -> Setup:
    setup: Setup = _read_input(redis, job_id, SETUP)
    return setup


def _read_input(redis: Redis, job_id: str, name: str) -> Any:
    record = redis.hget(keys.job(job_id, "input"), name)
    if record is None:  # The job has been deleted.
        raise Stopped
    return records.unpack(record)
