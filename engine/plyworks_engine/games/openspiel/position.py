"""A position of an OpenSpiel game. The library knows the rules."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, lru_cache
from random import Random
from typing import TYPE_CHECKING, Any

import pyspiel

from plyworks_engine.api.game import LONGEST_GAME
from plyworks_engine.games.openspiel.display import draw
from plyworks_engine.referee import Diagram, IllegalMoveError, Outcome, Position, excerpt

if TYPE_CHECKING:
    from plyworks_engine.games.openspiel.game import OpenSpiel


class OpenSpielPosition(Position):
    """Its text is the moves so far, since they are all that the library restores a state from."""

    game: OpenSpiel

    def __init__(self, game: OpenSpiel, state: Any, text: str, plies: int) -> None:
        """Nobody may change the state afterwards."""
        self.game, self.state, self._text, self._plies = game, state, text, plies
        self.seats = game.seat_counts[0]
        self.seat = max(state.current_player(), 0) + 1  # A finished game has no player.

    @property
    def text(self) -> str:
        return self._text

    @cached_property
    def _actions(self) -> list[int]:
        return self.state.legal_actions() if self._plies < LONGEST_GAME else []

    @property
    def outcome(self) -> Outcome | None:
        if self.state.is_terminal():
            return _outcome(*self.state.returns())
        return self._too_long() if self._plies >= LONGEST_GAME else None

    def _too_long(self) -> Outcome:
        return Outcome(None, "move limit", tuple(range(1, self.seats + 1)))

    def legal_moves(self) -> list[str]:
        return self.game.notation.words(self.state, self._actions)

    def after(self, move: str) -> OpenSpielPosition:
        action = self.game.notation.action(self.state, self._actions, move)
        if action is None:  # The library would play it unchecked, and might crash.
            raise IllegalMoveError(f"illegal move {excerpt(move)} in position {self.text!r}")
        text = f"{self._text}:{move}"
        return OpenSpielPosition(self.game, self.state.child(action), text, self._plies + 1)

    def after_typed(self, moves: Iterable[str]) -> OpenSpielPosition:
        """As `after` for each in turn, with one copy of the state."""
        state, words, notation = self.state.clone(), [self._text], self.game.notation
        for plies, move in enumerate(moves, self._plies):
            actions = state.legal_actions() if plies < LONGEST_GAME else []
            if (action := notation.action(state, actions, move)) is None:
                move = OpenSpielPosition(self.game, state, ":".join(words), plies).parse_move(move)
                action = notation.action(state, actions, move)
            state.apply_action(action)
            words.append(move)
        return OpenSpielPosition(self.game, state, ":".join(words), self._plies + len(words) - 1)

    def playout(self, random: Random) -> Outcome:
        """The library's own random player takes every seat, so the whole game runs in C++."""
        state = self.state.clone()
        seed = random.getrandbits(30)
        bots = [pyspiel.make_uniform_random_bot(it, seed + it) for it in range(self.seats)]
        returns = pyspiel.evaluate_bots(state, bots, 0)
        plies = self._plies + state.move_number() - self.state.move_number()
        return _outcome(*returns) if plies <= LONGEST_GAME else self._too_long()

    def diagram(self) -> Diagram:
        return draw(self)


@lru_cache(maxsize=1_024)
def _outcome(*returns: float) -> Outcome:
    """The highest return wins, and seats that share it draw."""
    best = tuple(seat for seat, it in enumerate(returns, 1) if it == max(returns))
    details = {"returns": [it + 0.0 for it in returns]}  # Without a minus zero.
    if len(best) == 1:
        return Outcome(best[0], "the rules", details=details)
    return Outcome(None, "the rules", best, details)
