"""The players that run inside the worker: our engine and the random mover."""

from __future__ import annotations

import time
from random import Random
from typing import TYPE_CHECKING

from plyworks_engine.values.findings import Finding, Limits
from plyworks_workers.players.base import BasePlayer, GameInProgress
from plyworks_workers.players.book_moves import book_move
from plyworks_workers.players.clocks import thinking_time
from plyworks_workers.players.move_choice import choose_move, valued_moves
from plyworks_workers.players.record import Value
from plyworks_workers.players.settings import Player

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine
    from plyworks_engine.weights.tuning import Tuning
    from plyworks_workers.books.lookup import RootedLookup

# A search that ends this long after its deadline was suspended, and lost its time to that.
_SUSPENSION_SECONDS = 0.5


class RandomMover(BasePlayer):
    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        self._random = Random(seed)

    def choose(self, ongoing: GameInProgress) -> str:
        return self._random.choice((ongoing.match or ongoing.position).legal_moves())


class EnginePlayer(BasePlayer):
    def __init__(
        self, player: Player, engine: Engine, book: RootedLookup | None, tuning: Tuning
    ) -> None:
        super().__init__(player)
        self._engine = engine
        self._book = book
        self._tuning = tuning
        self._limits = Limits(player.get("depth"), player.get("nodes"), player.get("time"))
        self._variety = player.get("variety", 0)
        self._random_plies = player.get("random_plies", 0)
        self._lines = player.get("lines", 1)
        self._is_timed = "time" in player or "clock" in player
        self._random: Random | None = None

    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        self._seat = seat
        if self._variety or self._random_plies:  # Seeding costs as much as a move.
            self._random = Random(seed)

    def choose(self, ongoing: GameInProgress) -> str:
        self._engine.tune(self._tuning)  # Other players may share the engine.
        known = self._book and book_move(
            self._book, ongoing.position, ongoing.history, self._tuning
        )
        if known and known.spares(self._limits):
            move, found = known.choice
            if clock := ongoing.clocks.get(self._seat):
                clock.charge(0)
        else:
            own = self._search_in_time(ongoing) if self._is_timed else self._search(ongoing)
            move, found = known.or_better(own) if known else own
        self.nodes += found.nodes
        if self._random and len(ongoing.moves) < self._random_plies:
            move = self._random.choice((ongoing.match or ongoing.position).legal_moves())
        lines = valued_moves(found, self._lines) if self._lines > 1 or move != found.pv[0] else ()
        self.value = Value(found.score, found.depth, found.nodes, lines)
        return move

    def _search(self, ongoing: GameInProgress, limits: Limits | None = None) -> tuple[str, Finding]:
        limits = limits or self._limits
        return choose_move(
            self._engine,
            ongoing.position,
            limits,
            self._random,
            self._variety,
            ongoing.match,
            ongoing.history,
            self._lines,
        )

    def _search_in_time(self, ongoing: GameInProgress) -> tuple[str, Finding]:
        """Searches within the time limit.

        The search checks the clock itself, so any overrun is the machine's fault and is not
        charged.
        """
        clock = ongoing.clocks.get(self._seat)
        seconds = self.player.get("time", 0.0)
        if clock:
            seconds = thinking_time(clock.remaining, clock.control.increment, clock.moves_to_go)
        for _ in range(3):
            started = time.monotonic()
            choice = self._search(ongoing, self._limits._replace(seconds=seconds))
            elapsed = time.monotonic() - started
            if elapsed < seconds + _SUSPENSION_SECONDS:
                break
        if clock:
            clock.charge(min(elapsed, seconds))
        return choice
