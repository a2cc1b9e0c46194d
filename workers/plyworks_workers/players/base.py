"""A game in progress as its players see it, and the interface that every player implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from plyworks_engine.api.capabilities import Match
from plyworks_engine.api.game import Position
from plyworks_engine.api.repetition import played_on
from plyworks_workers.players.clocks import Clock, TimeControl
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.record import Transcript, Value
from plyworks_workers.players.settings import Player


class GameInProgress:
    history: list[Position]  # The earlier positions, if the game can repeat them.

    def __init__(
        self,
        start: Position,
        players: Sequence[Player],
        match: Match | None,
        opening_moves: Sequence[str] = (),
    ) -> None:
        """The `opening_moves` are played from `start`. Bots are sent them, but no record is."""
        self.players = players
        self.match = match
        self.moves: list[str] = []
        self.own_names: dict[int, str] = {}  # By seat, for bots that have named themselves.
        self.transcript: Transcript | None = None
        self.restart_from(start)
        for move in opening_moves:
            self.advance(move)
        self.history = list(played_on(self.position, self.history))  # No opening ends the game.
        self.reset_clocks()

    def restart_from(self, position: Position) -> None:
        """Restarts the move list that bots are sent, since a refill or a forfeit is not a move."""
        self.position = self.origin = position
        self.line: list[str] = []  # The moves from the origin.
        self.history = []

    def advance(self, move: str) -> None:
        position = self.position
        if position.game.repeats:
            self.history.append(position)
        self.line.append(move)
        self.position = position.after(move)

    def reset_clocks(self) -> None:
        self.clocks = {
            seat: Clock(TimeControl(*player["clock"]), player.get("clock_moves", 0))
            for seat, player in enumerate(self.players, start=1)
            if "clock" in player
        }


class BasePlayer(ABC):
    """One player in one seat.

    It is reused from game to game, and may change seats between games.
    """

    lives = 1
    fills_any_seats = False  # Whether it can also play against itself.
    value: Value | None = None  # The value of its last move.
    seconds: float | None = None  # The time of its last move, if it measures that itself.
    version: str | None = None  # The version of the program that is playing.
    nodes = 0  # Searched in this process, over all its games.

    def __init__(self, player: Player) -> None:
        self.player = player

    @abstractmethod
    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        """Prepares for a game. Misconduct here loses the game at the player's first turn."""

    @abstractmethod
    def choose(self, ongoing: GameInProgress) -> str:
        """Returns a move or a refill, which the referee checks.

        The player charges its own clock.
        """

    def note(self, misconduct: Misconduct, is_out: bool) -> str:
        """Tells the player of its own fault, and returns the end of its standard error."""
        return ""

    def finish(self) -> None:  # noqa: B027
        """Tells the player that its game is over."""

    def close(self) -> None:  # noqa: B027
        """Ends any process that the player started. It can `begin` again afterwards."""
