"""A position of an OpenSpiel game. The library knows the rules."""

from __future__ import annotations

from functools import cached_property, lru_cache
from random import Random
from typing import Any

import pyspiel

from plyworks_engine.api.faults import LIBRARY_FAULT
from plyworks_engine.api.game import LONGEST_GAME
from plyworks_engine.games.openspiel.display import draw
from plyworks_engine.games.openspiel.loaded_game import LoadedGame
from plyworks_engine.referee import Diagram, Outcome, Position

# The library's messages may hold bytes that are no text.
_LIBRARY_ERRORS = (pyspiel.SpielError, UnicodeDecodeError)


class OpenSpielPosition(Position):
    """Its text is the moves so far, since they are all that the library restores a state from."""

    game: LoadedGame

    def __init__(
        self, game: LoadedGame, state: Any, text: str, plies: int, cut_short_by: str = ""
    ) -> None:
        """Nobody may change the state afterwards."""
        self.game, self.state, self._text, self._plies = game, state, text, plies
        self._cut_short_by = cut_short_by
        self.seats = game.seat_counts[0]
        self.seat = game.seats_of_players[max(state.current_player(), 0)]  # Negative at the end.

    @property
    def text(self) -> str:
        return self._text

    @cached_property
    def actions(self) -> list[int]:
        actions: list[int] = [] if self._cut_short_by else self.state.legal_actions()
        # With three pawns, quoridor lists a square once for each way to jump there.
        return list(dict.fromkeys(actions)) if self.seats == 3 else actions

    @property
    def outcome(self) -> Outcome | None:
        if self.state.is_terminal():
            return _outcome(*self.state.returns())
        if self._cut_short_by:
            return Outcome(None, self._cut_short_by, tuple(range(1, self.seats + 1)))
        return None

    def legal_moves(self) -> list[str]:
        return self.game.notation.words(self.state, self.actions)

    def action(self, move: str) -> int:
        action = self.game.notation.action(self.state, self.actions, move)
        if action is None:  # The library would play it unchecked, and might crash.
            raise self._illegal(move)
        return action

    def after(self, move: str) -> OpenSpielPosition:
        action, text, plies = self.action(move), f"{self._text}:{move}", self._plies + 1
        try:
            state, limit = self.state.child(action), "move limit" * (plies >= LONGEST_GAME)
        except _LIBRARY_ERRORS:  # As in quoridor when a pawn is shut in, and in very long oware.
            state, limit = self.state, LIBRARY_FAULT
        return OpenSpielPosition(self.game, state, text, plies, limit)

    def parse_move(self, text: str) -> str:
        if (move := self.game.notation.read(self.state, self.actions, text.strip())) is None:
            raise self._illegal(text.strip())
        return move

    def playout(self, random: Random) -> Outcome | None:
        """The library's own random player takes every seat, so the whole game runs in C++."""
        if self._cut_short_by:
            return self.outcome
        state, seed = self.state.clone(), random.getrandbits(30)
        bots = [pyspiel.make_uniform_random_bot(it, seed + it) for it in range(self.seats)]
        try:
            returns = pyspiel.evaluate_bots(state, bots, 0)
        except _LIBRARY_ERRORS:
            return None
        plies = self._plies + state.move_number() - self.state.move_number()
        return _outcome(*returns) if plies <= LONGEST_GAME else None

    def diagram(self) -> Diagram:
        return draw(self, self.game.library_name, str(self.state))


@lru_cache(maxsize=1_024)
def _outcome(*returns: float) -> Outcome:
    """The highest return wins, and seats that share it draw."""
    best = tuple(seat for seat, it in enumerate(returns, 1) if it == max(returns))
    details = {"returns": [it + 0.0 for it in returns]}  # Without a minus zero.
    if len(best) == 1:
        return Outcome(best[0], "the rules", details=details)
    return Outcome(None, "the rules", best, details)
