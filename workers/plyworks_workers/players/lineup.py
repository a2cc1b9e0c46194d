"""The players of one task: made when first needed, kept between its games, and ended with it."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from plyworks_engine.compilation import compile_kernels
from plyworks_engine.game import Position
from plyworks_engine.kamisado.match import LENGTHS, Match, begin_match
from plyworks_engine.kamisado.position import KamisadoPosition
from plyworks_workers.players.bench import Bench
from plyworks_workers.players.built_in import BookLookup, EnginePlayer, RandomMover
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.record import GameRecord
from plyworks_workers.players.referee import Referee
from plyworks_workers.players.settings import Player
from plyworks_workers.players.table import Contestant, Table

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_LENGTH_NAMES = {points: name for name, points in LENGTHS.items()}
_MAX_IDLE_BOTS = 4


class Lineup:
    def __init__(self, bench: Bench, job_id: str = "") -> None:
        self._bench = bench
        self._job_id = job_id
        self._contestants: dict[str, list[Contestant]] = {}  # Several, if a player meets itself.
        self._recent_bots: list[Contestant] = []
        self._engines: dict[int, Engine] = {}  # By table size, where a player has its own.
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def nodes(self) -> int:
        return sum(each.nodes for group in self._contestants.values() for each in group)

    def play(
        self,
        start: Position,
        players: Sequence[Player],
        seed: int,
        target: int | None = None,
        values: bool = False,
    ) -> GameRecord:
        """One game with the players by seat, or with a `target` of points one Kamisado match."""
        if len(players) != start.seats:
            raise ValueError(f"{len(players)} players cannot fill {start.seats} seats")
        seated: list[Contestant] = []
        for player in players:
            seated.append(self._contestant(player, start, seated))
        table = Table(start, players, _match(start, target))
        referee = Referee(table, seated, self._bench, values)
        bots = [each for each in seated if each.player["kind"] == "bot"]
        if not bots:
            return referee.play(seed)
        self._end_idle_bots(bots)
        return referee.play(seed)

    def _contestant(self, player: Player, start: Position, taken: list[Contestant]) -> Contestant:
        group = self._contestants.setdefault(player["name"], [])
        for contestant in group:
            if contestant not in taken and contestant.player == player:
                return contestant
        group.append(self._create(player, start))
        self._cleanup.callback(group[-1].close)
        return group[-1]

    def _create(self, player: Player, start: Position) -> Contestant:
        if player["kind"] == "random":
            return RandomMover(player)
        if player["kind"] == "engine":
            compile_kernels(start.game.name)
            return EnginePlayer(player, self._engine(player), self._book(player))
        raise PlayerError(f"bot {player['name']!r} cannot be run: this release has no bots")

    def _book(self, player: Player) -> BookLookup | None:
        if "book" in player:
            raise PlayerError(f"player {player['name']!r} has a book, which cannot be read")
        return None

    def _engine(self, player: Player) -> Engine:
        from plyworks_engine.engine import DEFAULT_TABLE_MB, Engine

        size = player.get("table_mb", DEFAULT_TABLE_MB)
        if size == DEFAULT_TABLE_MB:
            return self._bench.engine()
        if size not in self._engines:
            self._engines[size] = Engine(size)
            self._stop_with_bench(self._engines[size])
        return self._engines[size]

    def _stop_with_bench(self, engine: Engine) -> None:
        """The bench stops only its own engine."""
        closed = threading.Event()

        def watch() -> None:
            while not closed.wait(0.05):
                if self._bench.stopped.is_set():
                    engine.stop()

        threading.Thread(target=watch, daemon=True).start()
        self._cleanup.callback(closed.set)

    def _end_idle_bots(self, playing: list[Contestant]) -> None:
        """A task that goes through twenty bots does not keep twenty programs in memory."""
        idle = [each for each in self._recent_bots if each not in playing]
        for contestant in idle[:-_MAX_IDLE_BOTS]:
            contestant.close()
        self._recent_bots = idle[-_MAX_IDLE_BOTS:] + playing


def _match(start: Position, target: int | None) -> Match | None:
    if target is None:
        return None
    assert isinstance(start, KamisadoPosition)
    return begin_match(_LENGTH_NAMES[target], start)
