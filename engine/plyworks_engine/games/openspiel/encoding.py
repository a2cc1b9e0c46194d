"""An OpenSpiel game for a neural network: the library's own actions and observation tensor."""

from typing import cast

from plyworks_engine.games.openspiel.loaded_game import LoadedGame
from plyworks_engine.games.openspiel.position import OpenSpielPosition
from plyworks_engine.referee import Encoding, Position

_LARGEST_FLOAT = 1e30  # The library promises no bounds, and infinite ones upset learners.


class OpenSpielEncoding(Encoding):
    dtype = "float32"
    bounds = (-_LARGEST_FLOAT, _LARGEST_FLOAT)
    decides_legal_moves = False  # Go's tensor, for one, does not show a ko.

    def __init__(self, game: LoadedGame) -> None:
        self._game = game
        self.actions = game.library.num_distinct_actions()
        self.shape = tuple(game.library.observation_tensor_shape())

    def action(self, position: Position, move: str) -> int:
        return cast(OpenSpielPosition, position).action(move)

    def legal_actions(self, position: Position) -> list[int]:
        return list(cast(OpenSpielPosition, position).actions)

    def observe(self, position: Position, seat: int) -> list[float]:
        player = self._game.seats_of_players.index(seat)
        return cast(list[float], cast(OpenSpielPosition, position).state.observation_tensor(player))
