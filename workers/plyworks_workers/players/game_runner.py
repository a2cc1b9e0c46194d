"""Plays a task's games. It creates each player when first needed, and reuses it between games."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from plyworks_engine.api.capabilities import Match, Matches
from plyworks_engine.api.game import Position
from plyworks_engine.compiler.loading import compile_kernels
from plyworks_engine.weights.parameters import read_parameters
from plyworks_workers.books.file import Book
from plyworks_workers.books.in_cluster import PINNED, PinnedBook
from plyworks_workers.books.lookup import RootedLookup
from plyworks_workers.players.base import BasePlayer, GameInProgress
from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.built_in import EnginePlayer, RandomMover
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.record import GameRecord
from plyworks_workers.players.referee import DEFAULT_GAME_SETTINGS, GameSettings, Referee
from plyworks_workers.players.settings import Player
from plyworks_workers.protocol.context import Context, TaskContext
from plyworks_workers.protocol.files import fetch_file, fetch_weights

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine
    from plyworks_engine.weights.tuning import Tuning


class GameRunner:
    def __init__(self, context: Context, job_id: str = "") -> None:
        self._context = context
        self._job_id = job_id
        self._players: dict[str, list[tuple[Player, BasePlayer]]] = {}  # By name.
        self._bots = BotManager(context, job_id)
        self._books: dict[str, RootedLookup] = {}
        self._engines: dict[int, Engine] = {}  # By table size, where a player has its own.
        self._cleanup = ExitStack()
        self._cleanup.callback(self._bots.release)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def nodes(self) -> int:
        return sum(each.nodes for group in self._players.values() for _, each in group)

    @property
    def notices(self) -> list[str]:
        """Warnings about the bots, for the job's owner."""
        return self._bots.notices

    @property
    def whole_options(self) -> list[str]:
        """The options being tuned that a bot accepts only as integers."""
        return self._bots.whole_options

    def build(self, players: Sequence[Player]) -> None:
        """Builds the shipped bots first, so that a failed build shows before any game is played."""
        for player in players:
            if "source" in player:
                self._bots.prepare(player)

    def keep_bots(self) -> None:
        """Keeps the bots running after this task, for the job's next one."""
        self._bots.keeps_bots = True

    def play(
        self,
        start: Position,
        players: Sequence[Player],
        seed: int,
        target: int | None = None,
        values: bool = False,
        settings: GameSettings = DEFAULT_GAME_SETTINGS,
        opening_moves: Sequence[str] = (),
    ) -> GameRecord:
        """Plays one game, or one match if a `target` of points is given.

        `players` are by seat. A game goes on after the `opening_moves`, and a match has none.
        """
        if len(players) != start.seats:
            raise ValueError(f"{len(players)} players cannot fill {start.seats} seats")
        seated: list[BasePlayer] = []
        for player in players:
            seated.append(self._player_for(player, start, seated))
        if target and any(player["kind"] == "engine" for player in players):
            compile_kernels(start.game.name, ["score"])  # Later rounds have other kinds of state.
        ongoing = GameInProgress(start, players, _match(start, target), opening_moves)
        referee = Referee(ongoing, seated, self._context, values, settings)
        if not self._bots.has_bots:
            return referee.play(seed)
        with self._bots.game_locks(seated):
            return referee.play(seed)

    def _player_for(self, player: Player, start: Position, taken: list[BasePlayer]) -> BasePlayer:
        if "trial" in player:  # The same process plays on, and is told the new values.
            lasting = player.copy()
            trial = lasting.pop("trial")
            bot = self._player_for(lasting, start, taken)
            bot.player = bot.player | {"trial": trial}
            return bot
        group = self._players.setdefault(player["name"], [])
        for known, instance in group:
            if known == player and (instance not in taken or instance.fills_any_seats):
                return instance
        instance = self._create(player, start)
        group.append((player, instance))
        return instance

    def _create(self, player: Player, start: Position) -> BasePlayer:
        if player["kind"] == "random":
            return RandomMover(player)
        if player["kind"] == "engine":
            engine = self._engine(player)
            engine.prepare(start, "score")
            return EnginePlayer(player, engine, self._book(player), self.tuning(player, start))
        return self._bots.admit(player)

    def tuning(self, player: Player, start: Position) -> Tuning:
        from plyworks_engine.weights.tuning import Tuning

        weights = None
        if digest := player.get("weights"):
            assert isinstance(self._context, TaskContext), "weights come with a job"
            weights = fetch_weights(self._context.store, self._job_id, digest)
        tuning = Tuning(weights, read_parameters(start.game, player.get("options", {})))
        tuning.setting(start)  # Prepared now, before the player's clock runs.
        return tuning

    def _book(self, player: Player) -> RootedLookup | None:
        if (digest := player.get("book")) is None:
            return None
        if digest not in self._books:
            assert isinstance(self._context, TaskContext), "books come with a job"
            if digest.startswith(PINNED):
                self._books[digest] = PinnedBook(self._context.store, self._job_id, digest)
                return self._books[digest]
            path = fetch_file(self._context.store, self._job_id, digest)
            book = Book.open(path, f"the book of player {player['name']!r}")
            self._books[digest] = self._cleanup.enter_context(book)
        return self._books[digest]

    def _engine(self, player: Player) -> Engine:
        from plyworks_engine.engine import DEFAULT_TABLE_MB, Engine

        size = player.get("table_mb", DEFAULT_TABLE_MB)
        if size == DEFAULT_TABLE_MB:
            return self._context.engine()
        if size not in self._engines:
            try:
                self._engines[size] = Engine(size)
            except OSError as error:
                raise PlayerError(
                    f"player {player['name']!r} cannot have a table of {size} MB: {error.strerror}"
                ) from None
            self._stop_with_context(self._engines[size])
        return self._engines[size]

    def _stop_with_context(self, engine: Engine) -> None:
        """Stops this engine with the task, since the context stops only its own engine."""
        closed = threading.Event()

        def watch() -> None:
            while not closed.wait(0.05):
                if self._context.stopped.is_set():
                    engine.stop()

        threading.Thread(target=watch, daemon=True).start()
        self._cleanup.callback(closed.set)


def _match(start: Position, target: int | None) -> Match | None:
    if target is None:
        return None
    names = {points: name for name, points in start.game.match_lengths.items()}
    return Matches.of(start.game).begin_match(names[target], start)
