"""The list of games. Each is a folder whose `game` module has `open_game(rules, roster)`."""

from functools import lru_cache
from importlib import import_module

from plyworks_engine.errors import InputError
from plyworks_engine.game import Game, Variant

GAMES = ("kamisado", "specdescent")


@lru_cache(maxsize=64)
def open_game(variant: Variant) -> Game:
    if variant.game not in GAMES:
        raise InputError(f"unknown game {variant.game!r}: choose {' or '.join(GAMES)}")
    module = import_module(f"plyworks_engine.games.{variant.game}.game")
    game: Game = module.open_game(variant.rules, variant.roster)
    return game
