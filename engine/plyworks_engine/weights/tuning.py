"""The weights and the search parameters that an engine plays with."""

from array import array
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from plyworks_engine.api.capabilities import Trainable
from plyworks_engine.api.game import Game, Position
from plyworks_engine.weights.file import OUTPUTS, Weights, inputs_of
from plyworks_engine.weights.network import Network


class Setting(NamedTuple):
    """A tuning made ready for one game. Its addresses hold for as long as it lives."""

    name: str  # It differs whenever estimates could, so that a table keeps them apart.
    network: int  # An address, or 0.
    parameters: int  # The same.
    kept: object


class Tuning:
    """What it does not give is the game's own, and so are the weights for other seat counts."""

    def __init__(
        self, weights: Weights | None = None, parameters: Mapping[str, int] | None = None
    ) -> None:
        self.weights = weights
        self.parameters = parameters or {}
        self._last: tuple[Game | None, dict[int, Setting]] = None, {}

    def setting(self, position: Position) -> Setting:
        game, seats = position.game, position.seats
        known, by_seats = self._last
        if known is not game:
            by_seats = {}
            self._last = game, by_seats
        if seats not in by_seats:
            by_seats[seats] = self._prepare(game, seats)
        return by_seats[seats]

    def _prepare(self, game: Game, seats: int) -> Setting:
        weights = self.weights
        if weights is None or weights.about.seats != seats:
            weights = shipped_weights(game, seats)
        else:
            weights.require(game)
        network = _network(weights, game) if weights and OUTPUTS in weights.blocks else None
        declared = game.search_parameters
        values = array("q", [self.parameters.get(it.name, it.default) for it in declared])
        name = f"score{weights.digest if weights else ''}{values.tolist() or ''}"
        address = values.buffer_info()[0] if declared else 0
        return Setting(name, network.address if network else 0, address, (network, values))


AS_SHIPPED = Tuning()


def shipped_weights(game: Game, seats: int) -> Weights | None:
    path = Trainable.of(game).shipped_weights(seats)
    return _read_once(path) if path else None


@lru_cache(maxsize=8)
def _read_once(path: Path) -> Weights:
    return Weights.read(path)


@lru_cache(maxsize=8)
def _network(weights: Weights, game: Game) -> Network:
    return Network(weights, inputs_of(game))
