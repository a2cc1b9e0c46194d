"""What all games in progress have in common, and the errors that they raise.

A session never reads a clock or starts a search. Its callers pass the time in, in seconds, and
carry its engine's turns to an engine and back.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from pydantic import BaseModel, Field

from plyworks_engine.api.capabilities import Match
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Limits

REPLY_PAUSE = 0.4  # Seconds before the engine moves, so that a person sees one move at a time.


class UnknownSessionError(InputError):
    """No such game is kept: it never was, or it has expired."""


class UntimelyError(InputError):
    """The action does not fit this moment of the game."""


class BusyError(InputError):
    """The server has as many games, or as much for its engine to do, as it takes."""


class EngineTurn(NamedTuple):
    """All that decides the engine's move. A reply counts only while the turn is still the same."""

    state: Position | Match
    limits: Limits
    variety: int  # Any move within this score of the best is as likely, so that games differ.
    seed: str
    history: Sequence[Position] = ()

    @property
    def position(self) -> Position:
        return self.state.position if isinstance(self.state, Match) else self.state

    def is_same(self, other: "EngineTurn | None") -> bool:
        return other is not None and (other.state.text, other.seed) == (self.state.text, self.seed)


class Reply(NamedTuple):
    move: str
    seconds: float  # Spent searching, without any wait for the engine.


class Session(BaseModel, ABC):
    kind: ClassVar[str]

    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    revision: int = 0
    seed: int = Field(default_factory=lambda: secrets.randbits(62))

    @property
    @abstractmethod
    def is_over(self) -> bool: ...

    @abstractmethod
    def due(self) -> float | None:
        """When `advance` or the engine next has something to do, if no person acts first."""

    @abstractmethod
    def advance(self, now: float) -> None:
        """Does what the passing of time has made due, such as a flag's fall."""

    @abstractmethod
    def engine_turn(self) -> EngineTurn | None:
        """The search that the game is waiting for, if any."""

    def take_reply(self, turn: EngineTurn, reply: Reply, now: float) -> None:
        """Plays the engine's move, unless the game has moved on while it thought."""
        if turn.is_same(self.engine_turn()):
            self._play_reply(reply, now)

    @abstractmethod
    def _play_reply(self, reply: Reply, now: float) -> None: ...
