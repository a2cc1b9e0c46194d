"""What can be wrong with a player."""

from plyworks_engine.errors import PlyworksError
from plyworks_workers.players.record import FaultReason


class PlayerError(PlyworksError):
    """A bot cannot be brought to the board. That is nobody's loss: the job fails."""


class SettingError(PlayerError):
    """The job asks what this bot or this worker cannot do, so that trying again is no use."""


class Misconduct(Exception):
    """What costs a player its game, or one of its lives."""

    def __init__(self, reason: FaultReason, detail: str, *, is_fatal: bool = False) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
        self.is_fatal = is_fatal  # It costs every life at once.
