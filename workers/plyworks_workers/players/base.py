"""A game in progress, as its players see it, and what the referee asks of a player."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from plyworks_engine.api.game import Match, Position
from plyworks_workers.players.clocks import Clock, TimeControl
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.record import Transcript, Value
from plyworks_workers.players.settings import Player


class GameInProgress:
    def __init__(self, start: Position, players: Sequence[Player], match: Match | None) -> None:
        self.players = players
        self.match = match
        self.moves: list[str] = []
        self.own_names: dict[int, str] = {}  # By seat, for bots that have named themselves.
        self.transcript: Transcript | None = None
        self.start_anew(start)
        self.reset_clocks()

    def start_anew(self, position: Position) -> None:
        """For a position that the moves alone do not lead to: after a refill or a forfeit."""
        self.position = self.origin = position
        self.origin_ply = len(self.moves)

    def reset_clocks(self) -> None:
        self.clocks = {
            seat: Clock(TimeControl(*player["clock"]), player.get("clock_moves", 0))
            for seat, player in enumerate(self.players, start=1)
            if "clock" in player
        }


class BasePlayer(ABC):
    """One player in one seat. It is kept from game to game, and may change seats between them."""

    lives = 1
    fills_any_seats = False  # Whether it can also play against itself.
    value: Value | None = None  # Of its last choice.
    seconds: float | None = None  # That it was charged for that, if it keeps the time itself.
    version: str | None = None  # Of the program that is playing.
    nodes = 0  # Searched in this process, over all its games.

    def __init__(self, player: Player) -> None:
        self.player = player

    @abstractmethod
    def begin(self, table: GameInProgress, seat: int, seed: int) -> None:
        """Gets ready for a game. Misconduct here loses it, at the player's first turn."""

    @abstractmethod
    def choose(self, table: GameInProgress) -> str:
        """A move or a refill, which the referee has yet to check. It charges its own clock."""

    def note(self, misconduct: Misconduct, is_out: bool) -> str:
        """Learns of a fault of its own, and gives the end of its standard error."""
        return ""

    def finish(self) -> None:  # noqa: B027
        """Its game is over."""

    def close(self) -> None:  # noqa: B027
        """Ends whatever it has started. It can `begin` again afterwards."""
