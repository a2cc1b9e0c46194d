"""Puts one bot through its protocol's checks."""

from collections.abc import Iterator

from plyworks.players.conformance.examination import Examination, Verdict
from plyworks.players.conformance.pi2c import pi2c_checks
from plyworks.players.conformance.ugi import ugi_checks
from plyworks_engine.api.game import Position
from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.pi2c.player import Pi2cBot
from plyworks_workers.players.stable import Stable
from plyworks_workers.players.ugi.player import UgiBot


def check_conformance(bot: Bot, stable: Stable, start: Position) -> Iterator[Verdict]:
    examination = Examination(bot, stable, start)
    if isinstance(bot, UgiBot):
        return examination.verdicts(ugi_checks(examination, bot))
    assert isinstance(bot, Pi2cBot)
    return examination.verdicts(pi2c_checks(examination, bot))
