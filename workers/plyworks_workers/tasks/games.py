"""The task that plays some of a job's games, one after another."""

import socket
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial, reduce
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NotRequired, TypedDict, cast

from plyworks_engine.api.game import Game, Variant
from plyworks_engine.games import open_game
from plyworks_workers.host.speed import host_speed
from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.port_clashes import require_no_clash
from plyworks_workers.players.record import GameRecord
from plyworks_workers.players.referee import GameSettings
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
    Seating,
    Setup,
    seated,
)
from plyworks_workers.tournaments.spsa import Spsa, opening_of
from plyworks_workers.tournaments.stored import (
    LONGEST_RUN,
    InheritedGames,
    StoredGame,
    pack_run,
    scorers_of,
)

if TYPE_CHECKING:
    from plyworks_workers.tournaments.kernel_games import KernelGames

_KNOWN_TO_THE_LOOP = {"name", "kind", "depth", "nodes", "weights", "options"}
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
    inherited: NotRequired[list[int]]  # The chunks to inherit from, since the setup's may be old.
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
    if clash := _port_clash(context, task["job"]):
        return {"nodes": 0, "runs": [], "played": 0, "failure": clash}
    with GameRunner(context, task["job"]) as runner:
        try:
            runner.build(_players_to_build(task, _setup(context.store, task["job"])))
            batch = Batch(task, context, runner)
            deadline = time.monotonic() + task["slice_seconds"]
            games = batch.play(task["games"], deadline)
        except PlayerError as error:
            return {"nodes": 0, "runs": [], "played": 0, "failure": str(error)}
        if len(games) < len(task["games"]) or _has_games_to_deal(context.store, task["job"]):
            runner.keep_bots()
        nodes, notices = batch.nodes, runner.notices
    context.raise_if_stopped()
    return {
        "nodes": nodes,
        "runs": [it._asdict() for it in runs_of(task["games"], games)],
        "played": len(games),
        "inherited": batch.inherited,
        "notices": notices,
        "whole": runner.whole_options,
    }


def _players_to_build(task: GamesTask, setup: Setup) -> list[Player]:
    """A league has too many builds to make them all, so it makes those that the task seats."""
    if not setup.get("is_league"):
        return setup["players"]
    return [setup["players"][it] for table in task["tables"] or () for it in table]


def runs_of(indexes: list[int], games: list[StoredGame]) -> Iterator[Run]:
    first = 0
    for end in range(1, len(games) + 1):
        if end == len(games) or indexes[end] != indexes[end - 1] + 1 or end - first == LONGEST_RUN:
            yield Run(indexes[first], pack_run(games[first:end]))
            first = end


class Batch:
    """Plays one task's games, with this host's speed and bots."""

    def __init__(self, task: GamesTask, context: TaskContext, runner: GameRunner) -> None:
        setup = _setup(context.store, task["job"])
        self.inherited = 0
        self._setup, self._context, self._runner = setup, context, runner
        self._schedule = Schedule(*setup["schedule"])
        self._tables = task["tables"] or setup["tables"]
        read_input = partial(_read_input, context.store, task["job"])
        variant, thread = Variant(*task["variant"]), threading.get_ident()
        self._openings = _openings(context.store, task["job"], variant, thread)
        self._game = open_game(variant)
        self._parse = lru_cache(maxsize=1)(self._game.parse_position)
        self._last_opening = self._schedule.fixture(max(task["games"])).opening
        chunks = [] if task.get("anew") else task.get("inherited", setup.get("inherited", []))
        self._inherited_games = InheritedGames(chunks, read_input)

        self._about: dict[str, Any] = {"host": socket.gethostname()}
        self._players = players = list(setup["players"])
        for contestant in task["have_played"]:
            players[contestant] = players[contestant] | {"has_played": True}
        if not setup["keeps_scores"]:
            self._about["host_speed"] = host_speed()
        if setup.get("scale_clocks"):
            scale = self._about["time_scale"] = round(1 / self._about["host_speed"], 3)
            players[:] = [with_scaled_time(player, scale) for player in players]
        whole = task.get("whole", ())
        self._spsa = Spsa(setup["tuning"], setup["seed"], whole) if "tuning" in setup else None
        self._values = task.get("values", [])
        self._seating_at = cache(self._seating)
        self._cycle = self._schedule.tables * self._schedule.games_a_pair  # Games an opening.
        self._may_inherit = bool(chunks)
        self._in_loop = _contestants_for_the_loop(self._game, setup)
        self._kernel_games: KernelGames | None = None

    @property
    def nodes(self) -> int:
        return self._runner.nodes + (self._kernel_games.nodes if self._kernel_games else 0)

    def play(self, indexes: list[int], deadline: float) -> list[StoredGame]:
        """The first so many games. After the deadline it begins none but the first."""
        games: list[StoredGame] = []
        for is_for_the_loop, group in self._groups(indexes):
            step = LONGEST_RUN if is_for_the_loop else 1
            for first in range(0, len(group), step):
                if games and time.monotonic() > deadline:
                    return games
                due = len(games) + len(some := group[first : first + step])
                games += self._by_loop(some, deadline) if is_for_the_loop else [self._one(*some)]
                if len(games) < due:
                    return games
        return games

    def _groups(self, indexes: list[int]) -> Iterable[tuple[bool, list[int]]]:
        if len(self._in_loop) == len(self._players) and not self._may_inherit:
            return [(True, indexes)]
        return ((it, list(group)) for it, group in groupby(indexes, self._is_for_the_loop))

    def _is_for_the_loop(self, index: int) -> bool:
        contestants = self._seating_at(index % self._cycle).contestants
        return self._in_loop.issuperset(contestants) and not self._inheritance(index)

    def _inheritance(self, index: int) -> StoredGame | None:
        """A Swiss or a knockout that has started again may pair others for this game."""
        game = self._inherited_games.get(index)
        is_same = game and game.contestants == self._seating_at(index % self._cycle).contestants
        return game if is_same else None

    def _seating(self, index: int) -> Seating:
        fixture = self._schedule.fixture(index)
        contestants = seated(self._tables[fixture.table], fixture.seating)
        return Seating(contestants, [self._players[it] for it in contestants], self._about)

    def _fixture(self, index: int) -> tuple[Seating, int]:
        """Who plays the game, and the number of its opening."""
        number, place = divmod(index, self._cycle)
        seating = self._seating_at(place)
        if (spsa := self._spsa) is None:
            return seating, number
        (contestants, players, about), pair = seating, self._schedule.fixture(index).pair
        trials = [spsa.trial(self._values, pair, it) for it in contestants]
        number = opening_of(number, contestants)
        kept = {"options": trials} if len(spsa.parameters) <= _MOST_KEPT_VALUES else {}
        players = list(map(spsa.equipped, players, trials))
        return Seating(contestants, players, about | kept | {"opening": number}), number

    def _by_loop(self, indexes: list[int], deadline: float) -> list[StoredGame]:
        from plyworks_workers.tournaments.kernel_games import Fixtures, KernelGames

        if self._kernel_games is None:
            only_scores = self._setup["keeps_scores"]
            self._kernel_games = KernelGames(self._context, self._runner, self._game, only_scores)
        seatings, numbers = zip(*map(self._fixture, indexes), strict=True)
        if drawn := self._openings.by_kernel(numbers):
            fixtures = Fixtures(indexes, seatings, [drawn[0]] * len(indexes), drawn[1])
        else:
            openings = list(map(self._opening, seatings, numbers))
            fixtures = Fixtures(indexes, seatings, openings, None)
        return self._kernel_games.play(fixtures, deadline - time.monotonic())

    def _opening(self, seating: Seating, number: int) -> Opening:
        self._context.raise_if_stopped()
        return self._openings.get(number, seating.contestants, self._last_opening)

    def _one(self, index: int) -> StoredGame:
        """A game that is inherited, or else one that the referee runs."""
        if game := self._inheritance(index):
            self.inherited += 1
            return game
        return self.by_referee(index)

    def players_of(self, index: int) -> list[Player]:
        return self._seating_at(index % self._cycle).players

    def openings_of(self, indexes: list[int]) -> Iterator[Opening]:
        """Drawn in the way that `play` would draw them, so that its cache serves."""
        for is_for_the_loop, group in self._groups(indexes):
            seatings, numbers = zip(*map(self._fixture, group), strict=True)
            if not (is_for_the_loop and (drawn := self._openings.by_kernel(numbers))):
                yield from map(self._opening, seatings, numbers)
                continue
            (text, _, start), kernel = drawn[0], self._context.engine().game_loop(self._game).kernel
            for row in drawn[1].tolist():
                moves = [kernel.write_move(start, it) for it in row if it]
                yield Opening(text, moves, reduce(lambda at, move: at.after(move), moves, start))

    def by_referee(self, index: int, opening: Opening | None = None) -> StoredGame:
        setup, (seating, number) = self._setup, self._fixture(index)
        (contestants, by_seat, about), opening = seating, opening or self._opening(seating, number)
        start, moves = opening.position, []
        if opening.moves and start.game.repeats and not setup["target"]:
            # The opening's positions count towards a repetition, so the players must see them.
            start, moves = self._parse(opening.start), opening.moves
        seed = setup["seed"] << 40 | index
        if setup["seeds_by_table"]:
            seed = self._schedule.seed(setup["seed"], self._schedule.fixture(index), contestants)
        keeps_log = setup.get("log", False)
        # A game that repeats exactly keeps no times, so that its record does too.
        keeps_times = keeps_log or any(is_timed(it) or is_outside(it) for it in by_seat)
        settings = GameSettings(setup.get("adjudication"), keeps_times, keeps_log)
        record = self._runner.play(start, by_seat, seed, setup["target"], True, settings, moves)
        if any(map(keeps_lines, by_seat)):
            lines = [(value and value.lines) or None for value in record.values or ()]
            about = about | {"lines": [None] * len(opening.moves) + lines}
        return _stored_game(contestants, opening, record, about, setup["keeps_scores"])


def _contestants_for_the_loop(game: Game, setup: Setup) -> set[int]:
    """Those whose games against each other the compiled loop can play."""
    needs_referee = setup["target"] or setup.get("adjudication") or setup.get("log")
    # A kernel's keys cannot tell a repetition.
    if needs_referee or game.repeats or not game.has_kernel_for("score"):
        return set()
    return {
        contestant
        for contestant, it in enumerate(setup["players"])
        if it["kind"] == "engine" and it.keys() <= _KNOWN_TO_THE_LOOP and not is_timed(it)
    }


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
    scorers = scorers_of(record.winner, record.drawn_seats)
    moves = " ".join(opening.moves + record.moves)
    return StoredGame(contestants, opening.start, moves, before, scorers, record.reason, extras)
