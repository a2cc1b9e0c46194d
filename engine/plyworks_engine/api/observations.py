"""A game's encoding, as arrays. NumPy is loaded only when one is asked for."""

from __future__ import annotations

from functools import lru_cache
from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex

from plyworks_engine.api.capabilities import Encodable
from plyworks_engine.api.encoding import Encoding
from plyworks_engine.api.game import Game, Position
from plyworks_engine.errors import IllegalMoveError, InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray


@lru_cache(maxsize=32)
def encoding_of(game: Game, seats: int) -> Encoding:
    return Encodable.of(game).encoding(seats)


def observation(position: Position, seat: int) -> NDArray[Any]:
    import numpy as np

    if seat not in range(1, position.seats + 1):
        raise InputError(f"there is no seat {seat!r:.40}: the seats are 1 to {position.seats}")
    encoding = encoding_of(position.game, position.seats)
    return np.array(encoding.observe(position, seat), encoding.dtype).reshape(encoding.shape)


def legal_mask(position: Position) -> NDArray[Any]:
    import numpy as np

    encoding = encoding_of(position.game, position.seats)
    mask = np.zeros(encoding.actions, np.bool_)
    mask[encoding.legal_actions(position)] = True
    return mask


def move_of(position: Position, action: SupportsIndex) -> str:
    """The legal move that has this number."""
    legal = encoding_of(position.game, position.seats).legal_actions(position)
    try:
        return position.legal_moves()[legal.index(index(action))]
    except TypeError:
        raise InputError(f"an action is a whole number, not {action!r:.60}") from None
    except ValueError:
        reason = "choose one that the mask allows" if legal else "the game is over"
        message = f"illegal action {action} in position {position.text!r}: {reason}"
        raise IllegalMoveError(message, position=position.text, reason=reason) from None
