"""Which games PI2C can play."""

from plyworks_engine.api.game import Game
from plyworks_engine.games import working_games


def has_pi2c(game: Game) -> bool:
    return game.pi2c_rules is not None and game.variant.rules == game.pi2c_rules


def pi2c_games() -> str:
    """For a refusal."""
    games = (it for it in working_games() if it.pi2c_rules)
    return " and ".join(f"{it.title}, under the {it.pi2c_rules} rules" for it in games)
