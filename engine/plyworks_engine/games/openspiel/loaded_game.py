"""What a position needs to know of its game."""

from typing import Any

from plyworks_engine.games.openspiel.notation import Notation
from plyworks_engine.referee import Game


class LoadedGame(Game):
    library: Any  # The game as pyspiel has loaded it.
    library_name: str  # Of the game inside any wrappers.
    notation: Notation
    seats_of_players: tuple[int, ...]
