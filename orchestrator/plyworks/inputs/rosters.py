"""A roster that its user wrote, which must go wherever its positions go."""

from plyworks_engine.api.game import Game, Variant
from plyworks_engine.games import open_game


def own_roster(game: Game) -> dict[str, str]:
    """A result's `roster_text`, without which its positions could not be read again."""
    roster = game.variant.roster
    if roster is None or roster == open_game(Variant(game.name)).variant.roster:
        return {}
    return {"roster_text": roster}
