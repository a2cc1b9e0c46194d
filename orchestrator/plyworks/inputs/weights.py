"""Reads a weights file that was sent with a job."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING

from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks_engine.weights.file import Weights


def decode_weights(data: str, game: Game, *seat_counts: int) -> Weights:
    from plyworks_engine.weights.file import Weights

    try:
        content = base64.b64decode(data, validate=True)
    except ValueError:
        raise InputError("weights must be the file's content in Base64") from None
    weights = Weights.from_bytes(content)
    for seats in seat_counts or [None]:
        weights.require(game, seats)
    return weights
