"""The task that plays some of a job's games, one after another."""

import socket
import threading
import time
from collections import deque
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict, cast

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.api.repetition import played_on
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from plyworks_workers.host.speed import host_speed
from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.port_clashes import require_no_clash
from plyworks_workers.players.record import GameRecord, Value
from plyworks_workers.players.referee import GameSettings, RepetitionCounter
from plyworks_workers.players.settings import (
    Player,
    is_outside,
    is_timed,
    keeps_lines,
    with_scaled_time,
)
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import Stopped, TaskContext
from plyworks_workers.protocol.store import TaskStore
from plyworks_workers.tournaments.distinct_openings import Cache, Opening
from plyworks_workers.tournaments.openings import Openings
from plyworks_workers.tournaments.schedule import (
    ALL_DEALT,
    SETUP,
    Schedule,
    Setup,
    seated,
)
from plyworks_workers.tournaments.spsa import Spsa, opening_of
from plyworks_workers.tournaments.stored import InheritedGames, StoredGame, pack_run

_MOST_KEPT_VALUES = 200  # More of a tune's values would outweigh its games many times over.
_WITHOUT_CLASHES: deque[str] = deque(maxlen=100)  # The IDs of jobs.


class GamesTask(TypedDict):
    type: Literal["games"]
    variant: Variant
    job: str  # This job's input holds the setup.
    games: list[int]
    slice_seconds: float  # After this long it starts no further game.
    tables: list[list[int]] | None  # Pairings to use instead of the setup's.
    have_played: list[int]  # The bots that have a game in this job.
    anew: NotRequired[bool]  # Whether to play inherited games again.
    values: NotRequired[list[float]]  # A tune's current parameter values.
    whole: NotRequired[list[str]]  # The tuned options that the bot declares as integers.


class Run(NamedTuple):
    """Games with consecutive indexes, packed as they will be stored."""

    first: int
    packed: bytes


class GamesResult(TypedDict):
    nodes: int
    runs: list[dict[str, Any]]  # Each a `Run`. They hold the first so many games.
    played: int
    inherited: NotRequired[int]  # How many of the played games were inherited.
    notices: NotRequired[list[str]]
    whole: NotRequired[list[str]]  # The tuned options that the bot declares as integers.
    failure: NotRequired[str]  # Why a player cannot play at all. This ends the job.


def run(task: GamesTask, context: TaskContext) -> GamesResult:
    setup = _setup(context.store, task["job"])
    if clash := _port_clash(context, task["job"]):
        return {"nodes": 0, "runs": [], "played": 0, "failure": clash}
    runs: list[tuple[int, list[StoredGame]]] = []
    with GameRunner(context, task["job"]) as runner:
        try:
            batch = _Batch(task, setup, context, runner)
            deadline = time.monotonic() + task["slice_seconds"]
            for index in task["games"]:
                if runs and time.monotonic() > deadline:
                    break
                game = batch.play(index)
                if not runs or runs[-1][0] + len(runs[-1][1]) != index:
                    runs.append((index, []))
                runs[-1][1].append(game)
        except PlayerError as error:
            return {"nodes": 0, "runs": [], "played": 0, "failure": str(error)}
        played = sum(len(games) for _, games in runs)
        if played < len(task["games"]) or _has_games_to_deal(context.store, task["job"]):
            runner.keep_bots()
        nodes, notices = batch.nodes + runner.nodes, runner.notices
    context.raise_if_stopped()
    packed: list[dict[str, Any]] = [Run(first, pack_run(games))._asdict() for first, games in runs]
    return {
        "nodes": nodes,
        "runs": packed,
        "played": played,
        "inherited": batch.inherited,
        "notices": notices,
        "whole": runner.whole_options,
    }


class _Batch:
    """Plays one task's games, with this host's speed and bots."""

    def __init__(
        self, task: GamesTask, setup: Setup, context: TaskContext, runner: GameRunner
    ) -> None:
        self.nodes = 0  # Of the plain games.
        self.inherited = 0
        self._setup, self._context, self._runner = setup, context, runner
        self._schedule = Schedule(*setup["schedule"])
        self._tables = task["tables"] or setup["tables"]
        read_input = partial(_read_input, context.store, task["job"])
        variant, thread = Variant(*task["variant"]), threading.get_ident()
        self._openings = _openings(context.store, task["job"], variant, thread)
        self._parse = lru_cache(maxsize=1)(open_game(variant).parse_position)
        self._last_opening = self._schedule.fixture(max(task["games"])).opening
        chunks = [] if task.get("anew") else setup.get("inherited", [])
        self._inherited_games = InheritedGames(chunks, read_input)
        runner.build(setup["players"])

        self._about: dict[str, Any] = {"host": socket.gethostname()}
        self._players = players = list(setup["players"])
        for contestant in task["have_played"]:
            players[contestant] = players[contestant] | {"has_played": True}
        if not setup["keeps_scores"]:
            self._about["host_speed"] = host_speed()
        if setup.get("scale_clocks"):
            scale = self._about["time_scale"] = round(1 / self._about["host_speed"], 3)
            players[:] = [with_scaled_time(player, scale) for player in players]
        needs_referee = setup["target"] or setup.get("adjudication") or setup.get("log")
        whole = task.get("whole", ())
        self._spsa = Spsa(setup["tuning"], setup["seed"], whole) if "tuning" in setup else None
        self._values = task.get("values", [])
        needs_referee = needs_referee or self._spsa is not None
        self._plain = [None if needs_referee else plain_limits(player) for player in players]

    def play(self, index: int) -> StoredGame:
        if game := self._inherited_games.get(index):
            self.inherited += 1
            return game
        setup, fixture = self._setup, self._schedule.fixture(index)
        contestants = seated(self._tables[fixture.table], fixture.seating)
        by_seat, about, number = (
            [self._players[it] for it in contestants],
            self._about,
            fixture.opening,
        )
        if spsa := self._spsa:
            trials = [spsa.trial(self._values, fixture.pair, it) for it in contestants]
            by_seat = list(map(spsa.equipped, by_seat, trials))
            number = opening_of(number, contestants)
            kept = {"options": trials} if len(spsa.parameters) <= _MOST_KEPT_VALUES else {}
            about = about | kept | {"opening": number}
        opening = self._openings.get(number, contestants, self._last_opening)
        limits = [found for it in contestants if (found := self._plain[it])]
        start, moves = opening.position, []
        if opening.moves and start.game.repeats and not setup["target"]:
            # The opening's positions count towards a repetition, so the players must see them.
            start, moves = self._parse(opening.start), opening.moves
        if len(limits) == len(contestants):
            record, searched = play_plain(self._context, start, limits, moves)
            self.nodes += searched
        else:
            seed = setup["seed"] << 40 | index
            if setup["seeds_by_table"]:
                seed = self._schedule.seed(setup["seed"], fixture, contestants)
            keeps_log = setup.get("log", False)
            # A game that repeats exactly keeps no times, so that its record does too.
            keeps_times = keeps_log or any(is_timed(it) or is_outside(it) for it in by_seat)
            settings = GameSettings(setup.get("adjudication"), keeps_times, keeps_log)
            record = self._runner.play(start, by_seat, seed, setup["target"], True, settings, moves)
            if any(map(keeps_lines, by_seat)):
                lines = [(value and value.lines) or None for value in record.values or ()]
                about = about | {"lines": [None] * len(opening.moves) + lines}
        return _stored_game(contestants, opening, record, about, setup["keeps_scores"])


def _has_games_to_deal(store: TaskStore, job_id: str) -> bool:
    """Without more games the bots quit now, so that their files are saved when the job ends."""
    [record] = store.read(job_id, "plan", [ALL_DEALT])
    return record is not None and not records.unpack(record)


def _port_clash(context: TaskContext, job_id: str) -> str:
    """Why the job's bots cannot share this host, if so. A worker checks each job once."""
    setup = _setup(context.store, job_id)
    if job_id not in _WITHOUT_CLASHES:
        tables = setup["tables"] or [list(range(len(setup["players"])))]
        try:
            require_no_clash(BotManager(context, job_id), setup["players"], tables)
        except PlayerError as error:
            return str(error)
        _WITHOUT_CLASHES.append(job_id)
    return ""


@lru_cache(maxsize=4)
def _setup(store: TaskStore, job_id: str) -> Setup:
    return cast(Setup, _read_input(store, job_id, SETUP))


@lru_cache(maxsize=4)
def _openings(store: TaskStore, job_id: str, variant: Variant, thread: int) -> Openings:
    """Kept between a thread's tasks, since it knows which openings have been used."""
    read_input = partial(_read_input, store, job_id)
    return Openings(open_game(variant), _setup(store, job_id), read_input, Cache(store, job_id))


def _read_input(store: TaskStore, job_id: str, name: str) -> Any:
    [record] = store.read(job_id, "input", [name])
    if record is None:  # The job has been deleted.
        raise Stopped
    return records.unpack(record)


def plain_limits(player: Player) -> Limits | None:
    """None for a player that needs the full referee."""
    if player["kind"] != "engine" or player.keys() - {"name", "kind", "depth", "nodes"}:
        return None
    return Limits(player.get("depth"), player.get("nodes"))


def play_plain(
    context: TaskContext,
    position: Position,
    limits: Sequence[Limits],
    opening_moves: Sequence[str] = (),
) -> tuple[GameRecord, int]:
    """Returns the record and the nodes searched. `limits` are by seat.

    This plays the same game as `GameRunner.play`, for engines with only a depth or node limit. It
    skips the clocks, lives and seeds, which would take a fifth of a shallow game's time.
    """
    analyse, moves, nodes = context.engine().analyse, [], 0
    values: list[Value | None] = []
    history: list[Position] = []
    for move in opening_moves:
        history.append(position)
        position = position.after(move)
    history = list(played_on(position, history))
    visits, repeats = RepetitionCounter(history), position.game.repeats
    while (outcome := visits.outcome(position)) is None:
        found = analyse(
            position, "score", limits[position.seat - 1], keep_tables=False, history=history
        )
        context.raise_if_stopped()
        move = position.parse_move(found.pv[0])  # Our own moves are checked like anybody's.
        moves.append(move)
        nodes += found.nodes
        values.append(Value(found.score, found.depth, found.nodes))
        if repeats:
            history.append(position)
        position = position.after(move)
    ending = outcome.winner, outcome.reason, outcome.drawn_seats
    return GameRecord(moves, *ending, forfeits=[], faults=[], points=None, values=values), nodes


def _stored_game(
    contestants: list[int],
    opening: Opening,
    record: GameRecord,
    about_host: dict[str, Any],
    only_scores: bool,
) -> StoredGame:
    before = len(opening.moves)
    blanks, extras = [None] * before, dict(about_host)
    for name, faults in (("forfeits", record.forfeits), ("faults", record.faults)):
        if faults:
            extras[name] = [fault._replace(ply=before + fault.ply) for fault in faults]
    if record.disputed_ply is not None:
        extras["disputed_ply"] = before + record.disputed_ply
    if record.points:
        extras["match_points"] = record.points
    for place, name in enumerate(("scores",) if only_scores else ("scores", "depths", "nodes")):
        extras[name] = blanks + [value and value[place] for value in record.values or ()]
    if record.times is not None:
        extras["times"] = blanks + record.times
    if record.versions:
        extras["versions"] = record.versions
    if record.log is not None:
        extras["log"] = record.log
    scoring_seats = (record.winner,) if record.winner else record.drawn_seats
    scorers = sum(1 << (seat - 1) for seat in scoring_seats)
    moves = " ".join(opening.moves + record.moves)
    return StoredGame(contestants, opening.start, moves, before, scorers, record.reason, extras)
