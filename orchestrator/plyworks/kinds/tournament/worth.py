"""What each piece and each Super level is worth, from the ratings of the armies that have them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from plyworks.stats.ratings import Effect, Effects, Floats, Ratings
from plyworks_engine.api.capabilities import Armies, ArmyPiece
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.players.settings import Player


def worth(
    settings: Mapping[str, Any], players: list[Player], rated: list[int], ratings: Ratings
) -> dict[str, Any] | None:
    """None unless the contestants differ in nothing but their armies."""
    nameless = [it | {"name": ""} for it in players]
    if ratings.covariance is None or any(it != nameless[0] for it in nameless):
        return None
    game = open_game(Variant(*settings["variant"]))
    armies = [Armies.of(game).army_pieces(settings["armies"][it]) for it in rated]
    kinds = {piece._replace(level=0) for army in armies for piece in army}
    if not kinds:
        return None
    pieces = sorted(kinds, key=lambda it: (it.price, it.letter))
    levels = sorted({piece.level for army in armies for piece in army} - {0})
    columns = [*(it.letter for it in pieces), *levels]

    def amounts(*army: ArmyPiece) -> Floats:
        return np.array([sum(it in (p.letter, p.level) for p in army) for it in columns], float)

    effects = Effects(np.array([amounts(*it) for it in armies]), ratings.elo, ratings.covariance)
    # A Super is free, so people take the best. Here that is the best that the piece was given.
    best = {it.letter: 0 for it in pieces}
    for piece in (piece for army in armies for piece in army):
        best[piece.letter] = max(best[piece.letter], piece.level)
    played = [amounts(it._replace(level=best[it.letter])) for it in pieces]
    return {
        "reference": pieces[0].letter,
        "pieces": [
            {
                "letter": it.letter,
                "name": it.name,
                "price": it.price,
                **_figure("elo", effects.of(amounts(it) - amounts(pieces[0]))),
                "super": best[it.letter],
                **_figure("played_elo", effects.of(played[place] - played[0])),
                **_figure("fair_price", _fair_price(effects, pieces, played, place)),
            }
            for place, it in enumerate(pieces)
        ],
        "supers": [
            {"level": it, "price": 0, **_figure("elo", effects.of(np.eye(len(columns))[place]))}
            for place, it in enumerate(levels, start=len(pieces))
        ],
    }


def _fair_price(
    effects: Effects, pieces: list[ArmyPiece], played: list[Floats], place: int
) -> Effect | None:
    """Where its worth lies on the line that the other pieces' prices and worths make."""
    others = [
        number
        for number, it in enumerate(played)
        if number != place and effects.of(it - played[place])
    ]
    prices = np.array([pieces[it].price for it in others], float)
    if len(set(prices)) < 2:
        return None
    worths, spread = np.array([played[it] for it in others]), prices - prices.mean()
    slope, above = spread @ worths / (spread @ spread), played[place] - worths.mean(axis=0)
    a_point = effects.of(slope)
    if a_point is None or a_point.value <= a_point.margin:  # Dearer is not clearly better.
        return None
    points = float(above @ effects.values) / a_point.value
    error = effects.of((above - points * slope) / a_point.value)  # By the delta method.
    return error and Effect(float(prices.mean()) + points, error.margin)


def _figure(name: str, effect: Effect | None) -> dict[str, float | None]:
    value, margin = (round(it, 2) + 0.0 for it in effect) if effect else (None, None)
    return {name: value, f"{name}_95": margin}
