"""What the notation, the drawing and the narration need to know of a game and a position."""

from plyworks_engine.games.kamisado.towers import Towers
from plyworks_engine.referee import Game, Position, Variant


class RuleSet(Game):
    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.rules = str(variant.rules)
        self.official = self.rules == "official"


class TowerPosition(Position):
    game: RuleSet
    towers: Towers
    forced: int  # The colour that must move.
    deadlocked: bool
    winning_tower: int | None
