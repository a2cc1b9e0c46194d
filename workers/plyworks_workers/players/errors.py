"""The errors of players. A `PlayerError` fails the job, and `Misconduct` loses a game."""

from plyworks_engine.errors import PlyworksError
from plyworks_workers.players.record import FaultReason


class PlayerError(PlyworksError):
    """A player cannot be started. Nobody loses a game for that: the job fails."""


class SettingError(PlayerError):
    """The job asks for something that this bot or worker cannot do, so a retry is pointless."""


class Misconduct(Exception):
    """A fault that costs a player its game, or one of its lives."""

    def __init__(self, reason: FaultReason, detail: str, *, is_fatal: bool = False) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
        self.is_fatal = is_fatal  # It costs every life at once.
